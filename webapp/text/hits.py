"""The pages that a search finds, with the places of its words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.geometry import Box
from engine.text.layer import Layer
from engine.text.places import boxes_of
from webapp.documents.matches import Match, marked_pages, pages_as_corrected, pages_at
from webapp.documents.models import Document
from webapp.search.finding import pages_with
from webapp.search.marking import Mark, snippet
from webapp.search.models import PAGE_KEYS
from webapp.search.query import Query
from webapp.text.layers import layers_in_use


@dataclass(frozen=True)
class Hit:
    document: int
    page: int
    snippet: str
    boxes: list[Box]


def hits_at(keys: Sequence[int], query: Query) -> list[Hit]:
    places = [divmod(key, PAGE_KEYS) for key in keys]
    layers: dict[tuple[int, int], Layer | None] = {}
    for some in pages_at(places):
        pages = list(some.only("document", "number"))
        found = layers_in_use(pages)
        layers |= {(page.document_id, page.number): found.get(page.pk) for page in pages}
    return [
        Hit(
            *place,
            "".join(piece for piece, _ in snippet(text, marks)),
            [box for boxes in marked_boxes(layers.get(place), text, marks) for box in boxes],
        )
        for place, text, marks in marked_pages(places, query)
    ]


def hits_in_scope(keys: Sequence[int], matches: Mapping[int, Sequence[Match]]) -> list[Hit]:
    """A note that runs over is shown on the page that has the words."""
    return [
        Hit(
            key // PAGE_KEYS,
            own[0].page or 0,
            own[0].snippet,
            [box for one in own if one.page == own[0].page for box in one.boxes],
        )
        for key in keys
        if (own := matches.get(key))
    ]


def marked_boxes(layer: Layer | None, text: str, marks: list[Mark]) -> list[list[Box]]:
    """For each mark. The layer may have changed since the text was read."""
    if layer is None or layer.text != text:
        return [[] for _ in marks]
    each = boxes_of(layer, marks)
    return [[Box(*(round(edge, 4) for edge in box)) for box in boxes] for boxes in each]


def numbers_found(document: Document, query: Query) -> list[int]:
    """Of the pages that have all the words or, if there are none, of those that have any."""
    parts = [Query(one.terms, (one,)) for one in query.phrases] + [Query((t,)) for t in query.loose]
    keys = pages_with(query, [document.pk]).tolist()
    keys += pages_as_corrected(document.collection_id, query, [document.pk])
    keys = keys or [key for part in parts for key in pages_with(part, [document.pk]).tolist()]
    return sorted({key % PAGE_KEYS for key in keys})
