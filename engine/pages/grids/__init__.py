"""Reads tables as cells.

It learns nothing, and the picture gives only the rules. The steps are `words`, `rules`, `mending`
(never of a box that a person drew), `phrases`, `columns`, `headers`, `wrapping`, `rows`, `filling`
and `joining`. A box that is captioned as a figure and makes a ragged grid is taken for a chart, and
has no cells until a person confirms it.

It misses unruled columns that stand no further apart than words do, unless both hold figures. A
brace makes no span, and ditto marks are kept as read. Text with no places gives no cells. A table
that goes on with further columns, or in the page's next column, is not joined.
"""

from engine.pages.grids.filling import refill
from engine.pages.grids.joining import continues, join
from engine.pages.grids.reading import read_table, read_tables

__all__ = ["continues", "join", "read_table", "read_tables", "refill"]
