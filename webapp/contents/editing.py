"""Turns what a reviewer changed in a table, by row and column, into a label of places."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from engine.errors import InputError
from engine.pages.contents import Cell, Grid, Table
from engine.pages.grids.places import place_of
from webapp.accounts.models import User
from webapp.collections.models import Collection
from webapp.contents.corrections import (
    DIGITS,
    Aspect,
    Field,
    Target,
    all_cells,
)
from webapp.contents.labelling import LABELLING, corrected, corrections_of, lock_documents, plain
from webapp.contents.models import PageContents
from webapp.documents.models import Page
from webapp.labels import changes
from webapp.labels.models import Change
from webapp.ui.templatetags.ui import counted

LAST_POSITION = 1000
RESHAPED = (
    "This table's rows, columns or outline have changed since you opened it. "
    "Nothing was saved. Check it, and correct it again."
)


@dataclass(frozen=True)
class Edit:
    """Only what was changed."""

    # By row and column, from 0, of the table as it was shown.
    cells: Mapping[tuple[int, int], str] = field(default_factory=dict)
    # The row and column of a cell whose span is to go.
    unmerge: Sequence[int] | None = None
    # Those between the rows or columns, without the outer two, which are the outline's.
    row_boundaries: Sequence[float] | None = None
    column_boundaries: Sequence[float] | None = None
    header_rows: int | None = None
    caption: str | None = None
    turn: int | None = None
    # Like `cells`, but a person vouches for these texts even if they are what was read.
    confirmed: Mapping[tuple[int, int], str] = field(default_factory=dict)


def page_of_table(collection: Collection, page_id: int, position: int) -> Page:
    """The table itself may be gone, or be about to be read again."""
    if not 1 <= position <= LAST_POSITION:
        raise Http404
    pages = Page.objects.select_related("document").defer("text")
    return get_object_or_404(pages, pk=page_id, document__collection=collection)


def layout_of(table: Table) -> str:
    """It is another whenever a row and a column may mean another place."""
    shapes = [(one.row, one.column, one.row_span, one.column_span) for one in all_cells(table)]
    return hashlib.blake2b(
        repr((table.box, table.grid, shapes)).encode(), digest_size=8
    ).hexdigest()


def boundaries(edges: Sequence[float]) -> list[float]:
    return [round(edge, DIGITS) for edge in edges[1:-1]]


@transaction.atomic
def correct_table(
    collection: Collection,
    page_id: int,
    position: int,
    edit: Edit,
    *,
    layout: str,
    seen: int | None,
    by: User,
) -> Change | None:
    """None if the table is already so."""
    collection.lock()
    lock_documents([page_id])
    row = PageContents.objects.filter(collection=collection, pk=page_id).first()
    tables = row.current.tables[position - 1 : position] if row else ()
    if not (row and tables and (grid := tables[0].grid) and layout_of(tables[0]) == layout):
        raise InputError(RESHAPED)
    standing = corrected(row, corrections_of([page_id]).get(page_id, {})).applied
    table, label = tables[0], {}
    for aspect, value in _changes_of_whole(table, grid, edit).items():
        # A correction that stands is replaced, so that `seen` guards it.
        label[standing.get(Target(position - 1, aspect), Field(aspect, table.box))] = value
    cells = {(cell.row, cell.column): cell for cell in all_cells(table)}
    for at, text in {**edit.confirmed, **edit.cells}.items():
        cell, target = _cell_at(cells, *at), Target(position - 1, Aspect.CELL, *at)
        if plain(text) != plain(cell.text) or (at in edit.confirmed and target not in standing):
            label[standing.get(target, Field(Aspect.CELL, place_of(grid, cell)))] = text
    if edit.unmerge and (cell := _cell_at(cells, *edit.unmerge)).row_span * cell.column_span > 1:
        label[Field(Aspect.UNMERGED, place_of(grid, cell))] = True
    if not label:
        return None
    answer = {str(key): value for key, value in label.items()}
    return changes.review(collection, LABELLING, {page_id: answer}, by=by, seen=seen)


def _cell_at(cells: Mapping[tuple[int, int], Cell], row: int, column: int) -> Cell:
    if (row, column) not in cells:
        raise InputError(f"No cell begins at row {row} and column {column}, counted from 0.")
    return cells[row, column]


def _changes_of_whole(table: Table, grid: Grid, edit: Edit) -> dict[Aspect, Any]:
    edges = {
        aspect: _with_outer(aspect, given, before)
        for aspect, given, before in [
            (Aspect.ROWS, edit.row_boundaries, grid.row_edges),
            (Aspect.COLUMNS, edit.column_boundaries, grid.column_edges),
        ]
        if given is not None and sorted(given) != boundaries(before)
    }
    rows = edges.get(Aspect.ROWS, grid.row_edges)
    if edit.header_rows not in (None, table.header_rows):
        if not (foot := rows[edit.header_rows :]):
            raise InputError(f"The table has only {counted(len(rows) - 1, 'row')} for its header.")
        edges[Aspect.HEADER] = [rows[0], foot[0]]
    changed: dict[Aspect, Any] = {
        aspect: {"turn": grid.turn, "edges": own} for aspect, own in edges.items()
    }
    if edit.caption is not None and plain(edit.caption) != plain(table.caption):
        changed[Aspect.CAPTION] = edit.caption
    if edit.turn not in (None, grid.turn):
        changed[Aspect.TURN] = edit.turn
    return changed


def _with_outer(aspect: Aspect, given: Sequence[float], before: Sequence[float]) -> list[float]:
    edges = [before[0], *sorted(given), before[-1]]
    if not all(round(one, DIGITS) < round(other, DIGITS) for one, other in pairwise(edges)):
        raise InputError(
            f"The boundaries of the {aspect} must differ, and lie between {before[0]:.4f} and "
            f"{before[-1]:.4f}. To make the table larger, correct its outline."
        )
    return edges
