"""Test data that Pressmark makes: its recipe, its pages, and the scans of its printed sheets."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from webapp.collections.models import Collection
from webapp.documents.models import Original, original_path
from webapp.ocr.models.runs import TestRun
from webapp.ocr.models.sets import TestSet
from webapp.runs.models import Run

if TYPE_CHECKING:
    from engine.ocr.synthesis.recipe import Recipe


class Order(models.Model):
    """A test set that `run` is to make, and the engine that is then to read it."""

    name = models.CharField(max_length=200)
    # An engine's key, or blank for none.
    engine = models.CharField(max_length=100, blank=True)
    run = models.OneToOneField(Run, models.CASCADE, null=True, related_name="%(class)s")
    test_set = models.OneToOneField(TestSet, models.CASCADE, null=True, related_name="%(class)s")
    test_run = models.ForeignKey(TestRun, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def runs(self) -> list[Run]:
        return list(filter(None, [self.run, self.test_run.run if self.test_run else None]))

    @property
    def is_active(self) -> bool:
        return any(run.is_active for run in self.runs)


class Syntheses(models.QuerySet["Synthesis"]):
    def unfinished(self) -> "Syntheses":
        """Those that have not become a test set."""
        return self.filter(test_set=None).select_related("run").defer("recipe_record")


class Synthesis(Order):
    """Until it has a run it is a draft: its pages are planned, and can be previewed."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="syntheses")
    # An engine.ocr.synthesis.recipe.Recipe, with its fonts named and the team's text cleaned.
    recipe_record = models.JSONField()
    # The fonts that were asked for by name. With none, they were chosen for the languages.
    chosen_fonts = models.JSONField(default=list)
    # Sentences on what was left out of the text.
    notes = models.JSONField(default=list)
    sheet_count = models.PositiveIntegerField()
    pdf = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")

    objects = Syntheses.as_manager()

    class Meta(Order.Meta):
        verbose_name_plural = "syntheses"

    def get_absolute_url(self) -> str:
        return reverse("ocr:synthesis", args=[self.collection_id, self.pk])

    @cached_property
    def recipe(self) -> "Recipe":
        from engine.ocr.synthesis.recipe import Recipe

        return Recipe.from_record(self.recipe_record)

    @property
    def font_files(self) -> list[Path]:
        return [original_path(font.original_id) for font in self.files.filter(is_font=True)]


class SynthesisFile(models.Model):
    """An uploaded font, or else the team's text."""

    synthesis = models.ForeignKey(Synthesis, models.CASCADE, related_name="files")
    name = models.TextField()
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    is_font = models.BooleanField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class SyntheticPage(models.Model):
    """A page as it was generated, whatever becomes of its copy in the test set."""

    synthesis = models.ForeignKey(Synthesis, models.CASCADE, related_name="pages")
    # From 1, as is the sheet of the printable PDF that it shows.
    number = models.PositiveIntegerField()
    sheet = models.PositiveIntegerField()
    name = models.TextField()
    # An engine.ocr.synthesis.plans.PagePlan.
    plan = models.JSONField()
    conditions = models.JSONField()

    # These are filled in when it is printed.
    image = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    image_width = models.FloatField(default=0)
    image_height = models.FloatField(default=0)
    suffix = models.CharField(max_length=10, blank=True)
    text = models.TextField(blank=True)
    page_xml = models.TextField(blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["synthesis", "number"], name="one_synthetic_page")
        ]

    def __str__(self) -> str:
        return self.name


class ScanBatch(Order):
    """Scans of the printable PDF. They make a test set of their own, with the same truth."""

    synthesis = models.ForeignKey(Synthesis, models.CASCADE, related_name="scan_batches")
    file_name = models.TextField()
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    # What holds for all of these scans, such as the device.
    conditions = models.JSONField(default=dict)

    class Meta(Order.Meta):
        verbose_name_plural = "scan batches"
