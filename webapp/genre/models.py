from django.db import models

from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.labels.models import Origin
from webapp.runs.models import Run
from webapp.ui.indexes import list_indexes

GENRE_LENGTH = 100


class DocumentGenre(models.Model):
    """A document's current genre, and the model's latest prediction whether or not it counts."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="genre_result"
    )
    # The document's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)

    # Kept by labelling.refresh. A slug, or the name of a library's own genre; empty if unknown.
    genre = models.CharField(max_length=GENRE_LENGTH, blank=True)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PREDICTED)
    needs_review = models.BooleanField(default=True)

    # Empty if the document gave nothing to judge by.
    predicted = models.CharField(max_length=GENRE_LENGTH, blank=True)
    confidence = models.FloatField(default=0)
    is_doubtful = models.BooleanField(default=True)
    # The group of genres, when the model is sure of that.
    group = models.CharField(max_length=GENRE_LENGTH, blank=True)
    # Probabilities by genre: the model's, and those of each of its views.
    scores = models.JSONField(default=dict)
    views = models.JSONField(default=dict)
    # Each is an engine.genre Reason.
    reasons = models.JSONField(default=list)
    note = models.TextField(blank=True)
    # Empty until the document has been analysed.
    model = models.CharField(max_length=100, blank=True)
    # See documents.freshness.
    inputs = models.TextField(blank=True, default="", db_default="")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["document_id"]
        indexes = list_indexes(
            {
                "genres_in_order": ["document"],
                "genres_by_genre": ["genre", "document"],
                "genres_least_certain": ["confidence", "document"],
                "genres_most_certain": ["-confidence", "document"],
            },
            filtered=["genre", "origin", "needs_review", "confidence", "model"],
        )

    def __str__(self) -> str:
        return genre_label(self.genre) or "Unknown"

    @property
    def label(self) -> str:
        """The genre that people gave it, if any did."""
        return "" if self.origin == Origin.PREDICTED else self.genre

    @property
    def is_confirmed(self) -> bool:
        return self.origin == Origin.REVIEWED


class StoredFeatures(models.Model):
    """What the engine measured, so that another model need not open the document again."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="genre_features"
    )
    extractor_version = models.PositiveSmallIntegerField()
    # The document's, when they were measured.
    text_digest = models.CharField(max_length=16, blank=True, default="", db_default="")
    record = models.JSONField()

    def __str__(self) -> str:
        return f"Features of document {self.pk}"


class Scheme(models.Model):
    """A library's own genres."""

    collection = models.OneToOneField(Collection, models.CASCADE, related_name="+")
    own = models.JSONField(default=list)
    # Whether they replace the shipped genres or stand beside them.
    own_only = models.BooleanField(default=False)
    # Each genre's key in the review queue, by its name for readers.
    keys = models.JSONField(default=dict)
    # By the id of each model that learned a genre before it was renamed: {its name then: now}.
    renamed = models.JSONField(default=dict)

    def __str__(self) -> str:
        return ", ".join(self.own)
