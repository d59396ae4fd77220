"""Reads raised markers from a scan's pixels, since OCR garbles or drops most of them."""

import math
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.geometry import Box
from engine.reading.marks import Marks, connected_marks
from engine.reading.paged import Pixels

MARKERS = "0123456789*†‡§¶"
# What else stands above the line. The small letters are those of ordinals and abbreviations.
OTHERS = "‘’“”'\"°®™()+-,?!thnrdsem"
# Those that come with PyMuPDF: Times, Helvetica and Courier.
FONTS = ("tiro", "tibo", "tiit", "helv", "hebo", "cour", "cobo")
# The sizes at which each is drawn, in pixels, and the side of the square on which it is compared.
DRAWN_PX, SIDE = (20, 48), 14
# In the height of small letters: how far above the line a marker stands, how tall it is, and the
# widest space between its figures.
LEAST_LIFT, MOST_LIFT = 0.2, 1.25
SHORTEST, TALLEST, WIDEST_SPACE = 0.55, 1.7, 0.5
# So many of the nearest letters show where the line runs, since a scan may be skewed.
NEIGHBOURS = 11
# A lower row is enlarged, but only so far.
ROW_PX, MOST_ZOOM = 40, 2.0
# A glyph is not read if it has fewer rows of pixels, or correlates less with every pattern.
LEAST_PX, LEAST_LIKENESS = 8, 0.7
# One is clear if it correlates so well, and by so much better than with another character.
CLEAR_LIKENESS, CLEAR_LEAD = 0.88, 0.06
# What it costs to be wider or narrower than a pattern, by a factor of e.
SHAPE_COST = 0.2


class Glyphs(NamedTuple):
    marker: str
    box: Box
    # That of the least clear of them, up to 1.
    likeness: float


