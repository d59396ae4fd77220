"""Measures accuracy from checked lines, with an interval that holds whenever people stop."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from engine.audit.counting import Count
from engine.audit.sampling import Forecast

LEAST_DRAWS = 30


class Verdict(StrEnum):
    OPEN = "open"
    PASS = "pass"
    FAIL = "fail"


class Checked(NamedTuple):
    """A draw, and what a person found in its line."""

    probability: float
    forecast: Forecast
    count: Count


@dataclass(frozen=True)
class Measurement:
    # Character accuracy, from 0 to 1, and its 95% interval.
    accuracy: float
    low: float
    high: float
    verdict: Verdict


def measure(checked: Sequence[Checked], total: Forecast, required: float) -> Measurement:
    """Give the draws in their order, repeats too, up to the first that has no answer."""
    rows = np.array([(one.probability, *one.forecast, *one.count) for one in checked])
    weights = 1 / (rows[:, 0] * total.characters)
    rates = total.errors / total.characters + weights * (rows[:, 4] - rows[:, 2])
    accuracy, margin = 1 - rates.mean(), 3 * (rates.std() + 0.01) / np.sqrt(len(rates))
    low, high = max(0, accuracy - margin), min(1, accuracy + margin)
    verdict = Verdict.PASS if low >= required else Verdict.FAIL if high < required else Verdict.OPEN
    return Measurement(accuracy, low, high, verdict if len(rows) >= LEAST_DRAWS else Verdict.OPEN)
