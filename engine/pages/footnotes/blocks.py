"""The block of lines that would be the notes, for each line at which they might begin."""

import numpy as np

from engine.pages.footnotes.columns import FEWEST_LINES
from engine.pages.footnotes.line_measures import LineMeasures
from engine.reading.marks import ranked

# From baseline to baseline, in x-heights. Notes may stand well apart, but less space than that
# is enough to part them from the page's last few lines, which are then a running footer.
WIDEST_PITCH = 8
FOOTER_PITCH = 4.6
MOST_FOOTER_LINES = 3
# A last line that starts further in, or is shorter, is a catchword, a signature or a number.
DEEPEST_INDENT = 0.45
SHORTEST_LAST_LINE = 0.06


class Choice:
    """Some of a column's lines for each block. In averages, long lines count for more."""

    def __init__(self, is_chosen: np.ndarray, glyph_counts: np.ndarray) -> None:
        # A row for each block and a column for each line.
        self.is_chosen = is_chosen
        self._weights = is_chosen * glyph_counts
        totals = is_chosen @ glyph_counts
        self._totals, self.has_any = np.maximum(totals, 1), totals > 0

    def sum(self, values: np.ndarray) -> np.ndarray:
        return self.is_chosen @ values

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self._weights.dot(values) / self._totals

    def share(self, flags: np.ndarray) -> np.ndarray:
        """The mean of flags that have a row for each block."""
        return np.vecdot(self._weights, flags) / self._totals

    def median(self, values: np.ndarray) -> np.ndarray:
        order = values.argsort()
        weights = self._weights.T.take(order, 0).cumsum(0)
        return values[order[(2 * weights >= self._totals).argmax(0)]]

    def most(self, values: np.ndarray) -> np.ndarray:
        """Of values that are not negative."""
        return (values * self.is_chosen).max(axis=1)


class Blocks:
    """One value a block in each array."""

    def __init__(self, lines: LineMeasures) -> None:
        self.first = np.arange(FEWEST_LINES - 1, len(lines))
        self.last = _last_lines(lines, self.first)
        self._glyph_counts = lines.glyph_count.astype(float)
        self._lines_down = np.arange(len(lines)) - self.first[:, None]
        self._is_in_reach = np.arange(len(lines)) <= self.last[:, None]
        self.before, self.after = self.choose(self._lines_down < 0), self.choose(~self._is_in_reach)
        self.within, self.below_first = self.near(0, len(lines)), self.near(1, len(lines))

    def choose(self, is_chosen: np.ndarray) -> Choice:
        return Choice(is_chosen, self._glyph_counts)

    def near(self, start: int, end: int) -> Choice:
        """The lines from `start` to `end`, counted from each block's first."""
        is_near = (self._lines_down >= start) & (self._lines_down < end)
        return self.choose(is_near & self._is_in_reach)

    def rectangles(self, lines: LineMeasures) -> np.ndarray:
        """Left, top, right and bottom."""
        left = np.where(self.within.is_chosen, lines.left, np.inf).min(axis=1)
        right = self.within.most(lines.right)
        return np.array([left, lines.top[self.first], right, lines.bottom[self.last]]).T


def _last_lines(lines: LineMeasures, first: np.ndarray) -> np.ndarray:
    pitch = np.concatenate([lines.pitches, [np.inf]])
    glyph_px = np.exp(lines.sizes["short_glyph_height"])
    pitch /= np.maximum(glyph_px, 0.8 * ranked(glyph_px))
    may_be_footer = np.arange(len(lines))[::-1] <= MOST_FOOTER_LINES
    ends = np.flatnonzero(pitch > np.where(may_be_footer, FOOTER_PITCH, WIDEST_PITCH))
    is_text = (lines.indent < DEEPEST_INDENT) & (lines.length * lines.fill > SHORTEST_LAST_LINE)
    last_text = np.maximum.accumulate(np.arange(len(lines)) * is_text)
    return np.maximum(last_text[ends[np.searchsorted(ends, first)]], first)
