from django.db import models
from django.urls import reverse

from engine.ocr.scoring import Problem
from webapp.collections.models import Collection
from webapp.documents.models import Original, Outcome
from webapp.runs.models import Run


class TestSet(models.Model):
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="test_sets")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("ocr:test-set", args=[self.collection_id, self.pk])

    @property
    def truth(self) -> "TruthVersion":
        """The current version."""
        return max(self.truth_versions.all(), key=lambda version: version.number)


class TextUpload(models.Model):
    """Ground truth or an engine's output as it arrived: one text file, or a ZIP of them."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="uploads")
    name = models.TextField()
    original = models.ForeignKey(Original, models.PROTECT, related_name="+")
    is_read = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class TextFile(models.Model):
    upload = models.ForeignKey(TextUpload, models.CASCADE, related_name="files")
    path = models.TextField()
    size_bytes = models.BigIntegerField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField(blank=True)
    encoding = models.CharField(max_length=40, blank=True)
    # In code points, of the normalised text.
    length = models.PositiveIntegerField()
    text = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path


class TruthVersion(models.Model):
    """A test set's ground truth at one time. It never changes once it has been read."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="truth_versions")
    number = models.PositiveIntegerField()
    upload = models.ForeignKey(TextUpload, models.CASCADE, related_name="+")
    run = models.OneToOneField(Run, models.CASCADE, related_name="truth_version")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["test_set", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"version {self.number}"


class TestRun(models.Model):
    """One engine's output, scored against one version of the truth. `run` does the work."""

    test_set = models.ForeignKey(TestSet, models.CASCADE, related_name="test_runs")
    engine = models.CharField(max_length=100)
    version = models.CharField(max_length=100, blank=True)
    truth = models.ForeignKey(TruthVersion, models.CASCADE, related_name="+")
    output = models.ForeignKey(TextUpload, models.CASCADE, related_name="+")
    timings = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    run = models.OneToOneField(Run, models.CASCADE, related_name="test_run")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.engine} {self.version}".strip()

    def get_absolute_url(self) -> str:
        return reverse("ocr:report", args=[self.test_set.collection_id, self.pk])


class PageResult(models.Model):
    """A line of a report. Its counts are null until it is scored, and for good if left out."""

    test_run = models.ForeignKey(TestRun, models.CASCADE, related_name="pages")
    name = models.TextField()
    # The files that are compared. A page that counts as all wrong has no output.
    truth = models.ForeignKey(TextFile, models.CASCADE, null=True, related_name="+")
    output = models.ForeignKey(TextFile, models.CASCADE, null=True, related_name="+")
    problem = models.CharField(
        max_length=30, blank=True, choices=[(problem.value, problem.label) for problem in Problem]
    )
    reason = models.TextField(blank=True)

    truth_chars = models.PositiveIntegerField(null=True)
    char_errors = models.PositiveIntegerField(null=True)
    char_accuracy = models.FloatField(null=True)
    truth_words = models.PositiveIntegerField(null=True)
    word_errors = models.PositiveIntegerField(null=True)
    correct_words = models.PositiveIntegerField(null=True)
    word_accuracy = models.FloatField(null=True)
    # Each is an engine.ocr.alignment.Difference.
    differences = models.JSONField(default=list)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_scored(self) -> bool:
        return self.truth_chars is not None

    @property
    def consequence(self) -> str:
        return Problem(self.problem).consequence if self.problem else ""

    @property
    def truth_text(self) -> str:
        return self.truth.text if self.truth else ""

    @property
    def output_text(self) -> str:
        return self.output.text if self.output else ""


# The pages that are to be scored, and have not been yet.
UNSCORED = models.Q(truth__isnull=False, truth_chars__isnull=True)
