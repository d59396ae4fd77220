"""A page as the paper's two layout models see it."""

from dataclasses import dataclass

import numpy as np

from engine.pages.lines import Layout, find_layout
from engine.pages.paper.line_boxes import summarise_boxes
from engine.pages.paper.splits import FEWEST_BODY_LINES, describe_splits
from engine.pages.paper.typography import measure_type
from engine.pages.paper.wording import GAP_MEASURES, PAGE_MEASURES
from engine.reading.paged import Pixels


@dataclass(frozen=True)
class LayoutFeatures:
    # The first model: the DCT of the lines' boxes.
    boxes: np.ndarray
    # The second model (section 2.2): 22 measures at each of three gaps, and 6 of the page.
    rules: np.ndarray


def measure_layout(ink: Pixels) -> LayoutFeatures | None:
    """None if the page has too little text to have notes."""
    layout = find_layout(ink)
    if len(layout.lines) <= FEWEST_BODY_LINES:
        return None
    typography = measure_type(layout, ink)
    splits = describe_splits(layout, typography)
    by_gap = np.column_stack([splits.measures[name] for name in GAP_MEASURES])
    whole = _whole_page(layout, typography.baseline, page_height=len(ink))
    rules = np.append(
        by_gap[[splits.best, splits.widest, splits.last]], [whole[name] for name in PAGE_MEASURES]
    )
    return LayoutFeatures(summarise_boxes(layout.lines), rules)


def _whole_page(layout: Layout, baselines: np.ndarray, page_height: int) -> dict[str, float]:
    """How far the page is one of running text, rather than a title, a table or an index."""
    lines = layout.lines
    lengths = lines.right - lines.left
    pitches = np.log(np.diff(baselines).clip(1))
    return {
        "lines": np.log(len(lines)),
        "text_end": baselines[-1] / page_height,
        "full_lines": np.mean(lengths > 0.9 * layout.width),
        "fill": np.mean(lines.covered / lengths),
        "even_lines": np.mean(np.abs(pitches - np.median(pitches)) < 0.1),
        "rules": np.log1p(len(layout.rules)),
    }
