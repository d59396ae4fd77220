"""Learns how far to believe a model from its answers on documents that it has not seen."""

import numpy as np
from numpy.typing import NDArray

# Errors counted before any is seen, so that a short lucky run sets no threshold.
ASSUMED_ERRORS = 2
LOWEST_THRESHOLD = 0.5


def review_threshold(
    confidences: NDArray[np.float64], right: NDArray[np.bool_], required_accuracy: float = 0.9
) -> float | None:
    """The lowest confidence from which the answers are right often enough, if there is one."""
    levels, places = np.unique(-confidences, return_inverse=True)
    hits = np.bincount(places, right).cumsum()
    answers = np.bincount(places).cumsum()
    reliable = hits / (answers + ASSUMED_ERRORS) >= required_accuracy
    return max(float(-levels[reliable][-1]), LOWEST_THRESHOLD) if reliable.any() else None
