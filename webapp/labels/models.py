from django.db import models

from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.documents.models import Document, Page

# In place of a field's value, this hides what earlier labels say of that field. Only a migration
# writes it, for labels that replaced one another whole when they were made.
WITHDRAWN = False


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
    # For an import, or for reviews that came in a bag, whatever it came from.
    source = models.TextField(blank=True)
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(auto_now_add=True)
    is_undone = models.BooleanField(default=False)
    # What its analysis needs to know to undo it, such as the genres that it added.
    notes = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.summary

    @property
    def author(self) -> str:
        """For a message. One that came in a bag was made by nobody of this site."""
        if self.made_by:
            return str(self.made_by)
        return "someone elsewhere" if "upload" in self.notes else "a former member"


class Label(models.Model):
    """It points at a document, page or line, never at a prediction, so it outlives every re-run."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="labels")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    page = models.ForeignKey(Page, models.CASCADE, null=True, related_name="+")
    # A line of a fragment set. Its app removes the labels along with the lines.
    line_id = models.BigIntegerField(null=True, db_index=True)
    # Where an analysis has several fields, a mapping of just those that this change spoke of.
    value = models.JSONField()

    def __str__(self) -> str:
        return str(self.value)

    @property
    def subject_id(self) -> int:
        return self.document_id or self.page_id or self.line_id or 0


class DetailChange(models.Model):
    """A document's group or catalogue id that an import set, and what undoing it puts back."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="details")
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    field = models.CharField(max_length=20)
    before = models.TextField(blank=True)
    after = models.TextField()

    def __str__(self) -> str:
        return f"{self.field}: {self.after}"


class OpenCard(models.Model):
    """What a reviewer has on their screen, which the queue then offers to nobody else."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    analysis = models.CharField(max_length=30)
    subject_id = models.BigIntegerField()
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+")
    opened_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["analysis", "subject_id"], name="one_reviewer_a_card")
        ]

    def __str__(self) -> str:
        return f"{self.reviewer} has {self.subject_id} open"
