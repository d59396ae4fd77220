"""A set of lines, with its documents."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django.db import models
from django.db.models.functions import Coalesce, Lower
from django.urls import reverse

from engine.geometry import Box
from engine.text import fragments as reading
from webapp.collections.models import Collection
from webapp.documents.models import Document, Original
from webapp.labels.models import Origin
from webapp.runs.models import Run, RunState

NAME_LENGTH = 200
# The label of the lines that belong to no field.
OTHER = "other"
# A suggestion that is less certain than this awaits review.
SURE = 0.9


class Outcome(models.TextChoices):
    PENDING = "pending", "Being read"
    ADDED = "added"
    REFUSED = "refused"


class FragmentSet(models.Model):
    """The lines of an uploaded file, or of the collection's own documents."""

    collection = models.ForeignKey(Collection, models.CASCADE, related_name="fragment_sets")
    name = models.CharField(max_length=NAME_LENGTH)
    file_name = models.TextField(blank=True)
    original = models.ForeignKey(Original, models.PROTECT, null=True, related_name="+")
    # For the collection's own documents: how many pages are read, from the start of each.
    first_pages = models.PositiveSmallIntegerField(null=True)
    # The latest run on it. Null only in the transaction that makes the set.
    run = models.ForeignKey(Run, models.RESTRICT, null=True, related_name="fragment_sets")
    encoding = models.TextField(blank=True)
    unused_columns = models.JSONField(default=list)
    # Each label's key, as of the latest review that brought a new label.
    keys = models.JSONField(default=dict)
    document_count = models.PositiveIntegerField(default=0)
    fragment_count = models.PositiveIntegerField(default=0)
    # All that were frequent, of which `patterns` holds the first.
    pattern_count = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Set if it only holds the lines that a document in the bin has in that set.
    stands_in_for = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("fields:set", args=[self.collection_id, self.pk])

    @property
    def is_busy(self) -> bool:
        return self.run is not None and self.run.is_active

    @property
    def outcome(self) -> Outcome:
        if self.fragment_count:
            return Outcome.ADDED
        return Outcome.PENDING if self.is_busy else Outcome.REFUSED

    @property
    def reason(self) -> str:
        """Why it has no lines."""
        if self.run is None or self.outcome != Outcome.REFUSED:
            return ""
        if self.run.state == RunState.FINISHED and self.first_pages and not self.documents.exists():
            return "Its documents have been deleted. Restore them, or add new ones."
        if self.run.state == RunState.FINISHED:
            return "No document gave any lines. The run says why."
        return self.run.error or "Its run was cancelled before anything was read. Retry the run."

    def free_name(self, name: str, source: Document) -> str:
        """Learning tells documents apart by name, and two files can have the same."""
        return f"{name} ({source.pk})" if self.documents.filter(name=name).exists() else name

    def engine_fragments(self) -> list[reading.Fragment]:
        return for_engine(self.fragments.all())

    def labels(self) -> list[str]:
        """Those that people have given, and those that a model suggests."""
        pairs = self.fragments.order_by().values_list("label", "suggested").distinct()
        return sorted({label or suggested for label, suggested in pairs} - {""})

    def fields(self) -> list[str]:
        return [label for label in self.labels() if label.casefold() != OTHER]

    def can_be_learned_from(self) -> bool:
        return len(self.fragments.exclude(label="").order_by().values("label").distinct()[:2]) > 1


class SetDocument(models.Model):
    """A document of a set, or a file that gave no lines."""

    fragment_set = models.ForeignKey(FragmentSet, models.CASCADE, related_name="documents")
    name = models.TextField()
    group = models.TextField(blank=True)
    # The collection's document that it was read from.
    source = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    problem = models.TextField(blank=True)
    suggested_by = models.ForeignKey("FieldModel", models.SET_NULL, null=True, related_name="+")
    suggested_in = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # That of its least certain suggestion.
    confidence = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @property
    def values(self) -> dict[str, str]:
        """Each field's text. Lines that follow each other run on, and a bar parts the others."""
        found: dict[str, list[str]] = {}
        for label, lines in groupby(self.fragments.all(), lambda line: line.current):
            if label and label.casefold() != OTHER:
                found.setdefault(label, []).append(" ".join(line.text for line in lines))
        return {label: " | ".join(dict.fromkeys(texts)) for label, texts in found.items()}

    def cells(self, fields: Iterable[str]) -> list[str]:
        values = self.values
        return [values.get(name, "") for name in fields]

    @property
    def catalogue_id(self) -> str:
        return self.source.catalogue_id if self.source else ""

    @property
    def origin(self) -> str:
        """The weakest origin among its labels, so that no guess passes for confirmed."""
        origins = {line.origin for line in self.fragments.all()}
        if origins == {Origin.REVIEWED, ""}:
            return "partly reviewed"
        return next((origin for origin in Origin.values if origin in origins), "")


class Fragment(models.Model):
    """A line. Its text and place never change, so its reviews outlive every model."""

    fragment_set = models.ForeignKey(FragmentSet, models.CASCADE, related_name="fragments")
    document = models.ForeignKey(SetDocument, models.CASCADE, related_name="fragments")
    page = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    x0 = models.FloatField(null=True)
    y0 = models.FloatField(null=True)
    x1 = models.FloatField(null=True)
    y1 = models.FloatField(null=True)
    # What its file said.
    imported = models.TextField(blank=True)
    # Its review, or else `imported`. This alone is learned from.
    label = models.TextField(blank=True)
    is_reviewed = models.BooleanField(default=False)
    suggested = models.TextField(blank=True)
    confidence = models.FloatField(null=True)

    class Meta:
        # Lines are stored in reading order.
        ordering = ["id"]
        indexes = [models.Index(fields=["fragment_set", "label", "suggested"])]

    def __str__(self) -> str:
        return self.text

    @property
    def box(self) -> Box | None:
        return _box([self.x0, self.y0, self.x1, self.y1])

    @property
    def current(self) -> str:
        return self.label or self.suggested

    @property
    def origin(self) -> str:
        if self.label:
            return Origin.REVIEWED.value if self.is_reviewed else Origin.IMPORTED.value
        return Origin.PREDICTED.value if self.suggested else ""

    @property
    def is_doubtful(self) -> bool:
        return not self.label and self.confidence is not None and self.confidence < SURE


def for_engine(lines: models.QuerySet[Fragment]) -> list[reading.Fragment]:
    return list(for_engine_by_id(lines).values())


def for_engine_by_id(lines: models.QuerySet[Fragment]) -> dict[int, reading.Fragment]:
    # A collection's document can be given its group after it was read.
    grouped_by = Coalesce(
        Lower("document__source__group"), "document__group", output_field=models.TextField()
    )
    columns = "pk", "document__name", "text", "label", grouped_by, "page", *Box._fields
    return {
        pk: reading.Fragment(document, text, label, group, _box(edges), page)
        for pk, document, text, label, group, page, *edges in lines.values_list(*columns).iterator()
    }


def _box(edges: Iterable[Any]) -> Box | None:
    return None if None in edges else Box(*edges)
