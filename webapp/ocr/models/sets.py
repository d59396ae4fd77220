"""A test set: its uploads, its pages and the versions of their text."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import models
from django.urls import reverse

from engine.geometry import Box
from engine.ocr.file_groups import GroupUse, Use
from engine.ocr.page_lines import PageLines
from engine.ocr.scoring import Problem
from engine.ocr.text import READING_REVISION, Region, TranscriptPage
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Original, Outcome, Page
from webapp.runs.models import Run

PROBLEMS = [(problem.value, problem.label) for problem in Problem]
# The uploads whose stored texts today's readers might not give.
READ_EARLIER = models.Q(is_read=True, reading__lt=READING_REVISION, original__isnull=False)
# The pages that have no text in the current version, and those of them that have a draft.
WITHOUT_TEXT = models.Q(uploaded=None, corrections=None)
AWAITING = WITHOUT_TEXT & models.Q(uploaded_problem=Problem.AWAITING_CHECKING)
UNREADABLE = WITHOUT_TEXT & ~models.Q(uploaded_problem=Problem.AWAITING_CHECKING)
# The drawn pages whose scan is still the collection's.
OF_PRESENT_SCAN = models.Q(source=models.F("anchor"))

Row = TypeVar("Row", bound=models.Model)


def reading_revision() -> int:
    return READING_REVISION


class OutOfBin(models.Manager[Row]):
    """Leaves out what speaks of a page whose document is in the bin."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(is_in_bin=False)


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
    def truth_upload(self) -> "TextUpload | None":
        """The truth that it was made with, unless it began with drafts."""
        return self.uploads.filter(kind=TextUpload.Kind.TRUTH).first()

    @property
    def truth_uploads(self) -> "models.QuerySet[TextUpload]":
        return self.uploads.filter(kind__in=[TextUpload.Kind.TRUTH, TextUpload.Kind.MORE_TRUTH])

    @property
    def first_run(self) -> Run | None:
        """That which made its first pages."""
        begun = self.truth_upload or self.samples.first() or self.uploads.first()
        return begun.run if begun else None

    @property
    def has_drafted_pages(self) -> bool:
        return self.pages.filter(uploaded_problem=Problem.AWAITING_CHECKING).exists()

    def new_version(self, **fields: Any) -> "TruthVersion":
        """Of a locked set."""
        return self.truth_versions.create(number=self.truth.number + 1, **fields)

    def added_page_ids(self) -> list[int]:
        return list(self.pages.exclude(upload=None, sample=None).values_list("pk", flat=True))


class TextUpload(models.Model):
    """One file, or a ZIP of them, as it arrived."""

    class Kind(models.TextChoices):
        TRUTH = "truth", "Ground truth"
        MORE_TRUTH = "more_truth", "More ground truth"
        OUTPUT = "output", "OCR output"
        IMAGES = "images", "Page images"
        CONDITIONS = "conditions", "Conditions"
        TIMINGS = "timings", "Timings"

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="uploads")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    # None once a page whose text it held has been erased.
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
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
    # Whether its images that fit no page become pages, to be transcribed.
    adds_images = models.BooleanField(default=False)
    # For an output: the ids of the added pages that it answers for. Later ones are not its fault.
    added_pages = models.JSONField(default=list)
    # Such an output answers for no other page.
    is_collection_ocr = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def size_bytes(self) -> int:
        return self.original.size_bytes if self.original else 0

    @property
    def is_truth(self) -> bool:
        return self.kind in (self.Kind.TRUTH, self.Kind.MORE_TRUTH)

    def answers_for(self, pages: Iterable["TruthPage"]) -> list["TruthPage"]:
        added = set(self.added_pages)
        return [
            page
            for page in pages
            if page.pk in added or not (page.is_added or self.is_collection_ocr)
        ]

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
    # If it is the output for one added page, with which it is then deleted.
    page = models.ForeignKey("TruthPage", models.CASCADE, null=True, related_name="+")
    is_in_bin = models.BooleanField(default=False)

    objects = OutOfBin["TextFile"]()
    with_binned = models.Manager["TextFile"]()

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
    # An engine.ocr.page_lines.PageLines, if more is known of its lines than their text.
    lines = models.JSONField(null=True)
    # For a correction, or an added page's part of a longer output: the page that it goes with.
    page = models.ForeignKey("TruthPage", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, page: TranscriptPage, /, **fields: Any) -> "PageText":
        regions = [[r.text, r.box.x0, r.box.y0, r.box.x1, r.box.y1] for r in page.regions]
        lines = page.lines.as_record()
        return cls(text=page.text, length=len(page.text), regions=regions, lines=lines, **fields)

    @property
    def is_page(self) -> bool:
        """Whether it is one of the pages that its file is now read as."""
        return not (self.is_joined or self.is_superseded)

    def as_page(self) -> TranscriptPage:
        regions = (Region(text, Box(*corners)) for text, *corners in self.regions)
        return TranscriptPage(self.text, tuple(regions))


