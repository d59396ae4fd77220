"""The regions of a page that might be illustrations."""

import cv2
import numpy as np

from engine.pages.illustrations.sketch import Sketch, closed, grown
from engine.pages.tables.boxes import areas, overlaps
from engine.reading.paged import Pixels

MOST_REGIONS = 16
# In glyph heights.
LEAST_SIDE, LEAST_AREA = 2.5, 24
NEAR, APART = 1.2, 3.0
SAME_REGION = 0.85


def propose(sketch: Sketch) -> np.ndarray:
    """In cells, a row each, the largest first."""
    near, apart = sketch.span(NEAR), sketch.span(APART)
    drawn = sketch.strokes | sketch.tints
    # A frame, a rule or the edge of the leaf joins all that touches it, so some leave those out.
    inner = _without_edges(drawn)
    found = [
        _islands(closed(drawn, near, near), sketch),
        _islands(closed(sketch.curves, near, near), sketch),
        _islands(sketch.tints, sketch),
    ]
    seeds = np.vstack(found)
    if len(seeds) or inner.any():
        # A figure's parts and its labels, as far as the prose around it.
        labelled = closed(inner | (sketch.words > grown(sketch.prose, 3, 3)), apart, apart)
        groups = _islands((labelled > grown(sketch.prose, 1, 3)).view(np.uint8), sketch)
        found.append(groups[[inner[y0:y1, x0:x1].sum() > 3 * apart for x0, y0, x1, y1 in groups]])
    boxes = np.vstack(found)
    boxes = boxes[np.argsort(-areas(boxes), kind="stable")[: 4 * MOST_REGIONS]]
    is_repeat = np.tril(overlaps(boxes, boxes) > SAME_REGION, -1).any(axis=1)
    return boxes[~is_repeat][:MOST_REGIONS]


def _without_edges(mask: Pixels) -> Pixels:
    """Less whatever is joined to the image's border."""
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1)
    cv2.floodFill(framed, None, (0, 0), 0, flags=8)
    return np.asarray(framed[1:-1, 1:-1], np.uint8)


def _islands(mask: Pixels, sketch: Sketch) -> np.ndarray:
    outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [one for index, one in enumerate(outlines) if nesting[0, index, 3] < 0 and len(one) > 3]
    boxes = np.array([cv2.boundingRect(one) for one in outer], int).reshape(-1, 4)
    sides = boxes[:, 2:] / sketch.type_size
    boxes[:, 2:] += boxes[:, :2]
    return boxes[(sides.min(axis=1) >= LEAST_SIDE) & (sides.prod(axis=1) >= LEAST_AREA)]
