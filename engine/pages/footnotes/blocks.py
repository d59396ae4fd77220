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


class Blocks:
    """One value a block in each array. In averages, long lines count for more."""

    def __init__(self, lines: LineMeasures) -> None:
        self.first = np.arange(FEWEST_LINES - 1, len(lines))
        self.last = _last_lines(lines, self.first)
        self._weights = lines.glyph_count.astype(float)
        self._lines_down = np.arange(len(lines)) - self.first[:, None]
        self.before = self._lines_down < 0
        self.after = np.arange(len(lines)) > self.last[:, None]
        self.within = ~self.before & ~self.after

    def near(self, start: int, end: int) -> np.ndarray:
        """The lines from `start` to `end`, counted from each block's first."""
        return (self._lines_down >= start) & (self._lines_down < end) & ~self.after

    def mean(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        weights = chosen * self._weights
        return (weights * values).sum(axis=1) / np.maximum(weights.sum(axis=1), 1)

    def median(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        order = values.argsort()
        weights = (chosen * self._weights)[:, order].cumsum(axis=1)
        return values[order][(weights >= weights[:, -1:] / 2).argmax(axis=1)]

    def most(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Of values that are not negative."""
        return (values * chosen).max(axis=1)

    def rectangles(self, lines: LineMeasures) -> np.ndarray:
        """Left, top, right and bottom."""
        left = np.where(self.within, lines.left, np.inf).min(axis=1)
        right = self.most(lines.right, self.within)
        return np.column_stack([left, lines.top[self.first], right, lines.bottom[self.last]])


def _last_lines(lines: LineMeasures, first: np.ndarray) -> np.ndarray:
    pitch = np.diff(lines.baseline, append=np.inf)
    glyph_px = np.exp(lines.sizes["short_glyph_height"])
    pitch /= np.maximum(glyph_px, 0.8 * ranked(glyph_px))
    may_be_footer = np.arange(len(lines))[::-1] <= MOST_FOOTER_LINES
    ends = np.flatnonzero(pitch > np.where(may_be_footer, FOOTER_PITCH, WIDEST_PITCH))
    is_text = (lines.indent < DEEPEST_INDENT) & (lines.length * lines.fill > SHORTEST_LAST_LINE)
    last_text = np.maximum.accumulate(np.arange(len(lines)) * is_text)
    return np.maximum(last_text[ends[np.searchsorted(ends, first)]], first)
