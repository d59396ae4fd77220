"""Describes each gap between two lines as if the footnotes began there."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np

from engine.pages.lines import Layout, Lines
from engine.pages.paper.typography import Typography

# A page needs this many lines of text above its notes.
FEWEST_BODY_LINES = 2

Measures = dict[str, np.ndarray]


@dataclass(frozen=True)
class Splits:
    """One value a gap in each array. Ratios are logarithms, so 0 means "the same"."""

    first_line_below: np.ndarray
    measures: Measures

    @property
    def best(self) -> int:
        """The gap that agrees best with the paper's three hypotheses, by a fixed rule."""
        measure = self.measures
        smaller = -(measure["type_size"] + measure["type_step"]).clip(-0.5) / 2
        apart = 0.1 * measure["space"].clip(-0.3, 0.7) + 0.06 * measure["rule"]
        return int((smaller + apart + 0.03 * measure["depth"]).argmax())

    @property
    def widest(self) -> int:
        """The widest gap, with the lower ones preferred to those under a heading."""
        return int((self.measures["space"].clip(max=1) + self.measures["depth"]).argmax())

    @property
    def last(self) -> int:
        return len(self.first_line_below) - 1


def describe_splits(layout: Layout, typography: Typography) -> Splits:
    """The layout must have more than FEWEST_BODY_LINES lines."""
    sides = _Sides(layout.lines)
    return Splits(
        sides.first,
        _smaller_type(sides, typography)
        | _space_above(sides, layout, typography.baseline)
        | _place(sides, layout),
    )


class _Sides:
    """Averages on either side of every gap at once, in which long lines count for more."""

    def __init__(self, lines: Lines) -> None:
        self.count = len(lines)
        self.first = np.arange(FEWEST_BODY_LINES, self.count)
        self._weights = lines.glyph_counts
        self._lines_down = np.arange(self.count) - self.first[:, None]

    def above(self, values: np.ndarray, lines: float = np.inf) -> np.ndarray:
        return self._mean(values, (self._lines_down < 0) & (self._lines_down >= -lines))

    def below(self, values: np.ndarray, lines: float = np.inf) -> np.ndarray:
        return self._mean(values, (self._lines_down >= 0) & (self._lines_down < lines))

    def _mean(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return chosen @ (values * self._weights) / (chosen @ self._weights)


def _smaller_type(sides: _Sides, typography: Typography) -> Measures:
    sizes = {
        "x_height": np.log(typography.x_height),
        "short_glyph_height": np.log(typography.short_glyph_height),
        "tall_glyph_height": np.log(typography.tall_glyph_height),
        "stem_spacing": np.log(typography.stem_spacing),
    }
    size = np.mean(list(sizes.values()), axis=0)
    body_size = sides.above(size)
    compared = sizes | {"type_size": size, "stem_width": np.log(typography.stem_width)}
    return {name: sides.below(logs) - sides.above(logs) for name, logs in compared.items()} | {
        "type_step": sides.below(size, 2) - sides.above(size, 3),
        "first_line_size": sides.below(size, 1) - body_size,
        "unevenness_above": np.sqrt((sides.above(size**2) - body_size**2).clip(0)),
    }


def _space_above(sides: _Sides, layout: Layout, baselines: np.ndarray) -> Measures:
    first = sides.first
    pitches = np.log(np.diff(baselines).clip(1))
    listed = pitches.tolist()
    above = np.array([median_low(listed[: line - 1]) for line in first])
    below = np.array([median_low(listed[line:]) for line in first[:-1]])
    line_under_rule = np.searchsorted(np.sort(baselines), layout.rules.middle)
    ruled = np.bincount(line_under_rule, layout.rules.width, sides.count)[first] / layout.width
    return {
        "space": pitches[first - 1] - above,
        "pitch": np.append(below - above[:-1], 0),
        "rule": np.sign(ruled),
        "rule_length": ruled.clip(max=1),
    }


def _place(sides: _Sides, layout: Layout) -> Measures:
    lines, first = layout.lines, sides.first
    tops = lines.top
    indents = (lines.left - layout.left) / layout.width
    lengths = (lines.right - lines.left) / layout.width
    # Glyphs fill less of a line in tables and contents than in running text.
    fills = lines.covered / (lines.right - lines.left)
    return {
        "depth": (tops[first] - tops[0]) / (lines.bottom[-1] - tops[0]),
        "lines_below": np.log(sides.count - first),
        "first_indent": np.sqrt(indents[first].clip(0)),
        "indent_below": np.sqrt(sides.below(indents).clip(0)),
        "first_length": lengths[first],
        "length_below": sides.below(lengths),
        "length_above": sides.above(lengths, 3),
        "first_fill": fills[first],
        "fill": sides.below(fills) - sides.above(fills),
    }
