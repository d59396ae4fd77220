"""Reads footnotes as separate notes. docs/methods/notes.md describes the steps."""

from engine.pages.notes.joining import continues, join
from engine.pages.notes.reading import read_notes

__all__ = ["continues", "join", "read_notes"]
