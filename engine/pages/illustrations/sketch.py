"""A coarse map of a page that tells its type from whatever else is printed on it."""

from dataclasses import dataclass
from functools import cache, cached_property, reduce

import cv2
import numpy as np

from engine.pages.view import PageView
from engine.reading.marks import Marks, column_sums, ranked
from engine.reading.paged import Pixels

Measures = dict[str, float]

CELL_PX = 4
# In cells. A plate has no type to measure, only scraps of its picture.
LEAST_TYPE, USUAL_TYPE, GREATEST_TYPE = 2.0, 2.75, 5.0
# In grey levels: of a hairline against what surrounds it, and of a tint against the paper.
STROKE_CONTRAST, TINT_CONTRAST = 36, 14
# In glyph heights.
WORD_SPACE, PROSE_LINE, STRAIGHT_LINE = 2.0, 16, 5


@dataclass(frozen=True)
class Sketch:
    """Of the levelled page. Masks hold 1 in the cells that have such a thing."""

    grey: Pixels
    ink: Pixels
    glyphs: Pixels
    # Glyphs with the spaces between them, and those of such rows that are long.
    words: Pixels
    prose: Pixels
    # Lines and ink that belong to no glyph; of these, the long straight ones and the rest.
    strokes: Pixels
    level: Pixels
    upright: Pixels
    curves: Pixels
    # Areas that are darker than the paper throughout.
    tints: Pixels
    # Strokes and tints, less whatever the edge of the leaf joins to the image's border.
    drawn: Pixels
    paper: int
    # The height of a usual glyph, in cells.
    type_size: float

    @cached_property
    def text_span(self) -> tuple[int, int]:
        """The left and right edges of the page's type, or else of the page."""
        by_column = column_sums(self.words)
        filled = np.flatnonzero(by_column >= by_column.max() / 4)
        return filled[0], filled[-1] + 1

    def span(self, glyph_heights: float) -> int:
        return _odd(glyph_heights * self.type_size)


def sketch_of(view: PageView, grey: Pixels) -> Sketch:
    ink = _inked(view.page.ink)
    mean = view.page.levelled_alike(_shrunk(grey))
    darkest = view.page.levelled_alike(_darkest(grey))
    size = ranked(view.glyphs.height) / CELL_PX if view.glyphs else USUAL_TYPE
    size = min(max(size, LEAST_TYPE), GREATEST_TYPE)

    glyphs = _covered(view.glyphs, ink.shape)
    words = closed(glyphs, _odd(WORD_SPACE * size), 1)
    prose = opened(words, _odd(PROSE_LINE * size), 1)
    # Binarising loses the pale hairlines of charts.
    hairlines = cv2.subtract(closed(mean, 5, 5), darkest) > STROKE_CONTRAST
    marked = ((ink | hairlines) > grown(glyphs, 3, 3)).view(np.uint8)
    # Specks and the dots of leaders have few neighbours.
    strokes = marked & (cv2.boxFilter(marked, -1, (5, 5), normalize=False) >= 5)
    thin = (strokes > opened(strokes, 5, 5)).view(np.uint8)
    level = opened(thin, _odd(STRAIGHT_LINE * size), 1)
    upright = opened(thin, 1, _odd(STRAIGHT_LINE * size))
    curves = (strokes > grown(level | upright, 3, 3)).view(np.uint8)
    paper = int(ranked(mean[::4, ::4].astype(np.int32).ravel(), 0.9))
    # Scanned paper is uneven, and the duller the more so.
    is_tinted = grown(mean, 3, 3) < paper - TINT_CONTRAST - (255 - paper) // 3
    tints = grown(opened((is_tinted & (prose == 0)).view(np.uint8), 3, 3), 3, 3)
    drawn = _without_edges(strokes | tints)
    return Sketch(
        mean, ink, glyphs, words, prose, strokes, level, upright, curves, tints, drawn, paper, size
    )


def share(mask: np.ndarray) -> float:
    return cv2.countNonZero(mask) / mask.size if mask.size else 0.0


def grown(image: Pixels, across: int, down: int) -> Pixels:
    return _filtered(image, cv2.MORPH_DILATE, across, down)


def opened(image: Pixels, across: int, down: int) -> Pixels:
    cores = _filtered(image, cv2.MORPH_ERODE, across, down)
    return grown(cores, across, down) if cv2.countNonZero(cores) else cores


def closed(image: Pixels, across: int, down: int) -> Pixels:
    return _filtered(image, cv2.MORPH_CLOSE, across, down)


def _filtered(image: Pixels, operation: int, across: int, down: int) -> Pixels:
    return np.asarray(cv2.morphologyEx(image, operation, _window(across, down)), np.uint8)


@cache
def _window(across: int, down: int) -> Pixels:
    return np.ones((down, across), np.uint8)


def _without_edges(mask: Pixels) -> Pixels:
    framed = cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=1)
    cv2.floodFill(framed, None, (0, 0), 0, flags=8)
    return np.asarray(framed[1:-1, 1:-1], np.uint8)


def _odd(length: float) -> int:
    """An even window would shift what it filters."""
    return int(length) | 1


def _whole_cells(image: Pixels) -> Pixels:
    height, width = (side - side % CELL_PX for side in image.shape)
    return image[:height, :width]


def _shrunk(image: Pixels) -> Pixels:
    small = _whole_cells(image)
    # OpenCV halves an image several times as fast as it quarters one.
    for _ in range(2):
        small = np.asarray(cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return small


def _inked(ink: Pixels) -> Pixels:
    """A cell's four pixels across are read as one number."""
    return (_pooled_down(ink, np.bitwise_or).view(np.uint32) != 0).view(np.uint8)


def _darkest(grey: Pixels) -> Pixels:
    rows = _pooled_down(grey, np.minimum)
    return reduce(np.minimum, map(np.asarray, cv2.split(rows.reshape(len(rows), -1, CELL_PX))))


def _pooled_down(image: Pixels, extreme: np.ufunc) -> Pixels:
    whole = _whole_cells(image)
    return extreme.reduce(whole.reshape(-1, CELL_PX, whole.shape[1]), axis=1)


def _covered(marks: Marks, shape: tuple[int, ...]) -> Pixels:
    """The cells that these boxes touch: their corners, summed along both axes."""
    height, width = shape[0] + 2, shape[1] + 2
    left, right = marks.left // CELL_PX, (marks.right - 1) // CELL_PX + 1
    top, bottom = marks.top // CELL_PX * width, ((marks.bottom - 1) // CELL_PX + 1) * width
    corners = np.concatenate([top + left, bottom + right, top + right, bottom + left])
    steps = np.zeros(height * width, np.float32)
    np.add.at(steps, corners, np.repeat(np.array([1, -1], np.float32), 2 * len(marks)))
    sums = cv2.integral(steps.reshape(height, width), sdepth=cv2.CV_32F)
    return (sums[1:-2, 1:-2] > 0).view(np.uint8)
