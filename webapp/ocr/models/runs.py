"""A test run and its result on each page."""

from django.db import models
from django.urls import reverse

from engine.ocr.scoring import Fault, Problem
from engine.ocr.text import READING_REVISION
from webapp.ocr.models.sets import (
    PROBLEMS,
    OutOfBin,
    PageText,
    TestSet,
    TextUpload,
    TruthPage,
    TruthVersion,
    reading_revision,
)
from webapp.runs.models import Run

MAX_NAME_LENGTH = 100
MAX_OPTIONS_LENGTH = 200
# The fields of a run that say what was tested.
NAMES = ("engine", "version", "options")
DELETED_PAGES = "Pages that it scored, which went with their documents and no longer count"
OWN_DRAFTS = (
    "This is the collection’s own OCR. The truth was drafted from it, so an error that a checker "
    "overlooked counts as right."
)


class TestRun(models.Model):
    """One engine's output, scored against one version of the truth. `run` does the work."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="test_runs")
    engine = models.CharField(max_length=MAX_NAME_LENGTH)
    version = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # What the engine was told. Only runs that agree in this are versions of one another.
    options = models.CharField("language and options", max_length=MAX_OPTIONS_LENGTH, blank=True)
    # The revision of the readers that its texts came from.
    reading = models.PositiveSmallIntegerField(default=reading_revision)
    truth = models.ForeignKey(TruthVersion, models.CASCADE, related_name="+")
    # Rescoring makes a new test run that shares these two.
    output = models.ForeignKey(TextUpload, models.CASCADE, related_name="test_runs")
    timings = models.ForeignKey(TextUpload, models.CASCADE, null=True, related_name="+")
    # An engine.ocr.rules.Rules and an engine.ocr.levels.Levels.
    rules = models.JSONField(default=dict)
    levels = models.JSONField(default=dict)
    # Empty unless Pressmark ran the engine: its key, engine, version, options, language, suffix,
    # fingerprint and the number of that set-up as they were recorded, whatever it is renamed to.
    ran = models.JSONField(default=dict)
    # What became of the rows of each table of names.
    pairing_notes = models.JSONField(default=list)
    # How many of the pages that it scored have gone with their documents.
    deleted_pages = models.IntegerField(default=0)
    run = models.OneToOneField(Run, models.CASCADE, related_name="test_run")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        name = f"{self.engine} {self.version}".strip()
        return f"{name} ({self.options})" if self.options else name

    def get_absolute_url(self) -> str:
        return reverse("ocr:report", args=[self.test_set.collection_id, self.pk])

    @property
    def leaderboard_url(self) -> str:
        return f"{self.test_set.get_absolute_url()}?board={self.pk}"

    @property
    def title(self) -> str:
        return f"OCR test of {self} on {self.test_set}"

    @property
    def notes(self) -> list[str]:
        """What its reader should know of its pages, and of how its files were read and paired."""
        own = [OWN_DRAFTS] if self.output.is_collection_ocr else []
        if self.deleted_pages > 0:
            own.append(f"{DELETED_PAGES}: {self.deleted_pages:,}.")
        return [*own, *self.output.notes, *self.pairing_notes]

    @property
    def has_earlier_readers(self) -> bool:
        """Whether rescoring may change its figures, though no text has been corrected."""
        return self.reading < READING_REVISION

    @property
    def reports(self) -> "models.QuerySet[TestRun]":
        """It and the others of its set that score the same output, oldest first."""
        return self.test_set.test_runs.filter(output=self.output_id).order_by("id")

    def language_of(self, page: TruthPage) -> str:
        """What the engine is told that this page is written in."""
        return self.ran["language"] or page.conditions.get("language", "")


class EngineOutput(models.Model):
    """What an engine that Pressmark ran made of a page, or why it made nothing."""

    test_run = models.ForeignKey(TestRun, models.CASCADE, related_name="engine_outputs")
    page = models.ForeignKey(TruthPage, models.CASCADE, related_name="+")
    language = models.TextField(blank=True)
    data = models.BinaryField()
    # None if the engine had no fair try, or did not end it: then the page is not scored.
    seconds = models.FloatField(null=True)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["page_id"]
        constraints = [models.UniqueConstraint(fields=["test_run", "page"], name="one_output")]

    def __str__(self) -> str:
        return self.page.name


class PageResult(models.Model):
    """A line of a report. Its measures are null until it is scored, and for good if left out."""

    test_run = models.ForeignKey(TestRun, models.CASCADE, related_name="pages")
    name = models.TextField()
    # Has the image and the conditions. An output without truth has none.
    page = models.ForeignKey(TruthPage, models.CASCADE, null=True, related_name="+")
    # The texts that are compared. A page that counts as all wrong has no output.
    truth = models.ForeignKey(PageText, models.CASCADE, null=True, related_name="+")
    output = models.ForeignKey(PageText, models.CASCADE, null=True, related_name="+")
    seconds = models.FloatField(null=True)
    # An engine.ocr.scoring.Fault.
    problem = models.CharField(max_length=30, blank=True, choices=PROBLEMS)
    path = models.TextField(blank=True)
    reason = models.TextField(blank=True)

    # An engine.ocr.measures.Measures. The columns repeat what lists add up and sort by.
    measures = models.JSONField(null=True)
    truth_chars = models.PositiveIntegerField(null=True)
    char_errors = models.PositiveIntegerField(null=True)
    char_accuracy = models.FloatField(null=True)
    truth_words = models.PositiveIntegerField(null=True)
    word_errors = models.PositiveIntegerField(null=True)
    correct_words = models.PositiveIntegerField(null=True)
    word_accuracy = models.FloatField(null=True)
    is_in_bin = models.BooleanField(default=False)

    objects = OutOfBin["PageResult"]()
    with_binned = models.Manager["PageResult"]()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["test_run", "char_accuracy"], name="worst_pages")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_scored(self) -> bool:
        return self.truth_chars is not None

    @property
    def fault(self) -> Fault | None:
        return Fault(Problem(self.problem), self.path, self.reason) if self.problem else None

    @property
    def consequence(self) -> str:
        return Problem(self.problem).consequence if self.problem else ""

    @property
    def conditions(self) -> dict[str, str]:
        return self.page.conditions if self.page else {}

    @property
    def truth_text(self) -> str:
        return self.truth.text if self.truth else ""

    @property
    def output_text(self) -> str:
        return self.output.text if self.output else ""


COUNT_COLUMNS = (
    *("truth_chars", "char_errors", "char_accuracy"),
    *("truth_words", "word_errors", "correct_words", "word_accuracy"),
)
# The pages that are to be scored, and have not been yet.
UNSCORED = models.Q(truth__isnull=False, truth_chars__isnull=True)
