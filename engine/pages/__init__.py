"""Finds footnotes on printed pages, from the image alone. docs/footnotes.md gives the method."""
