from django.db import models

from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.runs.models import Run


class DocumentGenre(models.Model):
    """The latest prediction for a document."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="genre_result"
    )
    # The document's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)
    # A slug; empty if the document gave nothing to judge by.
    genre = models.CharField(max_length=100, blank=True)
    confidence = models.FloatField()
    needs_review = models.BooleanField()
    # Probabilities by slug: the model's, and those of each of its views.
    scores = models.JSONField()
    views = models.JSONField()
    note = models.TextField(blank=True)
    model = models.CharField(max_length=100)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["document_id"]
        indexes = [
            models.Index(fields=["collection", "genre", "confidence"]),
            models.Index(fields=["collection", "confidence"]),
        ]

    def __str__(self) -> str:
        return genre_label(self.genre) or "Unknown"
