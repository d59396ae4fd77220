"""Measures the pale rules and shading of a typeset page, which its black-and-white ink has lost."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engine.geometry import Box
from engine.reading.marks import Marks, row_sums, rows_with_runs, spans
from engine.reading.paged import Pixels

NAMES = ("level_edges", "inner_level_edges", "inner_upright_edges", "edged_grid")
# In grey levels.
FAINTEST_STEP = 5
# An edge is longer than any letter, and steps that lie this close together are one edge.
SHORTEST_EDGE_PX, THICKEST_EDGE_PX = 33, 7
# Edges are traced on a grid this coarse.
STEP_PX = 3
# An edge counts if it runs along this share of the region.
SPANNING = 0.7
# A table's outer rules may lie this far from its type.
REACH_PX = 40
# Leaves out the rules that frame a region.
INNER = slice(2 * THICKEST_EDGE_PX, -2 * THICKEST_EDGE_PX)


@dataclass(frozen=True)
class Edges:
    """1 along each long step in tone. The upright ones are transposed."""

    level: np.ndarray
    upright: np.ndarray

    @classmethod
    def of(cls, grey: Pixels) -> "Edges":
        return cls(_level_edges(grey), _level_edges(np.asarray(cv2.transpose(grey), np.uint8)))

    def as_rules(self) -> tuple[Marks, Marks]:
        """The level ones and the upright ones."""
        top, left, height, width = _strokes(self.upright)
        return Marks(*_strokes(self.level)), Marks(left, top, width, height)


def _strokes(edges: np.ndarray) -> np.ndarray:
    """Their boxes, mended where others cross them."""
    coarse = np.ascontiguousarray(edges[::STEP_PX, ::STEP_PX])
    mended = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    outlines, _ = cv2.findContours(mended, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    boxes = np.array([cv2.boundingRect(outline) for outline in outlines], np.int32)
    return STEP_PX * boxes.reshape(-1, 4).T


def measure_tints(edges: Edges, boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES."""
    level, upright = edges.level, edges.upright
    sides = (level.shape[1], upright.shape[1]) * 2
    rows = []
    for left, top, right, bottom in (np.array(boxes) * sides).astype(int):
        near = _count(level[max(top - REACH_PX, 0) : bottom + REACH_PX, left:right])
        across = _count(level[top:bottom, left:right][INNER])
        down = _count(upright[left:right, top:bottom][INNER])
        rows.append((near, across, down, min(near, 2 * down)))
    return np.array(rows)


def _level_edges(grey: Pixels) -> np.ndarray:
    _, steps = cv2.threshold(
        cv2.absdiff(grey[1:], grey[:-1]), FAINTEST_STEP - 1, 1, cv2.THRESH_BINARY
    )
    run = np.ones((1, SHORTEST_EDGE_PX), np.uint8)
    edges = np.zeros(steps.shape, np.uint8)
    # Few rows have a long step, and only those are worth more work.
    if len(rows := rows_with_runs(steps, SHORTEST_EDGE_PX)):
        # The tone must hold along the edge, as it does not along the foot of a line of type.
        above, below = (
            cv2.morphologyEx(grey[at], cv2.MORPH_GRADIENT, run[:, :3]) < FAINTEST_STEP
            for at in (rows, rows + 1)
        )
        edges[rows] = cv2.morphologyEx(steps[rows] * (above & below), cv2.MORPH_OPEN, run)
    return cv2.dilate(edges, np.ones((THICKEST_EDGE_PX, 1), np.uint8))


def _count(edges: np.ndarray) -> int:
    return len(spans(row_sums(edges) > SPANNING * edges.shape[1]))
