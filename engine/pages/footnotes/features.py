"""Measures every block of a page that might be its footnotes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from engine.pages.footnotes.appearance import describe_appearance
from engine.pages.footnotes.blocks import Blocks
from engine.pages.footnotes.columns import Column, find_columns
from engine.pages.footnotes.line_measures import measure_lines
from engine.pages.footnotes.spreads import split_spread
from engine.pages.footnotes.text_layer import TEXT_MEASURES, describe_text
from engine.pages.view import PageView

# A column's blocks that are worth scoring: those that stand out most from the lines above,
# and the last line, since a short note gives too little type to measure well.
BLOCKS_KEPT = 8


@dataclass(frozen=True)
class Features:
    """One row a block in each array."""

    names: tuple[str, ...] = ()
    values: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    # x0, y0, x1, y1, in fractions of the page as it was scanned.
    boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))
    # Blocks with the same number are rival tops of one column's notes.
    columns: np.ndarray = field(default_factory=lambda: np.zeros(0, int))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[:, self.names.index(name)]

    def without_text(self) -> "Features":
        """As the same page would be measured from its image alone."""
        is_seen = np.array([name not in TEXT_MEASURES for name in self.names], bool)
        return replace(self, values=self.values * is_seen)


def measure(view: PageView) -> Features:
    parts = list(_measure_columns(view))
    if not parts:
        return Features()
    boxes = np.vstack([part.boxes for part in parts])
    read = describe_text(view.text_lines, boxes)
    seen = np.vstack([part.values for part in parts])
    return Features(
        parts[0].names + TEXT_MEASURES,
        np.hstack([seen, read]).astype(np.float32),
        boxes,
        np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
    )


def _measure_columns(view: PageView) -> Iterator[Features]:
    columns = find_columns(view)
    leaves = split_spread(view, columns[0].gutters) if columns else []
    # What looks like a spread may be a slide, with a note that runs under both halves.
    for column in columns[:1] if leaves else columns:
        yield _measure_column(view, column)
    for leaf in leaves:
        for column in find_columns(leaf.view):
            part = _measure_column(leaf.view, column)
            yield replace(part, boxes=view.page.all_on_original(leaf.on_spread(part.boxes)))


def _measure_column(view: PageView, column: Column) -> Features:
    lines = measure_lines(column, view.page.ink)
    blocks = Blocks(lines)
    seen = describe_appearance(column, lines, blocks, page_height=len(view.page.ink))
    seen["contrast"] = _contrast(seen)
    kept = np.union1d(np.argsort(-seen["contrast"])[:BLOCKS_KEPT], [len(blocks.first) - 1])
    boxes = view.page.all_on_original(blocks.rectangles(lines)[kept])
    return Features(tuple(seen), np.array(list(seen.values())).T[kept], boxes)


def _contrast(seen: dict[str, np.ndarray]) -> np.ndarray:
    """Smaller type, space, a rule and depth, in a fixed sum."""
    smaller = -(seen["type_size"] + seen["type_step"]).clip(-0.5) / 2
    apart = 0.2 * seen["space"].clip(-0.3, 0.7) + 0.08 * (seen["rule_length"] > 0)
    return smaller + apart + 0.1 * seen["depth"]
