from django.db import models

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page


class Origin(models.TextChoices):
    """Each outranks those before it."""

    PREDICTED = "predicted"
    IMPORTED = "imported"
    REVIEWED = "reviewed", "Confirmed"


class Change(models.Model):
    """One key press, bulk confirmation or import. It is undone as a whole, and never edited."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="label_changes")
    analysis = models.CharField(max_length=30)
    origin = models.CharField(max_length=10, choices=Origin)
    summary = models.TextField()
    # For an import, the file or whatever else it came from.
    source = models.TextField(blank=True)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    is_undone = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.summary


class Label(models.Model):
    """It points at a document, page or line, never at a prediction, so it outlives every re-run."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="labels")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="+")
    # A line of a fragment set. Its app removes the labels along with the lines.
    line_id = models.BigIntegerField(null=True, db_index=True)
    value = models.JSONField()

    def __str__(self) -> str:
        return str(self.value)

    @property
    def subject_id(self) -> int:
        return self.document_id or self.page_id or self.line_id or 0
