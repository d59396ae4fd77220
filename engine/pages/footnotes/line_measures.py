"""Measures each line of a column: its type, its shape, the rule over it and its markers."""

from dataclasses import dataclass

import numpy as np

from engine.pages.footnotes.columns import Column
from engine.pages.paper.typography import measure_type
from engine.reading.marks import Marks, project, ranked, row_sums, run_starts
from engine.reading.paged import Pixels

# In x-heights.
WORD_SPACE = 0.45


@dataclass(frozen=True)
class LineMeasures:
    """One value a line in each array."""

    # In pixels.
    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray
    baseline: np.ndarray
    glyph_count: np.ndarray
    # Logarithms. `size` is the mean of several views of it, which are among the `sizes`.
    size: np.ndarray
    sizes: dict[str, np.ndarray]
    # Shares of the column's width.
    indent: np.ndarray
    length: np.ndarray
    widest_space: np.ndarray
    rule_length: np.ndarray
    rule_indent: np.ndarray
    # How much of the line is under glyphs: less in tables and contents.
    fill: np.ndarray
    crosses_gutter: np.ndarray
    # In x-heights: how far the first mark stands above the baseline, and what follows it.
    opening_lift: np.ndarray
    opening_height: np.ndarray
    opening_space: np.ndarray
    raised_marks: np.ndarray
    opening_width: np.ndarray
    # The logarithm of its length in x-heights.
    first_word: np.ndarray
    # 1 if it opens as a note does: with a raised mark, or with a short word that ends in a bracket.
    opens_marked: np.ndarray
    opens_bracketed: np.ndarray
    # Raised marks that end a word, and have not the shape or the company of a quotation mark.
    calls: np.ndarray
    # Pixels from one glyph to the next.
    advance: np.ndarray
    # Pixels of ink in the fullest row of the white above it, where a rule may be too worn to find.
    ink_above: np.ndarray

    def __len__(self) -> int:
        return len(self.top)

    @property
    def pitches(self) -> np.ndarray:
        """From each baseline to the next."""
        return self.baseline[1:] - self.baseline[:-1]


def measure_lines(column: Column, ink: Pixels) -> LineMeasures:
    layout, lines = column.layout, column.layout.lines
    typography = measure_type(layout, ink)
    sizes = {
        name: np.log(getattr(typography, name))
        for name in ("x_height", "short_glyph_height", "tall_glyph_height", "stem_spacing")
    }
    left, right = lines.left, lines.right
    spaces = _spaces_after(lines.glyphs)
    spaces[lines.starts[1:] - 1] = 0
    x_height = typography.short_glyph_height
    return LineMeasures(
        left=left,
        top=lines.top,
        right=right,
        bottom=lines.bottom,
        baseline=typography.baseline,
        glyph_count=lines.glyph_counts,
        size=np.add.reduce(list(sizes.values())) / len(sizes),
        sizes=sizes | {"stem_width": np.log(typography.stem_width)},
        indent=(left - layout.left) / layout.width,
        length=(right - left) / layout.width,
        widest_space=np.maximum.reduceat(spaces, lines.starts) / layout.width,
        advance=np.maximum(lines.covered / lines.glyph_counts, 1),
        ink_above=_ink_above(column, ink),
        fill=lines.covered / (right - left),
        crosses_gutter=_crosses_gutter(column, ranked(x_height)),
        **_rules_above(column, typography.baseline),
        **_markers(column, typography.baseline, x_height),
    )


def _spaces_after(glyphs: Marks) -> np.ndarray:
    return np.maximum(_of_next(glyphs.left, 0) - glyphs.right, 0)


def _of_next(values: np.ndarray, after_last: float) -> np.ndarray:
    return np.concatenate([values[1:], [after_last]])


def _ink_above(column: Column, ink: Pixels) -> np.ndarray:
    layout, lines = column.layout, column.layout.lines
    rows = row_sums(ink[:, layout.left : layout.right])
    is_white = project(lines.top, lines.bottom, np.ones(len(lines)), len(ink)) == 0
    starts = np.maximum.accumulate(np.concatenate([[0], lines.top]))
    return np.maximum.reduceat(rows * is_white, starts)[:-1]


