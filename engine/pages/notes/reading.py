"""Parts the lines in a page's footnote boxes into notes."""

import re
from collections.abc import Sequence

from engine.geometry import Box
from engine.pages.contents import Note
from engine.text.layer import Layer

OPENING = re.compile(r"^\s*(\d{1,3}(?!\d)|[*∗†‡§¶]+)[.)]?", re.MULTILINE)


def read_notes(layer: Layer, boxes: Sequence[Box]) -> tuple[Note, ...]:
    notes = []
    for box in boxes:
        parts = ["", *OPENING.split(layer.text_within(box))]
        for marker, text in zip(parts[::2], parts[1::2], strict=True):
            if text.strip():
                notes.append(Note(marker, " ".join(text.split()), (box,)))
    return tuple(notes)
