"""Finds a table's rules, and the edges of its shading, in the picture of its page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.pages.grids.words import Frame, Word
from engine.reading.paged import Pixels

# In grey levels: the step in tone at a rule. Paper has grain and stains, and a typeset page none.
TYPESET_STEP, SCANNED_STEP = 7, 40
# In ems: longer than a dash, and taller than a letter.
SHORTEST_LEVEL, SHORTEST_UPRIGHT = 2.0, 1.05
# In ems: a rule that is worn, or crossed by another, breaks off for so long.
LONGEST_BREAK = 0.6


def _none() -> np.ndarray:
    return np.zeros((0, 3))


@dataclass(frozen=True)
class Rules:
    """Each has a row: where it lies, and where it starts and ends, in the units of a `Frame`."""

    level: np.ndarray = field(default_factory=_none)
    upright: np.ndarray = field(default_factory=_none)

    def level_between(self, y0: float, y1: float, x0: float, x1: float) -> float | None:
        """The first that runs along most of this stretch."""
        at, start, end = self.level[slice(*np.searchsorted(self.level[:, 0], (y0, y1)))].T
        if not len(at):
            return None
        shared = (np.minimum(end, x1) - np.maximum(start, x0)).clip(0)
        return float(at[shared.argmax()]) if shared.max() > 0.7 * (x1 - x0) else None

    def upright_between(self, x0: float, x1: float, y: float) -> bool:
        _, start, end = self.upright[slice(*np.searchsorted(self.upright[:, 0], (x0, x1)))].T
        return bool(len(start) and ((start < y) & (y < end)).any())

    def mirrored(self) -> "Rules":
        return Rules(self.level[:, [0, 2, 1]] * (1, -1, -1), self.upright[::-1] * (-1, 1, 1))


def find_rules(
    grey: Pixels, frame: Frame, words: Sequence[Word], em: float, *, is_typeset: bool
) -> Rules:
    """Over the whole page. `words` are placed in the frame, and their strokes are no rules."""
    import cv2  # Late, since the site imports this package and has no use for it.

    page = np.ascontiguousarray(np.rot90(grey, -frame.turn // 90))
    height_px, width_px = page.shape
    scale = np.array([width_px / frame.aspect, height_px])
    if frame.slope:
        (x, y), degrees = frame.middle * scale, float(np.degrees(np.arctan(frame.slope)))
        turn = cv2.getRotationMatrix2D((x, y), degrees, 1)
        page = cv2.warpAffine(page, turn, (width_px, height_px), borderMode=cv2.BORDER_REPLICATE)
    is_clear = np.ones(page.shape, np.uint8)
    for word in words:
        # Rules may run through the space over and under a PDF's letters, which its boxes include.
        dx, dy = 0.08 * em, (0.2 if is_typeset else 0.05) * (word.y1 - word.y0)
        x0, x1 = (max(round(x * scale[0]), 0) for x in (word.x0 + dx, word.x1 - dx))
        y0, y1 = (max(round(y * scale[1]), 0) for y in (word.y0 + dy, word.y1 - dy))
        is_clear[y0:y1, x0:x1] = 0

    def along_rows(tones: np.ndarray, clear: np.ndarray, shortest: float) -> np.ndarray:
        def run(ems: float) -> np.ndarray:
            return np.ones((1, max(round(ems * em * height_px), 3) | 1), np.uint8)

        if min(tones.shape) < 3:
            return _none()
        step = TYPESET_STEP if is_typeset else SCANNED_STEP
        edges = (cv2.absdiff(tones[2:], tones[:-2]) >= step) & clear[1:-1]
        if not is_typeset:
            edges = cv2.dilate(edges, np.ones((2, 1), np.uint8)) & clear[1:-1]
        edges = cv2.morphologyEx(edges, cv2.MORPH_OPEN, run(shortest))
        # This also joins the two sides of a rule.
        edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, run(LONGEST_BREAK).repeat(3, axis=0))
        outlines, _ = cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        start, top, length, thickness = np.reshape(list(map(cv2.boundingRect, outlines)), (-1, 4)).T
        found = np.column_stack([top + 1 + thickness / 2, start, start + length])
        return found[found[:, 0].argsort()]

    level = along_rows(page, is_clear, SHORTEST_LEVEL) / scale[[1, 0, 0]]
    upright = along_rows(cv2.transpose(page), cv2.transpose(is_clear), SHORTEST_UPRIGHT)
    return Rules(_without_underlines(level, words, em), upright / scale[[0, 1, 1]])


def _without_underlines(level: np.ndarray, words: Sequence[Word], em: float) -> np.ndarray:
    x0, y0, x1, y1 = np.array([word.box for word in words]).T
    is_rule = np.ones(len(level), bool)
    for index, (y, start, end) in enumerate(level):
        over = (y0 < y) & (y < y1 + 0.05 * em) & (x0 < end) & (start < x1)
        if over.any() and end - start < 1.25 * (x1 - x0)[over].sum():
            is_rule[index] = start < x0[over].min() - 0.2 * em or end > x1[over].max() + 0.35 * em
    return level[is_rule]
