import math
from typing import Any

from django.db import models

from engine.genre.vocabulary import genre_label
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.labels.models import Origin
from webapp.runs.models import Run
from webapp.ui.indexes import list_indexes

GENRE_LENGTH = 100


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.001) / (1.001 - probability))


class Link(models.TextChoices):
    """What ties a document to the labelled one that it follows."""

    GROUP = "group", "they are in the same group"
    FOLDER = "folder", "they are in the same folder"
    NAME = "name", "their file names are alike"
    TEMPLATE = "template", "their layout and wording are alike"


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
    # Kept by context.answers. With a link, the three above follow a labelled document, and the
    # model's own are set aside here.
    link = models.CharField(max_length=10, choices=Link, blank=True, default="", db_default="")
    follows = models.ForeignKey(
        Document, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    alone_genre = models.CharField(max_length=GENRE_LENGTH, blank=True, default="", db_default="")
    alone_confidence = models.FloatField(default=0, db_default=0)
    alone_is_doubtful = models.BooleanField(default=True, db_default=True)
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
        indexes = [
            *list_indexes(
                {
                    "genres_in_order": ["document"],
                    "genres_by_genre": ["genre", "document"],
                    "genres_least_certain": ["confidence", "document"],
                    "genres_most_certain": ["-confidence", "document"],
                },
                filtered=["genre", "origin", "needs_review", "confidence", "model"],
            ),
            # Without the many that follow nothing, which would make SQLite think it useless.
            models.Index(
                name="genres_following",
                fields=["follows"],
                condition=models.Q(follows__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return genre_label(self.genre) or "Unknown"

    @property
    def label(self) -> str:
        """The genre that people gave it, if any did."""
        return "" if self.origin == Origin.PREDICTED else self.genre

    @property
    def is_confirmed(self) -> bool:
        return self.origin == Origin.REVIEWED

    @property
    def is_overruled(self) -> bool:
        """Whether the label that it follows has replaced the model's own answer."""
        return bool(self.link) and self.alone_genre != self.predicted

    @property
    def alone_label(self) -> str:
        return genre_label(self.alone_genre)

    @property
    def all_reasons(self) -> list[dict[str, Any]]:
        """The model's speak only for its own answer. The other's name is looked up, never kept."""
        if not self.follows:
            return self.reasons
        text = f"Follows “{self.follows}”: {self.get_link_display()}"
        gain = _log_odds(self.confidence) - _log_odds(self.scores.get(self.predicted, 0))
        carried = {"kind": "context", "text": text, "weight": gain}
        return [carried, *([] if self.is_overruled else self.reasons)]

    @property
    def sure_group(self) -> str:
        return "" if self.is_overruled else self.group


class StoredFeatures(models.Model):
    """What the engine measured, so that another model need not open the document again."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="genre_features"
    )
    extractor_version = models.PositiveSmallIntegerField()
    # The document's, when they were measured.
    text_digest = models.CharField(max_length=16, blank=True, default="", db_default="")
    # Of the library's own phrases, which are found while measuring.
    phrases_digest = models.CharField(max_length=16, blank=True, default="", db_default="")
    record = models.JSONField()

    def __str__(self) -> str:
        return f"Features of document {self.pk}"


class Signature(models.Model):
    """Its template, for engine.genre.context. Apart from the features, so that all load quickly."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="genre_signature"
    )
    bits = models.BinaryField()

    def __str__(self) -> str:
        return f"Signature of document {self.pk}"


class DueContext(models.Model):
    """Says that the collection's labels may now carry otherwise."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+")
    is_urgent = models.BooleanField()

    def __str__(self) -> str:
        return f"Context of collection {self.collection_id}"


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
