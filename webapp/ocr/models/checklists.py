"""The answers to the user-level checklist, for each engine, version and options in a collection."""

from django.db import models

from engine.ocr.checklist import Answer, Check
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.ocr.models.runs import MAX_OPTIONS_LENGTH

MAX_NOTE_LENGTH = 300


class ChecklistAnswer(models.Model):
    """A check has at most two: what trying it showed, and what a tester says, which outranks it."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="checklist_answers")
    engine = models.CharField(max_length=100)
    version = models.CharField(max_length=100, blank=True)
    options = models.CharField(max_length=MAX_OPTIONS_LENGTH, blank=True)
    key = models.CharField(max_length=30)
    is_automatic = models.BooleanField()
    answer = models.CharField(max_length=10, choices=[(each.value, each.label) for each in Answer])
    note = models.TextField(blank=True)
    answered_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    answered_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-is_automatic", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["collection", "engine", "version", "options", "key", "is_automatic"],
                name="one_checklist_answer",
            )
        ]

    def __str__(self) -> str:
        return f"{self.key}: {self.answer}"

    def as_check(self) -> Check:
        return Check(self.key, Answer(self.answer), self.is_automatic, self.note)
