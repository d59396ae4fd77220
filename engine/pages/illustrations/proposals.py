"""The regions of a page that might be illustrations."""

from collections.abc import Iterator

import cv2
import numpy as np

from engine.pages.illustrations.sketch import Sketch, closed, grown, share
from engine.pages.tables.boxes import Region, areas, overlaps
from engine.reading.paged import Pixels

MOST_REGIONS = 16
# As shares of the page. What is smaller is an initial, a symbol or a blot, and what is thinner
# and runs off the page is the leaf's edge or a banner.
LEAST_AREA, THINNEST_AT_EDGE, EDGE = 0.005, 0.13, 0.012
# As shares of a region.
MOST_PROSE, LEAST_DRAWN_TO_TYPE = 0.2, 0.13
# In glyph heights.
LEAST_SIDE, LEAST_STROKES = 4.5, 15
NEAR, APART, FAR = 1.2, 3.0, 10.0
SAME_REGION = 0.85


def propose(sketch: Sketch) -> np.ndarray:
    """In cells, a row each, the largest first."""
    found = [box for box in dict.fromkeys(_regions(sketch)) if _is_plausible(sketch, *box)]
    boxes = np.array(found, int).reshape(-1, 4)
    if len(boxes) < 2:
        return boxes
    # A plate or a sheet of drawings is all of them together.
    whole = *boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)
    boxes = np.vstack([boxes, whole]) if _is_plausible(sketch, *whole) else boxes
    boxes = boxes[np.argsort(-areas(boxes), kind="stable")[: 4 * MOST_REGIONS]]
    is_repeat = np.tril(overlaps(boxes, boxes) > SAME_REGION, -1).any(axis=1)
    return boxes[~is_repeat][:MOST_REGIONS]


def _regions(sketch: Sketch) -> Iterator[Region]:
    near, apart, far = map(sketch.span, (NEAR, APART, FAR))
    # Curves leave out the frames and rules that join all that touches them.
    yield from _islands(sketch, closed(sketch.curves, near, near))
    yield from _islands(sketch, sketch.tints)
    if cv2.countNonZero(sketch.drawn) <= LEAST_STROKES * sketch.type_size:
        return
    drawn = closed(sketch.drawn, near, near)
    yield from _islands(sketch, drawn)
    # A figure's parts, with its labels and without, as far as the prose around it.
    prose = grown(sketch.prose, 1, 3)
    labelled = closed(drawn | (sketch.words > prose), apart, apart) > prose
    for box in _islands(sketch, labelled.view(np.uint8)):
        yield box
        yield _tightened(sketch.drawn, box)
    for box in _islands(sketch, (closed(drawn, far, far) > prose).view(np.uint8) | drawn):
        yield _tightened(sketch.drawn, box)


def _tightened(mask: Pixels, box: Region) -> Region:
    left, top, width, height = cv2.boundingRect(mask[box[1] : box[3], box[0] : box[2]])
    return box[0] + left, box[1] + top, box[0] + left + width, box[1] + top + height


def _islands(sketch: Sketch, mask: Pixels) -> Iterator[Region]:
    if not cv2.countNonZero(mask):
        return
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    least_side = LEAST_SIDE * sketch.type_size
    for index, (left, top, width, height) in enumerate(map(cv2.boundingRect, outlines)):
        # The others are the outlines of holes.
        if height >= least_side and _is_large(sketch, width, height) and nesting[0, index, 3] < 0:
            yield left, top, left + width, top + height


def _is_large(sketch: Sketch, width: int, height: int) -> bool:
    least_side, least_area = LEAST_SIDE * sketch.type_size, LEAST_AREA * sketch.ink.size
    return width * height >= least_area and min(width, height) >= least_side


def _is_plausible(sketch: Sketch, left: int, top: int, right: int, bottom: int) -> bool:
    """Spares most pages of print any measuring."""
    if not _is_large(sketch, right - left, bottom - top):
        return False
    height, width = sketch.grey.shape
    margin = min(left / width, top / height, 1 - right / width, 1 - bottom / height)
    if margin < EDGE and min((right - left) / width, (bottom - top) / height) < THINNEST_AT_EDGE:
        return False
    prose, glyphs, strokes, tints = (
        share(mask[top:bottom, left:right])
        for mask in (sketch.prose, sketch.glyphs, sketch.strokes, sketch.tints)
    )
    return prose <= MOST_PROSE and strokes + tints > LEAST_DRAWN_TO_TYPE * glyphs
