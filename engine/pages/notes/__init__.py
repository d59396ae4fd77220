"""Reads footnotes as separate notes. docs/methods/notes.md describes the steps."""

from engine.pages.notes.joining import continues, join
from engine.pages.notes.reading import read_notes
from engine.pages.notes.sightings import needs_pixels

__all__ = ["continues", "join", "needs_pixels", "read_notes"]
