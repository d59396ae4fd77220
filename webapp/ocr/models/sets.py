"""A test set: its uploads, its pages and the versions of their text."""

from typing import Any

from django.db import models
from django.urls import reverse

from engine.geometry import Box
from engine.ocr.file_groups import GroupUse, Use
from engine.ocr.scoring import Problem
from engine.ocr.text import READING_REVISION, Region, TranscriptPage
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Original, Outcome
from webapp.runs.models import Run

PROBLEMS = [(problem.value, problem.label) for problem in Problem]
# The uploads whose stored texts today's readers might not give.
READ_EARLIER = models.Q(is_read=True, reading__lt=READING_REVISION)


def reading_revision() -> int:
    return READING_REVISION


class TestSet(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="test_sets")
    name = models.CharField(max_length=200)
    # An engine.ocr.levels.Levels, which each new run takes a copy of.
    levels = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ocr:test-set", args=[self.collection_id, self.pk])

    def locked(self) -> "TestSet":
        """Read afresh. Whoever makes a version or starts a run holds this lock."""
        return TestSet.objects.select_for_update().get(pk=self.pk)

    @property
    def truth(self) -> "TruthVersion":
        """The current version."""
        return self.truth_versions.latest("number")

    @property
    def truth_upload(self) -> "TextUpload":
        return self.uploads.get(kind=TextUpload.Kind.TRUTH)


class TextUpload(models.Model):
    """One file, or a ZIP of them, as it arrived."""

    class Kind(models.TextChoices):
        TRUTH = "truth", "Ground truth"
        OUTPUT = "output", "OCR output"
        IMAGES = "images", "Page images"
        CONDITIONS = "conditions", "Conditions"
        TIMINGS = "timings", "Timings"

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="uploads")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    # The run that reads it, unless it is part of a test run.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    is_read = models.BooleanField(default=False)
    # As its sender named it, for the files that are not Unicode.
    encoding = models.CharField(max_length=40, blank=True)
    # The revision of the readers that last read it.
    reading = models.PositiveSmallIntegerField(default=reading_revision)
    # Seconds by page name, from a table of timings that it is or holds, and what was not used.
    timings = models.JSONField(default=dict)
    timings_notes = models.JSONField(default=list)
    # If it is a package: the file group that is read, and an engine.ocr.file_groups.GroupUse for
    # each group of texts that it has.
    group = models.TextField(blank=True)
    groups = models.JSONField(default=list)
    # Each is an engine.ocr.name_tables.NameTable: the one given beside it, or else those in it.
    name_tables = models.JSONField(default=list)
    # Sentences on how it was read, for whoever relies on its figures.
    notes = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def group_uses(self) -> list[GroupUse]:
        """The truth first, then the outputs."""
        uses = (GroupUse(**group | {"use": Use(group["use"])}) for group in self.groups)
        return sorted(uses, key=lambda group: group.use.rank)

    @property
    def awaits_group(self) -> bool:
        """Whether it cannot be read until someone names one of its file groups."""
        return bool(self.groups) and not self.is_read


class TextFile(models.Model):
    upload = models.ForeignKey(TextUpload, models.CASCADE, related_name="files")
    path = models.TextField()
    size_bytes = models.BigIntegerField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField(blank=True)
    # Whether it stands for pages of text, readable or not, rather than an image or a table.
    is_transcript = models.BooleanField(default=True)
    format = models.CharField(max_length=40, blank=True)
    encoding = models.CharField(max_length=40, blank=True)
    # An engine.ocr.page_names.Place, if a package puts it on a page.
    place = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path


