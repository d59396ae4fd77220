"""Parts the lines in a page's footnote boxes into notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from engine.geometry import Box
from engine.pages.contents import Note
from engine.pages.notes.calls import Called, Calls
from engine.pages.notes.columns import Column, columns_of
from engine.pages.notes.openings import DASH, Opening, find_openings
from engine.pages.notes.regions import part_page
from engine.pages.notes.rows import Row, upright_turn
from engine.pages.notes.sightings import sight_markers
from engine.reading.paged import Pixels
from engine.text.hyphens import Spelling
from engine.text.layer import Layer, turned
from engine.text.places import share_of

# What a printer says of a note that runs over, and what a typist rules above the notes.
NOT_OF_A_NOTE = regex.compile(
    r"(?i)\W*(?:(?:foot)?note \d+ )?\W*continued(?: (?:on|from) (?:the )?\w+ page)?\W*|[_\W]{4,}"
)


class Stretch(NamedTuple):
    """As much of a row as belongs to one note."""

    column: int
    row: int
    text: str
    box: Box


def read_notes(
    layer: Layer, boxes: Sequence[Box], grey: Pixels | None = None, *, are_drawn: bool = False
) -> tuple[Note, ...]:
    """A detector's boxes may be mended. Those that a person drew are read just as they are.

    `grey` is the page as it is shown, for the markers that OCR garbled.
    """
    if not boxes or layer.is_empty:
        return ()
    turn = upright_turn(layer)
    body, regions = part_page(layer, [turned(box, turn) for box in boxes], turn, are_drawn)
    columns = [
        Column(kept, body)
        for pieces in regions
        for rows in columns_of(pieces)
        if (kept := _without_strays(rows))
    ]
    if grey is not None:
        sight_markers([*body, *(row for column in columns for row in column.rows)], grey, turn)
    spelling = Spelling(layer.text)
    calls = Calls(body, spelling, turn)
    notes, called = [], []
    for opening, stretches in _parted(columns, find_openings(columns, calls)):
        note = _note(opening.marker if opening else "", stretches, columns, spelling)
        # OCR reads specks and rules as marks.
        if regex.search(r"\w", note.text):
            notes.append(note)
            called.append(Called(note.marker, _is_bracketed(opening, columns), note.boxes[0]))
    anchors = calls.anchors(called)
    return tuple(
        replace(note, boxes=tuple(turned(box, -turn) for box in note.boxes), anchor=anchor)
        for note, anchor in zip(notes, anchors, strict=True)
    )


def _without_strays(rows: list[Row]) -> list[Row]:
    rows = [row for row in rows if not NOT_OF_A_NOTE.fullmatch(row.text[:80])]
    return rows[:-1] if len(rows) > 1 and Column(rows).is_stray(len(rows) - 1) else rows


def _parted(
    columns: Sequence[Column], openings: Sequence[Opening]
) -> list[tuple[Opening | None, list[Stretch]]]:
    """Each note's opening, and its stretches."""
    by_row = {row: list(own) for row, own in groupby(openings, lambda one: one.place[:2])}
    notes: list[tuple[Opening | None, list[Stretch]]] = []
    for at, column in enumerate(columns):
        for number, row in enumerate(column.rows):
            for opening, text, box in _cut(row, by_row.get((at, number), [])):
                is_apart = not number and notes and not _goes_on(notes[-1][1][-1], text, columns)
                if opening or is_apart or not notes:
                    notes.append((opening, []))
                notes[-1][1].append(Stretch(at, number, text, box))
    return notes


def _cut(row: Row, openings: Sequence[Opening]) -> Iterator[tuple[Opening | None, str, Box]]:
    length = len(row.text)
    edges = pairwise([0, *(one.start for one in openings), length])
    for opening, (start, end) in zip([None, *openings], edges, strict=True):
        if start < end:
            text = row.text[opening.end if opening else start : end]
            text = DASH.sub("", text) if end < length else text
            yield opening, text, share_of(row.box, row.text, start / length, end / length)


def _is_bracketed(opening: Opening | None, columns: Sequence[Column]) -> bool:
    if opening is None:
        return False
    printed = columns[opening.column].rows[opening.row].plain[opening.start : opening.end]
    return bool(regex.search(r"[)\]）〕]", printed))


def _goes_on(last: Stretch, text: str, columns: Sequence[Column]) -> bool:
    return text[:1].islower() or _is_open(last, columns)


def _is_open(last: Stretch, columns: Sequence[Column]) -> bool:
    return columns[last.column].is_full(last.row)


def _note(
    marker: str, stretches: Sequence[Stretch], columns: Sequence[Column], spelling: Spelling
) -> Note:
    by_column = groupby(stretches, lambda one: one.column)
    return Note(
        marker,
        spelling.running_text(one.text for one in stretches),
        tuple(Box.around(one.box for one in own) for _, own in by_column),
        is_open=_is_open(stretches[-1], columns),
    )
