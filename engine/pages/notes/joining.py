"""Puts together a note that runs over from one page to the next."""

from collections.abc import Sequence
from dataclasses import replace

from engine.pages.contents import Note


def continues(earlier: Note, later: Note) -> bool:
    """Of the last note of a page and the first of the next."""
    return not later.marker and not later.anchor


def join(parts: Sequence[Note]) -> Note:
    """Its boxes and anchor are those of the page where it begins."""
    return replace(parts[0], text=" ".join(part.text for part in parts))
