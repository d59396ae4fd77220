from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from engine.catalogue.languages import language_name
from engine.catalogue.names import Name, divided, parse_name
from engine.catalogue.titles import full_title, has_room_for, plainly_differ
from engine.geometry import Box
from engine.records.suggestion import FIELD_LABELS, LIST_FIELDS, NEEDS_NO_REVIEW, SEPARATOR
from webapp.collections.models import Collection
from webapp.documents.models import Document
from webapp.labels.models import Origin
from webapp.records import name_labels
from webapp.runs.models import Run
from webapp.ui.indexes import list_indexes

# The fields that every record has had, and so the ones that confirming it has always covered.
FIRST_FIELDS = frozenset(
    {"title", "authors", "year", "language", "doi", "isbn"}
    | {"institution", "degree", "keywords", "abstract"}
)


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
        return self.is_machine_made and (self.confidence or 0) < NEEDS_NO_REVIEW

    @property
    def is_machine_made(self) -> bool:
        return bool(self.text) and self.origin == Origin.PREDICTED

    @property
    def parts(self) -> list[str]:
        if not self.text:
            return []
        return self.text.split(SEPARATOR) if self.name in LIST_FIELDS else [self.text]

    @property
    def for_reading(self) -> str:
        return language_name(self.text) if self.name == "language" else "; ".join(self.parts)


@dataclass(frozen=True)
class NameEntry:
    """An author's name as it is now divided, and who divided it."""

    name: Name
    origin: Origin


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
    # The imported fields that the document plainly disagrees with, parted by spaces.
    disputed = models.CharField(max_length=20, blank=True, default="", db_default="")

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
        indexes += [
            models.Index(
                fields=["collection", "document"],
                condition=~models.Q(disputed=""),
                name="records_disputed",
            )
        ]

    def __str__(self) -> str:
        return self.document.title or self.document.name

    def get_absolute_url(self) -> str:
        return reverse("records:correct", args=[self.collection_id, self.pk])

    @cached_property
    def entries(self) -> dict[str, Entry]:
        entries = {name: self._entry(name) for name in FIELD_LABELS}
        if not _suits_title(entries["subtitle"], entries["title"], self.suggested):
            entries["subtitle"] = Entry("subtitle", "", Origin.PREDICTED)
        if not _suits_year(entries["date"], entries["year"]):
            entries["date"] = Entry("date", "", Origin.PREDICTED)
        return entries

    @property
    def full_title(self) -> str:
        """A doubtful subtitle does not join a title that people gave."""
        title, subtitle = self.entries["title"], self.entries["subtitle"]
        is_left_out = subtitle.needs_review and title.origin != Origin.PREDICTED
        return full_title(title.text, "" if is_left_out else subtitle.text)

    @property
    def awaits_review(self) -> bool:
        """Once catalogued or confirmed, it does not come back for a guess at a further field."""
        is_settled = self.entries["title"].origin == Origin.IMPORTED
        is_settled |= self.reviewed.keys() >= FIRST_FIELDS
        doubtful = {name for name, one in self.entries.items() if one.needs_review}
        asked = doubtful & FIRST_FIELDS if is_settled else doubtful
        return self.lacks_title or bool(asked or self.disputed)

    @property
    def names(self) -> list[NameEntry]:
        return [self.name_entry(printed) for printed in self.entries["authors"].parts]

    def name_entry(self, printed: str) -> NameEntry:
        field = name_labels.field_of(printed)
        for origin, said in (Origin.REVIEWED, self.reviewed), (Origin.IMPORTED, self.imported):
            if field in said:
                return NameEntry(divided(printed, said[field]), origin)
        return NameEntry(parse_name(printed, self.entries["language"].text), Origin.PREDICTED)

    @property
    def unconfirmed(self) -> list[Entry]:
        return [entry for entry in self.entries.values() if entry.origin != Origin.REVIEWED]

    @property
    def lacks_title(self) -> bool:
        # An imported year alone does not ask for a title that nobody has looked for yet.
        title, is_begun = self.entries["title"], bool(self.model or self.reviewed)
        return is_begun and not title.text and title.origin == Origin.PREDICTED

    @property
    def disputes(self) -> list[Entry]:
        """What the document itself says, for each imported field that it disagrees with."""
        return [self._suggestion(name) for name in self.disputed.split()]

    @property
    def open_questions(self) -> list[str]:
        """The fields that a review asks about."""
        others = [*self.disputed.split(), *["title"] * self.lacks_title]
        return [name for name, one in self.entries.items() if one.needs_review or name in others]

    @property
    def texts(self) -> dict[str, str]:
        return {name: entry.text for name, entry in self.entries.items()}

    def _entry(self, name: str) -> Entry:
        suggestion = self._suggestion(name)
        for origin, said in (Origin.REVIEWED, self.reviewed), (Origin.IMPORTED, self.imported):
            if name in said:
                is_as_read = said[name] == suggestion.text
                return (
                    replace(suggestion, origin=origin)
                    if is_as_read
                    else Entry(name, said[name], origin)
                )
        return suggestion

    def _suggestion(self, name: str) -> Entry:
        if not (value := self.suggested.get(name)):
            return Entry(name, "", Origin.PREDICTED)
        boxes = tuple(Box(*box) for box in value["boxes"])
        return Entry(
            name, value["text"], Origin.PREDICTED, value["confidence"], value["page"], boxes
        )


def _suits_title(subtitle: Entry, title: Entry, suggested: dict[str, Any]) -> bool:
    """A title that people gave may hold its subtitle, or be another than the one that was read."""
    if not subtitle.is_machine_made or title.origin == Origin.PREDICTED:
        return True
    read = suggested.get("title", {}).get("text", title.text)
    is_other = not title.text or plainly_differ(title.text, read)
    return not is_other and has_room_for(title.text, subtitle.text)


def _suits_year(date: Entry, year: Entry) -> bool:
    """People's dates bring their year along, so a year that differs is the later or weightier."""
    return not date.text or year.origin == Origin.PREDICTED or date.text[:4] == year.text.zfill(4)
