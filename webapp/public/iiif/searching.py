"""Content Search: the site's own search, with each hit placed on its canvas."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from engine.geometry import Box
from engine.text.layer import Layer
from webapp.documents.matches import (
    Match,
    marked_pages,
    matches_as_corrected,
    pages_as_corrected,
    pages_at,
)
from webapp.documents.models import Document
from webapp.links.access import Holder
from webapp.public.iiif.resources import Canvas, Json, manifest_reference
from webapp.public.records import public_records
from webapp.search.finding import ids_of, pages_with
from webapp.search.marking import Mark
from webapp.search.models import PAGE_KEYS
from webapp.search.query import Query
from webapp.text.hits import marked_boxes, numbers_found
from webapp.text.layers import layers_in_use

CONTEXT_LENGTH = 60
IN_ONE_LINE = re.compile(r"[^\n]+")


class Piece(NamedTuple):
    """As much of a hit as stands in one line."""

    id: str
    target: str
    before: str
    text: str
    after: str


@dataclass(frozen=True)
class Hit:
    pieces: Sequence[Piece]
    # The manifest that it is in, if several were searched.
    manifest: Json | None


def pages_found(holder: Holder, document: Document | None, query: Query) -> Sequence[int]:
    """Their keys, in reading order. Without a document, in all that the link opens."""
    if document is None:
        ids = ids_of(holder.documents())
        corrected = pages_as_corrected(holder.link.collection_id, query, ids)
        return sorted(pages_with(query, ids).tolist() + corrected)
    return [document.pk * PAGE_KEYS + number for number in numbers_found(document, query)]


def hits_on(holder: Holder, keys: Sequence[int], typed: str, *, name_manifests: bool) -> list[Hit]:
    if not keys:
        return []
    places = [divmod(key, PAGE_KEYS) for key in keys]
    rows = (
        one for some in pages_at(places) for one in some.select_related("document").defer("text")
    )
    pages = {(page.document_id, page.number): page for page in rows}
    layers = layers_in_use(pages.values())
    records = public_records(holder, {pk for pk, _ in pages}) if name_manifests else ()
    manifests = {described.uuid: manifest_reference(holder, described) for described in records}
    query, collection_id = Query.of(typed), holder.link.collection_id
    as_corrected = sorted({*keys}.intersection(pages_as_corrected(collection_id, query)))
    corrected = matches_as_corrected(collection_id, as_corrected, typed)
    hits: list[Hit] = []
    for place, text, marks in marked_pages([one for one in places if one in pages], query):
        page = pages[place]
        canvas = Canvas.of(holder, page.document.uuid, page)
        matches = corrected.get(page.document_id * PAGE_KEYS + page.number)
        found = (
            _as_corrected(canvas, matches)
            if matches
            else _placed(canvas, layers.get(page.pk), text, marks)
        )
        hits += (Hit(pieces, manifests.get(page.document.uuid)) for pieces in found)
    return hits


def _placed(
    canvas: Canvas, layer: Layer | None, text: str, marks: Sequence[Mark]
) -> Iterator[list[Piece]]:
    by_line = [[one.span() for one in IN_ONE_LINE.finditer(text, *mark)] for mark in marks]
    stretches = [stretch for own in by_line for stretch in own]
    pieces = (
        Piece(
            f"{canvas.id}/characters/{start}-{end}",
            canvas.target(boxes[0] if boxes else None),
            _before(text, start),
            text[start:end],
            _after(text, end),
        )
        for (start, end), boxes in zip(stretches, marked_boxes(layer, text, stretches), strict=True)
    )
    return (list(islice(pieces, len(own))) for own in by_line)


def _as_corrected(canvas: Canvas, matches: Sequence[Match]) -> Iterator[list[Piece]]:
    """One for each table, which is all the cells that have a word."""
    for number, match in enumerate(matches, 1):
        target = canvas.target(Box.around(match.boxes) if match.boxes else None)
        yield [Piece(f"{canvas.id}/corrections/{number}", target, "", match.snippet, "")]


def _before(text: str, start: int) -> str:
    """From a space, in a script that has them."""
    near = text[max(start - CONTEXT_LENGTH, 0) : start].replace("\n", " ")
    return near.split(" ", 1)[-1] if start > CONTEXT_LENGTH else near


def _after(text: str, end: int) -> str:
    near = text[end : end + CONTEXT_LENGTH].replace("\n", " ")
    return near.rsplit(" ", 1)[0] if end + CONTEXT_LENGTH < len(text) else near
