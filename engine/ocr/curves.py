"""Character accuracy against the conditions that are numbers."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from engine.ocr.contrasts import Contrast, contrast
from engine.ocr.report import Group, Report

# The conditions that get a curve, and what follows their numbers.
UNITS = {"resolution": " dpi", "size": " pt", "skew": "°", "noise": "", "blur": "", "angle": "°"}
# More values than this, such as measured skews, are taken in ranges.
MAX_POINTS = 12
# A comma before three digits may part thousands, so it is not taken for a decimal one.
NUMBER = re.compile(
    r"([-+]?\d{1,6}(?:\.\d+|,\d\d?)?) ?(?:dpi|ppi|pt|points?|°|deg|degrees?|%)?", re.IGNORECASE
)


@dataclass(frozen=True)
class Curve:
    contrast: Contrast
    # From left to right.
    points: list[tuple[float, Group]]

    @property
    def condition(self) -> str:
        return self.contrast.condition

    @property
    def unit(self) -> str:
        return UNITS[self.condition]


def number_in(value: str) -> float | None:
    match = NUMBER.fullmatch(value.replace("−", "-"))
    return float(match[1].replace(",", ".")) if match else None


def curves_of(report: Report) -> list[Curve]:
    curves = (_curve(report, name) for name in UNITS if name in report.varied_conditions)
    return [curve for curve in curves if curve.points]


def _curve(report: Report, condition: str) -> Curve:
    values = (group.value for group in report.breakdown(condition))
    numbers = {value: number for value in values if (number := number_in(value)) is not None}
    ranges = _ranges(numbers)
    label_of = {number: label for label, members in ranges.items() for number in members}
    compared = contrast(report, condition, {value: label_of[n] for value, n in numbers.items()})
    points = [(fmean(ranges[group.value]), group) for group in compared.groups]
    return Curve(compared, sorted(points, key=lambda point: point[0]))


def _ranges(numbers: Mapping[str, float]) -> dict[str, list[float]]:
    distinct = sorted(set(numbers.values()))
    step = max(1, math.ceil(len(distinct) / MAX_POINTS))
    runs = (distinct[start : start + step] for start in range(0, len(distinct), step))
    return {f"{r[0]:g} to {r[-1]:g}" if len(r) > 1 else f"{r[0]:g}": r for r in runs}
