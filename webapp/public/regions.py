"""The footnotes and tables of a page that a link's holder may see."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.geometry import Box
from engine.pages.contents import Note, Table
from engine.pages.findings import Kind
from webapp.contents.models import PageContents
from webapp.documents.models import Page
from webapp.pages.models import SURE, PageResult


class SurePart(NamedTuple):
    kind: Kind
    part: Note | Table
    boxes: Sequence[Box]
    # Whether the model, and no person, outlined it.
    is_guess: bool


def sure_parts(page: Page) -> Iterator[SurePart]:
    """Those that lie wholly in regions that a person gave, or that the model is sure of."""
    row = PageContents.objects.filter(page=page).first()
    result = row and PageResult.objects.filter(page=page).first()
    if not (row and result):
        return
    sure = [one for one in result.regions if one.confidence is None or one.confidence >= SURE]
    parts: list[tuple[Kind, Note | Table, Sequence[Box]]] = [
        *((Kind.FOOTNOTE, note, note.boxes) for note in row.current.notes),
        *((Kind.TABLE, table, [table.box]) for table in row.current.tables),
    ]
    for kind, part, boxes in parts:
        of_kind = [one for one in sure if one.kind == kind]
        around = [next((one for one in of_kind if one.box.holds(box)), None) for box in boxes]
        if around and all(around):
            is_guess = any(one and one.confidence is not None for one in around)
            yield SurePart(kind, part, boxes, is_guess)
