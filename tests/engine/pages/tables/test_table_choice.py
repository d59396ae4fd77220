"""Which boxes a detector gives, and how far it believes each."""

from dataclasses import replace

import numpy as np
import pytest

from engine.learning.trees import Trees
from engine.pages.tables.detector import EVIDENCE, Detector
from engine.pages.tables.features import Regions
from engine.pages.tables.scoring import LinearBlend

WHOLE, PART, BESIDE = (0.1, 0.1, 0.9, 0.5), (0.1, 0.1, 0.9, 0.3), (0.1, 0.6, 0.9, 0.9)


def stump(low, high):
    """It answers by the second measure."""
    children = np.array([[1, 2], [1, 1], [2, 2]])
    return Trees(np.array([0]), np.ones(3, int), np.full(3, 0.5), children, np.r_[0, low, high])


# As 0.1.0 stored it. A region's log odds are its first measure, and it knows only two.
DETECTOR = Detector(
    LinearBlend(stump(0, 0), np.zeros(2), np.full(2, 4), np.r_[8, 0], np.zeros(1)),
    stump(0.1, 0.9),
    np.r_[1, 0],
    0.5,
)


def regions(*rows):
    """Each row is a box, its log odds, and whether it looks whole."""
    measures = np.zeros((len(rows), len(EVIDENCE)), np.float32)
    measures[:, :2] = [row[1:] for row in rows]
    return Regions(np.array([row[0] for row in rows]), measures, EVIDENCE)


def test_a_doubtful_box_does_not_borrow_the_confidence_of_a_table_beside_it():
    found = DETECTOR.find(regions((WHOLE, 9, 1), (BESIDE, -1, 1)))
    assert found.box_confidences == pytest.approx((found.confidence, 0.269), abs=1e-3)
    assert [box for box, _ in found.outlined(DETECTOR.threshold)] == [WHOLE]


def test_a_whole_table_is_preferred_to_its_likelier_part():
    found = DETECTOR.find(regions((PART, 8, 0), (WHOLE, 4, 1)))
    assert (found.boxes, found.box_confidences) == ((WHOLE,), (found.confidence,))


def test_a_stored_linear_scorer_ignores_measures_that_came_later():
    page = regions((WHOLE, 2, 1))
    later = replace(page, measures=np.pad(page.measures, ((0, 0), (0, 3)), constant_values=7))
    assert Detector.from_arrays(DETECTOR.to_arrays()).find(later) == DETECTOR.find(page)
