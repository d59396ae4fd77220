"""Reads footnotes as separate notes.

It learns nothing. `rows` and `regions` part the notes from the body, `columns` finds their
paragraphs, `glyphs` and `sightings` read a scan's markers, `openings` chooses where each note
begins, `calls` finds its anchor, and `joining` carries it over a page. A box that a person drew is
never mended. A garbled marker that its series does not bear out is given as `?`.

It misses a call on another page or in another note. A subscript can pass for a call, since a layer
has no baselines, and a raised figure within a note joins the number before it. Notes with no
markers are one note, and text that is set downwards is not read.
"""

from engine.pages.notes.joining import continues, join
from engine.pages.notes.reading import read_notes
from engine.pages.notes.sightings import needs_pixels

__all__ = ["continues", "join", "needs_pixels", "read_notes"]
