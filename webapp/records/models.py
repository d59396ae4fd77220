from dataclasses import dataclass
from functools import cached_property

from django.db import models
from django.urls import reverse

from engine.catalogue.languages import language_name
from engine.geometry import Box
from engine.records.suggestion import FIELD_LABELS, LIST_FIELDS, SEPARATOR
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.labels.models import Origin
from webapp.runs.models import Run
from webapp.ui.indexes import list_indexes

# A suggestion that is less certain than this awaits review.
SURE = 0.8


@dataclass(frozen=True)
class Entry:
    """One field of a record as it now stands."""

    name: str
    text: str
    origin: Origin
    confidence: float | None = None
    # Where the suggestion was read, as long as the text is still that suggestion.
    page: int | None = None
    boxes: tuple[Box, ...] = ()

    @property
    def label(self) -> str:
        return FIELD_LABELS[self.name]

    @property
    def needs_review(self) -> bool:
        return bool(self.text) and self.origin == Origin.PREDICTED and (self.confidence or 0) < SURE

    @property
    def parts(self) -> list[str]:
        if not self.text:
            return []
        return self.text.split(SEPARATOR) if self.name in LIST_FIELDS else [self.text]

    @property
    def for_reading(self) -> str:
        return language_name(self.text) if self.name == "language" else "; ".join(self.parts)


class DocumentRecord(models.Model):
    """What the model suggested and what people said. The document repeats a few values."""

    document = models.OneToOneField(
        Document, models.CASCADE, primary_key=True, related_name="record"
    )
    # The document's own, repeated here so that one index serves the lists.
    collection = models.ForeignKey(Collection, models.CASCADE, related_name="+", db_index=False)

    # By field, each an engine.records Value.
    suggested = models.JSONField(default=dict)
    # The title's, or 0 without one.
    confidence = models.FloatField(default=0)
    note = models.TextField(blank=True)
    # Empty until the document has been analysed.
    model = models.CharField(max_length=100, blank=True)
    # See documents.freshness.
    inputs = models.TextField(blank=True, default="", db_default="")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    # The rest is kept by labelling.settle. A reviewed "" says that the document has no such value.
    reviewed = models.JSONField(default=dict)
    imported = models.JSONField(default=dict)
    is_confirmed = models.BooleanField(default=False)
    needs_review = models.BooleanField(default=True)
    doubtful_values = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["document_id"]
        indexes = list_indexes(
            {
                "records_in_order": ["document"],
                "records_least_certain": ["confidence", "document"],
                "records_most_certain": ["-confidence", "document"],
            },
            filtered=["needs_review", "is_confirmed", "confidence", "model", "doubtful_values"],
        )

    def __str__(self) -> str:
        return self.document.title or self.document.name

    def get_absolute_url(self) -> str:
        return reverse("records:correct", args=[self.collection_id, self.pk])

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {name: self._entry(name) for name in FIELD_LABELS}

    @property
    def texts(self) -> dict[str, str]:
        return {name: entry.text for name, entry in self.entries.items()}

    def _entry(self, name: str) -> Entry:
        value = self.suggested.get(name, {})
        text, origin = value.get("text", ""), Origin.PREDICTED
        if name in self.reviewed:
            text, origin = self.reviewed[name], Origin.REVIEWED
        elif name in self.imported:
            text, origin = self.imported[name], Origin.IMPORTED
        if text != value.get("text"):
            return Entry(name, text, origin)
        boxes = tuple(Box(*box) for box in value["boxes"])
        return Entry(name, text, origin, value["confidence"], value["page"], boxes)