def raised_markers(grey: Pixels, row: Box) -> list[Glyphs]:
    """Those in or beside a row of the upright page, from the left."""
    height, width = grey.shape
    # What OCR dropped may lie outside its row.
    margin = row.height * height
    left, top = max(int(row.x0 * width - 2 * margin), 0), max(int(row.y0 * height - margin / 2), 0)
    strip = grey[top : int(row.y1 * height) + 2, left : int(row.x1 * width + 2 * margin)]
    if min(strip.shape) < LEAST_PX:
        return []
    # Small figures keep more of their shape if their greys are spread before they are cut.
    zoom = min(max(ROW_PX / max(margin, 1), 1), MOST_ZOOM)
    large = cv2.resize(np.ascontiguousarray(strip), None, None, zoom, zoom, cv2.INTER_CUBIC)
    _, ink = cv2.threshold(large, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    marks, found = connected_marks(np.asarray(ink, np.uint8)), []
    for run in _raised_runs(marks):
        sides = zip(run.left, run.top, run.right, run.bottom, strict=True)
        shapes = (_spanning(ink[y0:y1, x0:x1]) for x0, y0, x1, y1 in sides)
        characters, likenesses = zip(*map(_read, shapes), strict=True)
        marker = "".join(characters).strip("(),")
        if marker.isdigit() or (len(set(marker)) == 1 and marker[0] in MARKERS):
            corners = [run.left.min(), run.top.min()], [run.right.max(), run.bottom.max()]
            edges = (np.divide(corners, zoom) + np.array([left, top])) / (width, height)
            found.append(Glyphs(marker, Box(*edges.ravel().tolist()), min(likenesses)))
    return [one for one in found if one.likeness >= LEAST_LIKENESS and one.marker[0] != "0"]


def _spanning(ink: NDArray) -> NDArray[np.bool_]:
    """The blot whose box this is, without what its neighbours reach into it."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    return labels == 1 + (stats[1:, cv2.CC_STAT_WIDTH] * stats[1:, cv2.CC_STAT_HEIGHT]).argmax()


def doubt_of(likeness: float) -> float:
    """Roughly by how much it lowers the log odds that a marker was read rightly."""
    return 15 * max(CLEAR_LIKENESS - likeness, 0)


def _raised_runs(marks: Marks) -> Iterator[Marks]:
    """Blots that stand above the line, side by side."""
    x, y, width, height = marks.left, marks.top, marks.width, marks.height
    # What touches the top is the line above.
    whole = np.flatnonzero((y > 0) & (height >= LEAST_PX / 2))
    letters = whole[height[whole] > 0.6 * _quantile(height[whole])] if len(whole) else whole
    letters = letters[np.argsort(x[letters])]
    if len(letters) < 3:
        return
    size = _quantile(height[letters], 0.3)
    feet, count = marks.bottom[letters], min(NEIGHBOURS, len(letters))
    firsts = (np.arange(len(letters)) - NEIGHBOURS // 2).clip(0, len(letters) - count)
    lift = _quantile(feet[firsts[:, None] + np.arange(count)]) - feet
    is_raised = (lift > LEAST_LIFT * size) & (lift < MOST_LIFT * size)
    is_raised &= (height[letters] >= max(SHORTEST * size, LEAST_PX)) & (
        height[letters] < TALLEST * size
    )
    run: list[int] = []
    for at in letters[is_raised].tolist():
        if run and x[at] - x[run[-1]] - width[run[-1]] > WIDEST_SPACE * size:
            yield marks[np.array(run)]
            run = []
        run.append(at)
    if run:
        yield marks[np.array(run)]


def _quantile(values: NDArray, share: float = 0.5) -> NDArray:
    """Along the last axis. On so few values `np.quantile` takes ten times as long."""
    ordered, place = np.sort(values), share * (values.shape[-1] - 1)
    low, high = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
    return low + (high - low) * (place % 1)


def _read(shape: NDArray[np.bool_]) -> tuple[str, float]:
    """A wide blot may be two figures that touch."""
    height, width = shape.shape
    readings = [_likest(shape)]
    if width > 0.85 * height:
        cut = width // 3 + int(shape.sum(0)[width // 3 : -(width // 3)].argmin())
        (a, one), (b, other) = _likest(shape[:, :cut]), _likest(shape[:, cut:])
        readings.append((a + b, min(one, other)))
    return max(readings, key=lambda reading: reading[1])


def _likest(shape: NDArray[np.bool_]) -> tuple[str, float]:
    characters, patterns, aspects = _patterns()
    pattern, aspect = _pattern(shape)
    likeness = patterns @ pattern - SHAPE_COST * np.abs(aspects - aspect)
    best = characters[likeness.argmax()]
    lead = likeness.max() - likeness[characters != best].max()
    return str(best), float(likeness.max() - max(CLEAR_LEAD - lead, 0))


def _pattern(shape: NDArray[np.bool_]) -> tuple[NDArray[np.float32], float]:
    """Its ink on a square, such that a product is a correlation, and the log of its proportions."""
    ink = shape.astype(np.float32)
    _, _, width, height = place = cv2.boundingRect(shape.astype(np.uint8))
    ink = ink[place[1] : place[1] + height, place[0] : place[0] + width]
    square = np.zeros((SIDE + 2, SIDE + 2), np.float32)
    square[1:-1, 1:-1] = cv2.resize(ink, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    pattern = cv2.GaussianBlur(square, (0, 0), 0.9).ravel()
    pattern -= pattern.mean()
    return pattern / np.linalg.norm(pattern), float(np.log(width / height))


@cache
def _patterns() -> tuple[NDArray[np.str_], NDArray[np.float32], NDArray[np.float64]]:
    import pymupdf
    from PIL import ImageFont

    drawn = []
    for name in FONTS:
        for size in DRAWN_PX:
            font = ImageFont.truetype(BytesIO(pymupdf.Font(name).buffer), size)
            for character in MARKERS + OTHERS:
                mask = font.getmask(character)
                grey = np.array(mask).reshape(mask.size[::-1])
                drawn += [(character, *_pattern(grey > share * grey.max())) for share in (0.2, 0.5)]
    characters, patterns, aspects = zip(*drawn, strict=True)
    return np.array(characters), np.array(patterns), np.array(aspects)
