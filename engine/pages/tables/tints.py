"""Measures the pale rules and shading of a typeset page, which its black-and-white ink has lost."""

from collections.abc import Sequence

import cv2
import numpy as np

from engine.geometry import Box
from engine.pages.tables.boxes import spans
from engine.reading.paged import Pixels

NAMES = ("level_edges", "inner_level_edges", "inner_upright_edges", "edged_grid")
# In grey levels.
FAINTEST_STEP = 5
# An edge is longer than any letter, and steps that lie this close together are one edge.
SHORTEST_EDGE_PX, THICKEST_EDGE_PX = 33, 7
# An edge counts if it runs along this share of the region.
SPANNING = 0.7
# A table's outer rules may lie this far from its type.
REACH_PX = 40
# Leaves out the rules that frame a region.
INNER = slice(2 * THICKEST_EDGE_PX, -2 * THICKEST_EDGE_PX)


def measure_tints(grey: Pixels, boxes: Sequence[Box]) -> np.ndarray:
    """A row for each box, in the order of NAMES."""
    level, upright = _level_edges(grey), _level_edges(np.asarray(cv2.transpose(grey), np.uint8))
    rows = []
    for left, top, right, bottom in (np.array(boxes) * (grey.shape[::-1] * 2)).astype(int):
        near = _count(level[max(top - REACH_PX, 0) : bottom + REACH_PX, left:right])
        across = _count(level[top:bottom, left:right][INNER])
        down = _count(upright[left:right, top:bottom][INNER])
        rows.append((near, across, down, min(near, 2 * down)))
    return np.array(rows)


def _level_edges(grey: Pixels) -> np.ndarray:
    """1 along each long step in tone."""
    is_step = (cv2.absdiff(grey[1:], grey[:-1]) >= FAINTEST_STEP).view(np.uint8)
    # The tone must hold along the edge, as it does not along the foot of a line of type.
    is_even = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)) < FAINTEST_STEP
    steps = is_step & is_even[1:] & is_even[:-1]
    edges = cv2.morphologyEx(steps, cv2.MORPH_OPEN, np.ones((1, SHORTEST_EDGE_PX), np.uint8))
    return cv2.dilate(edges, np.ones((THICKEST_EDGE_PX, 1), np.uint8))


def _count(edges: np.ndarray) -> int:
    return len(spans(edges.sum(axis=1, dtype=np.int32) > SPANNING * edges.shape[1]))
