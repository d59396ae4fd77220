"""Keeps a note's box to its column, where its lines run level with the text of the next one."""

import numpy as np

from engine.pages.footnotes.columns import Column, find_gutters
from engine.reading.marks import Marks, ranked

# A title and an abstract may hide a page's gutters, so they are sought in this share of its type.
FOOT_SHARE = 0.3
# A column has notes if its glyphs there are under this share of their usual height at the foot.
SMALLER = 0.93


def spans_of_notes(column: Column, rectangles: np.ndarray, width: int) -> np.ndarray:
    """For each block, the left and right edge of the columns that hold its smaller type."""
    lines = column.layout.lines
    spans = np.array([(lines.left.min(), lines.right.max())] * len(rectangles))
    foot = lines.glyphs[lines.glyphs.top >= ranked(lines.glyphs.top, 1 - FOOT_SHARE)]
    gutters = () if column.is_part else find_gutters(foot, width)
    if not gutters:
        return spans
    for span, (_, top, _, bottom) in zip(spans, rectangles, strict=True):
        own = foot[(foot.middle >= top) & (foot.middle <= bottom)]
        above = foot[foot.middle < top]
        if not own or not above or any(_crosses(own, gutter) for gutter in gutters):
            continue
        sides = np.searchsorted(gutters, own.left)
        usual_px = _size(above)
        smaller = [
            side for side in set(sides.tolist()) if _size(own[sides == side]) < SMALLER * usual_px
        ]
        if smaller:
            edges = (span[0], *gutters, span[1])
            span[:] = edges[min(smaller)], edges[max(smaller) + 1]
    return spans


def _crosses(glyphs: Marks, gutter: int) -> bool:
    reach = ranked(glyphs.height) / 3
    return bool(((glyphs.left < gutter + reach) & (glyphs.right > gutter - reach)).any())


def _size(glyphs: Marks) -> float:
    return float(glyphs.height.mean())
