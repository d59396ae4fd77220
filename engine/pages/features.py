"""The 72 features of the paper's second layout model, and where a page's notes would be."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.geometry import Box
from engine.pages.lines import Layout, find_layout
from engine.pages.preparation import prepare
from engine.pages.splits import FEWEST_BODY_LINES, describe_splits
from engine.pages.typography import measure_type
from engine.reading.paged import Pixels

# Raise this with any change that alters a feature's value, and rebuild the shipped model.
EXTRACTOR_VERSION = 1


@dataclass(frozen=True)
class PageFeatures:
    values: NDArray[np.float32]
    # The lines below the best split, whether or not they turn out to be notes.
    foot: Box


def measure_page(grey: Pixels) -> PageFeatures | None:
    """22 measures at each of three gaps, and 6 of the page. None if it has too little text."""
    page = prepare(grey)
    layout = find_layout(page.ink)
    lines = layout.lines
    if len(lines) <= FEWEST_BODY_LINES:
        return None
    typography = measure_type(layout, page.ink)
    splits = describe_splits(layout, typography)
    by_gap = np.column_stack(list(splits.measures.values()))
    values = np.append(
        by_gap[[splits.best, splits.widest, splits.last]],
        _whole_page(layout, typography.baseline, page_height=len(grey)),
    )
    foot = lines.glyphs[lines.starts[splits.first_line_below[splits.best]] :]
    box = page.on_original(foot.left.min(), foot.top.min(), foot.right.max(), foot.bottom.max())
    return PageFeatures(values.astype(np.float32), box)


def _whole_page(layout: Layout, baselines: np.ndarray, page_height: int) -> list[float]:
    """How far the page is one of running text, rather than a title, a table or an index."""
    lines = layout.lines
    lengths = lines.right - lines.left
    pitches = np.log(np.diff(baselines).clip(1))
    return [
        np.log(len(lines)),
        baselines[-1] / page_height,
        np.mean(lengths > 0.9 * layout.width),
        np.mean(lines.covered / lengths),
        np.mean(np.abs(pitches - np.median(pitches)) < 0.1),
        np.log1p(len(layout.rules)),
    ]
