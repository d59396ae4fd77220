"""Measures accuracy from checked lines, with an interval that holds whenever people stop.

Each draw gives an unbiased guess at the whole: the estimated errors, corrected by what its line
showed (prediction-powered inference). A rate is ruled out once a gambler who bet against it on
every draw would have multiplied the stake by forty, which by Ville's inequality a true rate
allows one time in forty, however long the game goes on.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.audit.counting import Count
from engine.audit.estimates import Forecast
from engine.audit.sampling import GUIDED, Numbers

# On each side of the 95% interval.
RISK = 0.025
LEAST_DRAWS = 30
# The boldest bet on few errors is lost for good by a line that is this much worse than the rate.
# Allowing for wholly wrong lines that no draw has shown would double the draws to a pass.
WORST_UNSEEN = 0.4
# The stake is split among bets of these shares of the boldest.
BOLDNESS = 0.5 ** np.arange(6)
STAKES = np.array([0.35, 0.25, 0.15, 0.1, 0.1, 0.05])
# The estimates start with as much trust as this many draws that bear them out would give.
TRUSTED_DRAWS, MOST_TRUST = 4, 1.5
# Sound estimates of an unfamiliar source can be short by this factor.
FAIR_SHORTFALL = 1.5
PRECISION = 1e-6

METHOD = (
    "Lines were drawn at random, with replacement and known probabilities: half by their pages' "
    "length, and half by their estimated errors. Rows of print that the text had lost were drawn "
    "too, where they could be found on the picture. "
    "Each line was checked once against its picture, and counts as often as it was drawn.",
    "Accuracy is one minus the errors over the true characters. Each line is weighted by the "
    "inverse of its probability, and the estimates only cancel noise (prediction-powered "
    "inference). Wrong estimates make a check longer, but do not bias the counts.",
    "The 95% interval is a confidence sequence by betting. It holds at every line at once, so it "
    "is not upset by stopping as soon as it lay wholly above or below the level.",
    "No short sample can rule out a rare fault that ruins whole lines and that the estimates also "
    "miss. The interval's lower end allows for unseen lines with up to 40% of their "
    "characters wrong, and for worse ones once one has been drawn. "
    "A pass rests on that allowance, and a fail does not.",
)


class Verdict(StrEnum):
    OPEN = "open"
    PASS = "pass"
    FAIL = "fail"


class Checked(NamedTuple):
    """A draw, and what a person found in its line."""

    probability: float
    forecast: Forecast
    counted: Count


@dataclass(frozen=True)
class Measurement:
    # Character accuracy, from 0 to 1, and its 95% interval.
    accuracy: float
    low: float
    high: float
    verdict: Verdict
    # How many it rests on. Those after the one that decided it are left out.
    draws: int


def measure(checked: Sequence[Checked], total: Forecast, required: float) -> Measurement:
    """Give the draws in their order, repeats too, up to the first that has no answer."""
    evidence = Evidence.of(checked, total)
    verdict, draws = evidence.decide(1 - required)
    rate, least, most = evidence.first(draws).rates()
    return Measurement(1 - rate, 1 - most, 1 - least, verdict, draws)


class Evidence(NamedTuple):
    """For each draw, its guess at the whole, in shares of the forecast characters."""

    errors: Numbers
    characters: Numbers
    # The most by which the estimates could have taken that guess at the errors below nothing.
    overshoot: Numbers
    # The largest guess that the boldest bet on few errors survives.
    allowance: Numbers

    @classmethod
    def of(cls, checked: Sequence[Checked], total: Forecast) -> "Evidence":
        rows = np.array([(one.probability, *one.forecast, *one.counted) for one in checked], float)
        rows = rows.reshape(-1, 5)
        length, forecast, characters, errors = rows[:, 1:].T / (rows[:, 0] * total.characters)
        rate = total.errors / total.characters
        trust = _trust(forecast - rate, errors, rate)
        return cls(
            errors - trust * (forecast - rate),
            characters - (length - 1),
            trust * rate * (1 / GUIDED - 1),
            WORST_UNSEEN * _flattery(errors, rate),
        )

    def first(self, draws: int) -> "Evidence":
        return Evidence(*(column[:draws] for column in self))

    def decide(self, allowed: float) -> tuple[Verdict, int]:
        """The verdict on this error rate, and the draw that first gave it, or else the last."""
        passes, fails = self._is_below(allowed), self._is_above(allowed)
        decided = np.flatnonzero((passes | fails)[LEAST_DRAWS - 1 :]) + LEAST_DRAWS
        if not len(decided):
            return Verdict.OPEN, len(self.errors)
        return Verdict.FAIL if fails[decided[0] - 1] else Verdict.PASS, int(decided[0])

    def rates(self) -> tuple[float, float, float]:
        """The error rate, and the least and the most that it can be."""
        if (characters := self.characters.sum()) <= 0:
            return 1.0, 0.0, 1.0
        rate = float(np.clip(self.errors.sum() / characters, 0, 1))
        least = _edge(rate, 0, lambda tried: self._is_above(tried)[-1])
        most = _edge(rate, 1, lambda tried: self._is_below(tried)[-1])
        return rate, least, most

    def _is_below(self, rate: float) -> NDArray[np.bool_]:
        return _has_won((rate * self.characters - self.errors) / self.allowance.clip(rate))

    def _is_above(self, rate: float) -> NDArray[np.bool_]:
        # A line cannot have fewer errors than none, so this side needs no such allowance.
        worst = self.overshoot + max(rate, PRECISION) / (1 - GUIDED)
        return _has_won((self.errors - rate * self.characters) / worst)


def _trust(surprises: Numbers, errors: Numbers, rate: float) -> Numbers:
    """The slope of errors on forecasts. Only earlier draws may set it, or it would bias."""
    if not rate:
        return np.zeros_like(errors)
    centred = errors - _before(errors) / np.arange(len(errors)).clip(1)
    prior = TRUSTED_DRAWS * (rate / 2) ** 2
    slope = (prior + _before(surprises * centred)) / (prior + _before(surprises**2))
    return slope.clip(0, MOST_TRUST)


def _flattery(errors: Numbers, rate: float) -> Numbers:
    """By how much earlier draws show the estimates to fall short. What they miss is drawn less."""
    if not rate:
        return np.ones_like(errors)
    seen = (TRUSTED_DRAWS + _before(errors) / rate) / (TRUSTED_DRAWS + np.arange(len(errors)))
    return (seen / FAIR_SHORTFALL).clip(1, 1 / (1 - GUIDED))


def _before(values: Numbers) -> Numbers:
    return values.cumsum() - values


def _has_won(gains: Numbers) -> NDArray[np.bool_]:
    """After each draw, given what the boldest bet gains on it as a share of its wealth."""
    with np.errstate(divide="ignore", over="ignore"):
        growth = np.log((1 + np.outer(BOLDNESS, gains)).clip(0)).cumsum(axis=1)
        return STAKES @ np.exp(growth) >= 1 / RISK


def _edge(inside: float, outside: float, is_ruled_out: Callable[[float], bool]) -> float:
    """The nearest rate on the way from one to the other that is ruled out, or else the other."""
    while abs(outside - inside) > PRECISION:
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if is_ruled_out(middle) else (middle, outside)
    return float(outside)