class PageText(models.Model):
    """The normalised text of one page of truth or output. It never changes."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="+")
    # For output: its file, and whether this is all of that file's pages taken together.
    file = models.ForeignKey(TextFile, models.CASCADE, null=True, related_name="pages")
    is_joined = models.BooleanField(default=False)
    # Its file has been read again, and gave other texts. Earlier reports still show this one.
    is_superseded = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    # In code points.
    length = models.PositiveIntegerField()
    # Each is [text, x0, y0, x1, y1].
    regions = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, page: TranscriptPage, **fields: Any) -> "PageText":
        regions = [[r.text, r.box.x0, r.box.y0, r.box.x1, r.box.y1] for r in page.regions]
        return cls(text=page.text, length=len(page.text), regions=regions, **fields)

    @property
    def is_page(self) -> bool:
        """Whether it is one of the pages that its file is now read as."""
        return not (self.is_joined or self.is_superseded)

    def as_page(self) -> TranscriptPage:
        regions = (Region(text, Box(*corners)) for text, *corners in self.regions)
        return TranscriptPage(self.text, tuple(regions))


class TruthPages(models.QuerySet["TruthPage"]):
    def with_last_correction(self) -> "TruthPages":
        """Adds `corrected_in`, a version's number or None."""
        last = TruthVersion.objects.filter(page=models.OuterRef("pk")).order_by("-number")
        return self.annotate(corrected_in=models.Subquery(last.values("number")[:1]))


class TruthPage(models.Model):
    """A page of a test set, through all versions of its text."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="pages")
    name = models.TextField()
    path = models.TextField()
    # As uploaded; None, with the reason, if it was unreadable or ambiguous.
    uploaded = models.ForeignKey(PageText, models.CASCADE, null=True, related_name="+")
    uploaded_problem = models.CharField(max_length=30, blank=True, choices=PROBLEMS)
    reason = models.TextField(blank=True)
    # Values by the condition's name.
    conditions = models.JSONField(default=dict)
    # By the condition's name, which of the set's edits of conditions last changed it, from 1.
    condition_edits = models.JSONField(default=dict)
    image = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    image_width = models.FloatField(default=0)
    image_height = models.FloatField(default=0)

    objects = TruthPages.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        arguments = [self.test_set.collection_id, self.test_set_id, self.pk]
        return reverse("ocr:truth-page", args=arguments)

    @property
    def text(self) -> PageText | None:
        """In the current version."""
        correction = self.corrections.last()
        return correction.text if correction else self.uploaded

    @property
    def problem(self) -> str:
        """Why it has no text in the current version."""
        return "" if self.uploaded_id or self.corrections.exists() else self.reason

    @property
    def has_image(self) -> bool:
        return self.image_id is not None

    def image_url(self, size: str = "view") -> str:
        # A new image gets a new address, so that browsers fetch it.
        query = {"size": size, "v": f"{self.image_id or ''}"[:8]}
        return reverse("api:truth-page-image", args=[self.test_set_id, self.pk], query=query)

    @property
    def zoom_url(self) -> str:
        return self.image_url("zoom")

    @property
    def thumbnail_url(self) -> str:
        return self.image_url("thumbnail")


class TruthVersion(models.Model):
    """The first is the upload. Each later one corrects a page, or reads the upload again."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="truth_versions")
    number = models.PositiveIntegerField()
    page = models.ForeignKey(TruthPage, models.CASCADE, null=True, related_name="corrections")
    text = models.ForeignKey(PageText, models.CASCADE, null=True, related_name="+")
    # If the upload was read again: by the id of each page that changed, its `uploaded` before.
    replaced = models.JSONField(default=dict)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    # The second person who read all of this version against the pages.
    verified_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    verified_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["test_set", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"version {self.number}"

    def texts(self) -> dict[TruthPage, PageText | None]:
        """Every page of the set, with the text that it has in this version."""
        versions = self.test_set.truth_versions
        ids: dict[int, int | None] = {}
        for later in versions.filter(number__gt=self.number, page=None).reverse():
            ids |= {int(page): text for page, text in later.replaced.items()}
        ids.update(
            versions.filter(number__lte=self.number).exclude(page=None).values_list("page", "text")
        )
        texts = PageText.objects.in_bulk([pk for pk in ids.values() if pk])
        return {
            page: texts.get(ids[page.pk]) if page.pk in ids else page.uploaded
            for page in self.test_set.pages.select_related("uploaded")
        }
