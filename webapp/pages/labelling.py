"""Regions as labels. A value is {kind: boxes}, with null for "there, but not drawn"."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import Kind
from webapp.collections.models import Collection
from webapp.documents.models import Page
from webapp.labels.changes import current_labels
from webapp.labels.labellings import Labelling
from webapp.labels.models import Origin
from webapp.pages.models import DOUBTFUL, PageResult, describe_kinds, results_with_pages
from webapp.pages.summaries import region_texts
from webapp.pages.thresholds import settle

MOST_BOXES = 100
LABEL_FIELDS = ["origin", "given", "footnote_given", "table_given"]
MALFORMED = (
    "A page's label gives a list of boxes for “footnote”, “table” or both. A box is x0, y0, x1 "
    "and y1, as fractions of the page."
)


class PageLabelling(Labelling):
    key = "pages"
    subject = "page"

    def clean(self, collection: Collection, values: Sequence[Any]) -> list[dict[str, Any]]:
        return [_cleaned(value) for value in values]

    def describe(self, value: dict[str, Any]) -> str:
        return describe_kinds([kind for kind in Kind if _says(value, kind)])

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        labels = current_labels(self, subject_ids)
        rows = []
        for page in Page.objects.filter(pk__in=subject_ids).values("pk", "document_id", "number"):
            row = PageResult(collection=collection, **page)
            if label := labels.get(row.pk):
                row.origin, row.given = label.change.origin, label.value
                row.footnote_given, row.table_given = (_says(label.value, kind) for kind in Kind)
            rows.append(row)
        PageResult.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["page"], update_fields=LABEL_FIELDS
        )
        settle(collection, PageResult.objects.filter(pk__in=subject_ids))

    def results(self, collection: Collection) -> QuerySet[PageResult]:
        return results_with_pages().filter(collection=collection)

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[PageResult]:
        results = self.results(collection).order_by("certainty", "pk")
        return (
            results.filter(origin=Origin.PREDICTED) if "all" in query else results.filter(DOUBTFUL)
        )

    def card(self, collection: Collection, result: PageResult) -> dict[str, Any]:
        shown = {kind: [one.box for one in result.regions if one.kind == kind] for kind in Kind}
        accepted = {kind: shown[kind] or (None if result.has(kind) else []) for kind in Kind}
        return {
            "accepted": json.dumps(accepted),
            "nothing": json.dumps(dict.fromkeys(Kind, ())),
            "editor": {
                "boxes": shown,
                "guesses": {kind: result.guessed_boxes(kind) for kind in Kind},
            },
            "texts": region_texts(result),
        }


def _says(value: dict[str, Any], kind: Kind) -> bool | None:
    return value[kind] != [] if kind in value else None


def _cleaned(value: Any) -> dict[str, Any]:
    with suppress(ValueError, TypeError, AttributeError, RecursionError, OverflowError):
        given = json.loads(value) if isinstance(value, str) else value
        if cleaned := {Kind(kind).value: _boxes(boxes) for kind, boxes in given.items()}:
            return cleaned
    raise InputError(MALFORMED)


def _boxes(given: Any) -> list[list[float]] | None:
    if given is None:
        return None
    boxes = [Box(*(round(float(edge), 4) for edge in box)) for box in given]
    if len(boxes) > MOST_BOXES or not all(
        0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1 for box in boxes
    ):
        raise ValueError
    return [list(box) for box in boxes]
