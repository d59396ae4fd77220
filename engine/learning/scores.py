"""Scores of a classifier's answers, and their spread over fold seeds."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LabelScore:
    label: str
    support: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Scores:
    accuracy: float
    macro_f1: float
    by_label: dict[str, LabelScore]


@dataclass(frozen=True)
class Spread:
    """A figure's mean and standard deviation over fold seeds."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Iterable[float]) -> "Spread":
        figures = [float(value) for value in values]
        deviation = statistics.stdev(figures) if len(figures) > 1 else 0.0
        return cls(statistics.fmean(figures), deviation)

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ± {100 * self.deviation:.1f}"


def score(truth: Sequence[str], predicted: Sequence[str]) -> Scores:
    """Score the pooled answers of all folds, over the labels that the truth has."""
    hits = Counter(true for true, given in zip(truth, predicted, strict=True) if true == given)
    given_counts = Counter(predicted)
    by_label = {
        label: LabelScore(
            label,
            support,
            precision=hits[label] / (given_counts[label] or 1),
            recall=hits[label] / support,
            f1=2 * hits[label] / (support + given_counts[label]),
        )
        for label, support in sorted(Counter(truth).items())
    }
    macro_f1 = statistics.fmean(label.f1 for label in by_label.values())
    return Scores(hits.total() / len(truth), macro_f1, by_label)
