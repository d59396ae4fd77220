"""Measures how a document's first page looks, whether or not it has any text."""

import numpy as np
from numpy.typing import NDArray

from engine.reading.paged import Pixels
from engine.text.ink import ink_of

# Section 2 of the paper: a cell is set when more than one pixel is darker than 245.
GRID_SIDE = 66
DARKER_THAN = 245
RENDER_PX = 6 * GRID_SIDE
BANDS = ("top", "upper part", "middle", "lower part", "foot")


def image_grid(pixels: Pixels) -> NDArray[np.bool_]:
    dark_counts = (pixels < DARKER_THAN).astype(np.int32)
    for axis, length in enumerate(pixels.shape):
        starts = np.arange(GRID_SIDE) * length // GRID_SIDE
        dark_counts = np.add.reduceat(dark_counts, starts, axis)
    return dark_counts > 1


def measure_appearance(pixels: Pixels, page_count: int) -> dict[str, float]:
    """The names are shown to readers, before "above average" or "below average"."""
    ink = ink_of(pixels)
    rows, columns = ink.mean(1), ink.mean(0)
    height, width = ink.shape
    inked_rows = rows > 0.01
    measures = {
        "length in pages": page_count,
        "width of the first page for its height": width / height,
        "darkness of the first page": 1 - pixels.mean() / 255,
        "contrast of the first page": pixels.std() / 255,
        "share of shading and pictures": (pixels < DARKER_THAN).mean() - ink.mean() / 2,
        "share of solid black": (pixels < 64).mean(),
        "share of the page's height in use": inked_rows.mean(),
        "share of the page's width in use": (columns > 0.01).mean(),
        "number of bands of ink": np.count_nonzero(np.diff(inked_rows)) / 2,
        "number of rules across the page": np.count_nonzero(np.diff(rows > 0.65)) / 2,
        "number of rules down the page": np.count_nonzero(np.diff(columns > 0.5)) / 2,
        "amount of fine detail": np.count_nonzero(np.diff(ink)) / max(ink.sum(), 1),
        "ink down the centre line": columns[width * 9 // 20 : width * 11 // 20 + 1].min()
        / (columns.mean() + 1e-6),
        "share of ink on the left": columns[: width // 2].sum() / (columns.sum() + 1e-6),
    }
    for band, part in zip(BANDS, np.array_split(rows, len(BANDS)), strict=True):
        measures[f"ink at the {band} of the first page"] = part.sum() / max(len(part), 1)
    return {name: round(float(value), 4) for name, value in measures.items()}