class Sample(models.Model):
    """One draw of a collection's pages into a test set."""

    class Scope(models.TextChoices):
        LIST = "list", "documents of the list"
        DELIVERY = "delivery", "documents of one delivery"
        DOCUMENT = "document", "one document"
        PAGE = "page", "one chosen page"

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="samples")
    scope = models.CharField(max_length=10, choices=Scope)
    seed = models.PositiveIntegerField()
    # So many were drawn, from so many, in so many documents.
    page_count = models.PositiveIntegerField()
    population = models.PositiveIntegerField()
    document_count = models.PositiveIntegerField()
    drawn_at = models.DateTimeField(auto_now_add=True)
    # It gives the pages their images and drafts.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Sample {self.pk}"


class TruthPages(models.QuerySet["TruthPage"]):
    def with_last_correction(self) -> "TruthPages":
        """Adds `corrected_in`, a version's number or None."""
        last = TruthVersion.objects.filter(page=models.OuterRef("pk")).order_by("-number")
        return self.annotate(corrected_in=models.Subquery(last.values("number")[:1]))


class PagesInSets(models.Manager["TruthPage"]):
    def get_queryset(self) -> TruthPages:
        return TruthPages(self.model, using=self._db).filter(is_in_bin=False, is_removed=False)

    def with_last_correction(self) -> TruthPages:
        return self.get_queryset().with_last_correction()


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

    # The first version that has it, and what brought it, unless that was the set's first truth.
    added_in = models.PositiveIntegerField(default=1)
    upload = models.ForeignKey(TextUpload, models.CASCADE, null=True, related_name="+")
    sample = models.ForeignKey(Sample, models.CASCADE, null=True, related_name="pages")
    # The page that it was drawn from, and the one that it goes to the bin and is erased with.
    # They differ once a delivery has replaced that scan: the truth still belongs to its volume.
    source = models.ForeignKey(Page, models.SET_NULL, null=True, related_name="+")
    anchor = models.ForeignKey(Page, models.CASCADE, null=True, related_name="+")
    is_in_bin = models.BooleanField(default=False)
    # By an editor, before it had any truth.
    is_removed = models.BooleanField(default=False)

    objects = PagesInSets()
    with_binned = models.Manager["TruthPage"]()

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
    def is_added(self) -> bool:
        return bool(self.upload_id or self.sample_id)

    @property
    def is_of_earlier_scan(self) -> bool:
        return self.source_id != self.anchor_id

    @property
    def shown_source(self) -> Page | None:
        return None if self.is_of_earlier_scan else self.source

    @property
    def began_as_draft(self) -> bool:
        return self.uploaded_problem == Problem.AWAITING_CHECKING

    @property
    def awaits_checking(self) -> bool:
        return self.began_as_draft and not self.corrections.exists()

    def known_lines(self, text: PageText) -> PageLines:
        """Those of one of its texts. A correction by release 0.1.0 has none of its own."""
        known = text.lines or (self.uploaded.lines if self.uploaded else None)
        return PageLines.from_record(known).fitted(text.text)

    def lines_of(self, text: PageText) -> PageLines:
        """The same, with only the boxes that fit its image."""
        return self.known_lines(text).on_image(self.image_width, self.image_height)

    @property
    def lines_url(self) -> str:
        arguments = [self.test_set.collection_id, self.test_set_id, self.pk]
        return reverse("ocr:truth-lines", args=arguments)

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
    """The first is the upload. Each later one changes a page's text, or which pages there are."""

    class Change(models.TextChoices):
        CHECKED = "checked", "Checked"
        ADDED = "added", "Added pages"
        TAKEN_OUT = "taken_out", "Took out a page that awaited checking"
        BINNED = "binned", "Pages went to the bin with their document"
        RESTORED = "restored", "Pages came back from the bin with their document"

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="truth_versions")
    number = models.PositiveIntegerField()
    # Blank for the first, a correction, and a new reading of the upload.
    change = models.CharField(max_length=10, blank=True, choices=Change)
    # Reports on a version outlive the erasure of the page that it corrected.
    page = models.ForeignKey(TruthPage, models.SET_NULL, null=True, related_name="corrections")
    text = models.ForeignKey(PageText, models.SET_NULL, null=True, related_name="+")
    # If the upload was read again: by the id of each page that changed, its `uploaded` before.
    replaced = models.JSONField(default=dict)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    # If it gave a page its first text: all who had a hand in that.
    transcribers = models.ManyToManyField(User, related_name="+")
    # The second person who read all of this version against the pages.
    verified_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    verified_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["test_set", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def pages(self) -> models.QuerySet[TruthPage]:
        return self.test_set.pages.filter(added_in__lte=self.number)

    @property
    def shown_page(self) -> TruthPage | None:
        return None if not self.page or self.page.is_in_bin else self.page

    @property
    def shown_text(self) -> PageText | None:
        return self.text if self.shown_page else None

    def texts(self) -> dict[TruthPage, PageText | None]:
        """Every page of this version, with the text that it has here. A draft is no text."""
        versions = self.test_set.truth_versions
        ids: dict[int, int | None] = {}
        for later in versions.filter(number__gt=self.number, page=None).reverse():
            ids |= {int(page): text for page, text in later.replaced.items()}
        ids.update(
            versions.filter(number__lte=self.number).exclude(page=None).values_list("page", "text")
        )
        texts = PageText.objects.defer("lines").in_bulk([pk for pk in ids.values() if pk])
        return {
            page: texts.get(ids[page.pk]) if page.pk in ids else page.uploaded
            for page in self.pages.select_related("uploaded").defer("uploaded__lines")
        }
