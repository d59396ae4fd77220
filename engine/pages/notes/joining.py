"""Puts together a note that runs over from one page to the next."""

from collections.abc import Sequence
from dataclasses import replace

from engine.pages.contents import Note
from engine.text.hyphens import Spelling


def continues(earlier: Note, later: Note) -> bool:
    """Of the last note of a page and the first of the next."""
    # A publisher's notice may stand at the foot of every page.
    if later.marker or later.text == earlier.text:
        return False
    return earlier.is_open or later.text[:1].islower()


def join(parts: Sequence[Note]) -> Note:
    """Its marker, boxes and anchor are those of the page where it begins."""
    text = Spelling().running_text(part.text for part in parts)
    return replace(parts[0], text=text, is_open=parts[-1].is_open)
