"""Regions as labels. A value is {kind: boxes}, with null for "there, but not drawn"."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from django.db.models import Q, QuerySet
from django.http import QueryDict
from django.utils.text import get_text_list

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import Kind
from webapp.collections.models import Collection
from webapp.documents.models import Page
from webapp.labels.changes import current_values
from webapp.labels.labellings import Labelling
from webapp.labels.models import Origin
from webapp.pages.models import (
    DOUBTFUL,
    FOUND_NAMES,
    NOTHING_FOUND,
    PageResult,
    describe_kinds,
    guessed,
    results_with_pages,
)
from webapp.pages.summaries import region_texts
from webapp.pages.thresholds import settle

MOST_BOXES = 100
LABEL_FIELDS = ["origin", "given", *(f"{kind}_given" for kind in Kind)]
MALFORMED = (
    "A page's label gives a list of boxes for any of “footnote”, “table” and “illustration”. A "
    "box is x0, y0, x1 and y1, as fractions of the page."
)


class PageLabelling(Labelling):
    key = "pages"
    subject = "page"
    has_fields = True

    def cleaner(self, collection: Collection) -> Callable[[Any], dict[str, Any]]:
        return _cleaned

    def repeats(self, given: Any, current: Any) -> bool:
        return given == current or (given is None and current != [])

    def describe(self, value: dict[str, Any]) -> str:
        found = [kind for kind in Kind if _says(value, kind)]
        spoken_of = [kind.value for kind in Kind if kind in value]
        return describe_kinds(found) if found else f"No {get_text_list(spoken_of, 'or')}"

    def refresh(self, collection: Collection, subject_ids: Sequence[int]) -> None:
        current = current_values(self, subject_ids)
        rows = []
        for page in Page.objects.filter(pk__in=subject_ids).values("pk", "document_id", "number"):
            row = PageResult(collection=collection, **page)
            if fields := current.get(row.pk):
                is_reviewed = all(said.is_reviewed for said in fields.values())
                row.origin = Origin.REVIEWED if is_reviewed else Origin.IMPORTED
                row.given = {kind: said.value for kind, said in fields.items()}
                for kind in Kind:
                    setattr(row, f"{kind}_given", _says(row.given, kind))
            rows.append(row)
        PageResult.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["page"], update_fields=LABEL_FIELDS
        )
        settle(collection, PageResult.objects.filter(pk__in=subject_ids))

    def results(self, collection: Collection) -> QuerySet[PageResult]:
        return results_with_pages().filter(collection=collection)

    def queue(self, collection: Collection, query: QueryDict) -> QuerySet[PageResult]:
        results = self.results(collection).order_by("certainty", "pk")
        unchecked = DOUBTFUL | Q(origin=Origin.PREDICTED) | guessed(Kind)
        return results.filter(unchecked if "all" in query else DOUBTFUL)

    def card(self, collection: Collection, result: PageResult) -> dict[str, Any]:
        shown = {kind: [one.box for one in result.regions if one.kind == kind] for kind in Kind}
        accepted = {kind: shown[kind] or (None if result.has(kind) else []) for kind in Kind}
        return {
            "accepted": json.dumps(accepted),
            "nothing": json.dumps(dict.fromkeys(Kind, ())),
            "editor": {
                "boxes": shown,
                "guesses": {kind: result.guessed_boxes(kind) for kind in Kind},
                "names": FOUND_NAMES,
                "nothing": NOTHING_FOUND,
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
