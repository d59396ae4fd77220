"""The measures that a cataloguer takes in at a glance, which cues.toml names."""

import re
from collections.abc import Sequence

import numpy as np

from engine.genre.layout import Page, body_size
from engine.reading.paged import Pixels

TIME = re.compile(r"\W{0,2}[012]?\d ?[:.hu] ?[0-5][05](?![.,]?\d)|[012]?\d ?h\b")
# A label of a map is this short, and the map has at least so many.
LABEL_CHARACTERS, LEAST_LABELS = 25, 15
# As shares of the page's longer side.
STAVE_HEIGHTS = (0.011, 0.04)


def measure_marks(
    pages: Sequence[Page], front: Pixels | None, page_count: int, sheet_mm: float
) -> dict[str, float]:
    marks = {
        "pages": page_count,
        "longer side in mm": sheet_mm,
        "staves": 0 if front is None else _staves(front),
        "body type in thousandths": body_size(pages),
        "share of scattered labels": _scattered(pages[0]),
        "lines with a time": sum(bool(TIME.match(text)) for page in pages for text in page.texts),
    }
    return {name: round(float(value), 3) for name, value in marks.items()}


def _staves(pixels: Pixels) -> int:
    """Bands that are grey from side to side, with no gap between words, and not evenly tinted."""
    width = pixels.shape[1]
    darkness = float(np.percentile(pixels[::4, ::4], 90)) - pixels[:, width // 4 : -width // 5]
    if min(darkness.shape) < 20:
        return 0
    # At this size a stave's lines are two or three pixels apart.
    near = np.maximum.reduce([darkness[:-2], darkness[1:-1], darkness[2:]])
    is_ruled = (near > 12).mean(1) > 0.985
    edges = np.flatnonzero(np.diff(is_ruled, prepend=False, append=False)).reshape(-1, 2)
    low, high = (share * max(pixels.shape) + 2 for share in STAVE_HEIGHTS)
    bands = (darkness[top + 1 : bottom - 1] for top, bottom in edges if low <= bottom - top <= high)
    return sum(np.median(band.min(0)) < 0.6 * np.median(band.max(0)) for band in bands)


def _scattered(page: Page) -> float:
    """The share of lines that are short, and in neither a column nor a row with many others."""
    if len(page.lines) < LEAST_LABELS:
        return 0
    x0, y0, x1, _ = np.array([line.box for line in page.lines]).T
    is_alone = np.array([len(text) <= LABEL_CHARACTERS for text in page.texts])
    for edges in (x0, x1, x0 + x1, y0):
        _, places, counts = np.unique(
            (edges * 1000).round(), return_inverse=True, return_counts=True
        )
        is_alone &= counts[places] < 4
    return float(is_alone.mean())