def _crosses_gutter(column: Column, x_height: float) -> np.ndarray:
    lines = column.layout.lines
    crosses = np.zeros(len(lines.glyphs), bool)
    for gutter in column.gutters:
        reach = x_height / 3
        crosses |= (lines.glyphs.left < gutter + reach) & (lines.glyphs.right > gutter - reach)
    return np.maximum.reduceat(crosses, lines.starts)


def _rules_above(column: Column, baselines: np.ndarray) -> dict[str, np.ndarray]:
    layout, rules = column.layout, column.layout.rules
    baselines = np.maximum.accumulate(baselines)
    under = np.searchsorted(baselines, rules.middle)
    # A rule just below a baseline underlines it.
    is_clear = rules.middle - baselines[under - 1] > 0.5 * ranked(column.glyphs.height)
    rules, under = rules[is_clear], under[is_clear]
    starts = np.full(len(baselines) + 1, float(layout.right))
    np.minimum.at(starts, under, rules.left)
    return {
        "rule_length": np.bincount(under, rules.width, len(starts))[:-1] / layout.width,
        "rule_indent": (starts[:-1] - layout.left) / layout.width,
    }


def _markers(column: Column, baselines: np.ndarray, x_heights: np.ndarray) -> dict[str, np.ndarray]:
    """Superscripts and asterisks stand clear of the baseline, and are larger than quotes."""
    glyphs, count = column.glyphs, len(baselines)
    line = np.maximum.accumulate(baselines)[:-1].searchsorted(glyphs.middle)
    x_height = x_heights[line]
    lift = (baselines[line] - glyphs.bottom) / x_height
    is_near = glyphs.left > (column.layout.lines.left - 6 * x_heights)[line]
    (chosen,) = ((lift < 1.3) & (lift > -1) & is_near).nonzero()
    chosen = chosen[glyphs[chosen].order_within(line[chosen])]
    glyphs, line, lift, x_height = glyphs[chosen], line[chosen], lift[chosen], x_height[chosen]
    height = glyphs.height / x_height
    opens = run_starts(line)
    is_raised = (lift > 0.35) & (height > 0.72) & (glyphs.width > 0.3 * glyphs.height)
    space = _spaces_after(glyphs) / x_height
    width = glyphs.width / x_height
    ends_word = (space > WORD_SPACE) | _of_next(opens, True)
    words_before = np.cumsum(ends_word) - ends_word
    in_first_word = words_before == np.maximum.accumulate(words_before * opens)
    first_word = np.bincount(line, width * in_first_word, count)
    is_high = (lift > 0.3) & (height > 0.5) & (height < 1.5)
    is_tick = is_high & (width < 0.55)
    around = np.concatenate([is_tick[-1:], is_tick, is_tick[:1]])
    is_twin = is_tick & (around[:-2] | around[2:])
    is_mark = is_high & ~is_twin & ((height > 0.8) | (width > 0.6))
    # A marker may have two glyphs.
    space = np.maximum(space, _of_next(space, 0))
    (first,) = opens.nonzero()

    def of_first(values: np.ndarray) -> np.ndarray:
        return np.bincount(line[first], values[first], count)

    def of_others(flags: np.ndarray) -> np.ndarray:
        return np.bincount(line[flags > opens], minlength=count)

    is_bracket = (height > 1.45) & (lift < -0.12) & (width < 0.42 * height)
    is_closed = of_others(is_bracket & in_first_word & ends_word) > 0
    return {
        "opening_lift": of_first(lift),
        "opening_height": of_first(height),
        "opening_space": of_first(space),
        "raised_marks": of_others(is_raised),
        "opening_width": of_first(width),
        "first_word": np.log(np.maximum(first_word, 0.3)),
        "opens_marked": of_first(is_mark),
        "opens_bracketed": is_closed & (first_word < 4),
        "calls": of_others(is_mark & ends_word),
    }
