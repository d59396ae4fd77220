"""Finds a table's rules, and the edges of its shading, in the picture of its page."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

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


@dataclass(frozen=True, eq=False)
class Rules:
    """Each has a row: where it lies, and where it starts and ends, in the units of a `Frame`."""

    level: np.ndarray = field(default_factory=_none)
    upright: np.ndarray = field(default_factory=_none)

    def level_between(self, y0: float, y1: float, x0: float, x1: float) -> float | None:
        """The one that runs furthest along this stretch, if along most of it."""
        found, most = None, 0.7 * (x1 - x0)
        for y, start, end in _between(self._listed[0], y0, y1):
            if (shared := min(end, x1) - max(start, x0)) > most:
                found, most = y, shared
        return found

    def upright_between(self, x0: float, x1: float, y: float) -> bool:
        return any(start < y < end for _, start, end in _between(self._listed[1], x0, x1))

    @cached_property
    def _listed(self) -> tuple[list[list[float]], list[list[float]]]:
        """Each question is about a few rules, for which NumPy is slow."""
        return self.level.tolist(), self.upright.tolist()

    def mirrored(self) -> "Rules":
        return Rules(self.level[:, [0, 2, 1]] * (1, -1, -1), self.upright[::-1] * (-1, 1, 1))


def _between(rules: list[list[float]], low: float, high: float) -> list[list[float]]:
    return rules[bisect_left(rules, [low]) : bisect_left(rules, [high])]


def find_rules(
    grey: Pixels, frame: Frame, words: Sequence[Word], em: float, *, is_typeset: bool
) -> Rules:
    """Over the whole page. `words` are placed in the frame, and their strokes are no rules."""
    import cv2  # Late, since the site imports this package and has no use for it.

    from engine.reading.marks import row_sums, rows_with_runs

    page: np.ndarray = np.ascontiguousarray(np.rot90(grey, -frame.turn // 90))
    height_px, width_px = page.shape
    scale = np.array([width_px / frame.aspect, height_px])
    if frame.slope:
        (x, y), degrees = frame.middle * scale, float(np.degrees(np.arctan(frame.slope)))
        turn = cv2.getRotationMatrix2D((x, y), degrees, 1)
        page = cv2.warpAffine(page, turn, (width_px, height_px), borderMode=cv2.BORDER_REPLICATE)
    boxes = np.array([word[1:5] for word in words])
    # Rules may run through the space over and under a PDF's letters, which its boxes include.
    margins = np.full((len(boxes), 2), 0.08 * em)
    margins[:, 1] = (0.2 if is_typeset else 0.05) * (boxes[:, 3] - boxes[:, 1])
    cores = (boxes + np.hstack([margins, -margins])) * np.tile(scale, 2)
    is_clear = np.ones(page.shape, np.uint8)
    for x0, y0, x1, y1 in np.rint(cores).clip(0).astype(int).tolist():
        is_clear[y0:y1, x0:x1] = 0

    def along_rows(tones: np.ndarray, clear: np.ndarray, shortest: float) -> np.ndarray:
        def run(ems: float) -> np.ndarray:
            return np.ones((1, max(round(ems * em * height_px), 3) | 1), np.uint8)

        if min(tones.shape) < 3:
            return _none()
        step = TYPESET_STEP if is_typeset else SCANNED_STEP
        edges: np.ndarray = cv2.absdiff(tones[2:], tones[:-2])
        cv2.threshold(edges, step - 1, 1, cv2.THRESH_BINARY, edges)
        edges &= clear[1:-1]
        if not is_typeset:
            edges = cv2.dilate(edges, np.ones((2, 1), np.uint8)) & clear[1:-1]
        if not len(rows := rows_with_runs(edges, run(shortest).size)):
            return _none()
        cores = np.zeros_like(edges)
        cores[rows] = cv2.erode(edges[rows], run(shortest))
        # Few rows have anything left, so the rest is done on those and their neighbours.
        rows = np.flatnonzero(np.convolve(row_sums(cores), np.ones(5))[2:-2])
        if not len(rows):
            return _none()
        edges = cv2.dilate(cores[rows], run(shortest))
        # This also joins the two sides of a rule.
        edges = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, run(LONGEST_BREAK).repeat(3, axis=0))
        outlines, _ = cv2.findContours(edges, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        start, top, length, thickness = np.array(list(map(cv2.boundingRect, outlines))).T
        found = np.column_stack([rows[top] + 1 + thickness / 2, start, start + length])
        return found[found[:, 0].argsort()]

    level = along_rows(page, is_clear, SHORTEST_LEVEL) / scale[[1, 0, 0]]
    upright = along_rows(cv2.transpose(page), cv2.transpose(is_clear), SHORTEST_UPRIGHT)
    return Rules(_without_underlines(level, boxes, em), upright / scale[[0, 1, 1]])


def _without_underlines(level: np.ndarray, boxes: np.ndarray, em: float) -> np.ndarray:
    x0, y0, x1, y1 = np.ascontiguousarray(boxes.T)
    reach = y1 + 0.05 * em
    is_rule = np.ones(len(level), bool)
    for index, (y, start, end) in enumerate(level.tolist()):
        over = (y0 < y) & (y < reach) & (x0 < end) & (start < x1)
        if over.any() and end - start < 1.25 * (x1 - x0)[over].sum():
            is_rule[index] = start < x0[over].min() - 0.2 * em or end > x1[over].max() + 0.35 * em
    return level[is_rule]
