"""Measures every block of a page that might be its footnotes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.geometry import Box
from engine.pages.footnotes.appearance import Measures, describe_appearance
from engine.pages.footnotes.blocks import Blocks
from engine.pages.footnotes.columns import Column, find_columns
from engine.pages.footnotes.context import describe_context
from engine.pages.footnotes.fitting import fit_to_type
from engine.pages.footnotes.line_measures import measure_lines
from engine.pages.footnotes.narrowing import spans_of_notes
from engine.pages.footnotes.spreads import split_spread
from engine.pages.footnotes.text_layer import TEXT_MEASURES, TypeLine, describe_text, read_line
from engine.pages.view import PageView
from engine.reading.paged import Pixels

# A column's blocks that are worth scoring: those that stand out most from the lines above, the
# lowest that have a rule or a marker, and the last line, whose type is too little to measure well.
BLOCKS_KEPT, SIGNED_KEPT = 8, 3

# From rectangles of some ink to fractions of the page.
Placing = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Features:
    """One row a block in each array."""

    names: tuple[str, ...] = ()
    values: np.ndarray = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    # x0, y0, x1, y1, in fractions of the upright page.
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
    type_lines = [read_line(line) for line in view.text_lines]
    parts = [_measure_column(*found, type_lines) for found in _columns(view)]
    if not parts:
        return Features()
    return Features(
        parts[0].names,
        np.vstack([part.values for part in parts]),
        np.vstack([part.boxes for part in parts]),
        np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
    )


def _columns(view: PageView) -> Iterator[tuple[Column, Pixels, Placing]]:
    """Each with the ink that it stands in, and the way from there to the page."""
    columns = find_columns(view)
    leaves = split_spread(view, columns[0].gutters) if columns else []
    # What looks like a spread may be a slide, with a note that runs under both halves.
    for column in columns[:1] if leaves else columns:
        yield column, view.page.ink, view.page.all_on_original
    for leaf in leaves:
        for column in find_columns(leaf.view):
            yield column, leaf.view.page.ink, leaf.on_page


def _measure_column(
    column: Column, ink: Pixels, on_page: Placing, type_lines: Sequence[TypeLine]
) -> Features:
    lines = measure_lines(column, ink)
    blocks = Blocks(lines)
    seen = describe_appearance(column, lines, blocks, page_height=len(ink))
    seen["contrast"] = _contrast(seen)
    context = describe_context(lines, blocks)
    kept = _worth_scoring(seen | context)
    rectangles = blocks.rectangles(lines)[kept]
    # Older models read only the first measures, so new ones go last.
    values = np.column_stack(
        [
            np.array(list(seen.values())).T[kept],
            describe_text(type_lines, on_page(rectangles)),
            np.array(list(context.values())).T[kept],
        ]
    )
    spans = spans_of_notes(column, rectangles, ink.shape[1])
    rectangles[:, ::2] = rectangles[:, ::2].clip(spans[:, :1], spans[:, 1:])
    boxes = on_page(rectangles)
    if type_lines:
        rectangles[:, ::2] = spans
        pairs = zip(boxes.tolist(), on_page(rectangles).tolist(), strict=True)
        boxes = np.array([fit_to_type(type_lines, Box(*box), Box(*wide)) for box, wide in pairs])
    return Features((*seen, *TEXT_MEASURES, *context), values.astype(np.float32), boxes)


def _worth_scoring(measures: Measures) -> np.ndarray:
    is_kept = np.zeros(len(measures["contrast"]), bool)
    is_kept[np.argsort(-measures["contrast"])[:BLOCKS_KEPT]] = True
    for sign in ("short_rule_at_left", "opens_marked"):
        is_kept[np.flatnonzero(measures[sign])[-SIGNED_KEPT:]] = True
    is_kept[-1] = True
    return is_kept


def _contrast(seen: Measures) -> np.ndarray:
    """Smaller type, space, a rule and depth, in a fixed sum."""
    smaller = -(seen["type_size"] + seen["type_step"]).clip(-0.5) / 2
    apart = 0.2 * seen["space"].clip(-0.3, 0.7) + 0.08 * (seen["rule_length"] > 0)
    return smaller + apart + 0.1 * seen["depth"]
