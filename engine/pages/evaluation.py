"""Scores a detector's answers on labelled pages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from engine.geometry import Box
from engine.learning.scores import Spread
from engine.pages.findings import Candidate, Kind, usual_precision
from engine.pages.labels import LabelledPage
from engine.pages.model import OperatingPoint

GOOD_OVERLAP = 0.5
ALL_SETS = "all"
CURVE_THRESHOLDS = [step / 20 for step in range(1, 20)]


@dataclass(frozen=True)
class Answer:
    page: LabelledPage
    candidate: Candidate
    threshold: float

    @property
    def is_flagged(self) -> bool:
        return self.candidate.confidence >= self.threshold

    @property
    def boxes(self) -> list[Box]:
        return [box for box, _ in self.candidate.outlined(self.threshold)]


# For each kind and fold seed, an answer on every page that is labelled for that kind.
Answers = Mapping[Kind, Sequence[Sequence[Answer]]]


@dataclass(frozen=True)
class Evaluation:
    set: str
    kind: Kind
    pages: int
    positives: int
    books: int
    scores: dict[str, Spread]


def evaluate(answers: Answers) -> list[Evaluation]:
    """Each kind on each set of pages, and on all together if there are several."""
    sets = list(dict.fromkeys(one.page.set for runs in answers.values() for one in runs[0]))
    evaluations = []
    for name in [*sets, ALL_SETS] if len(sets) > 1 else sets:
        for kind, runs in answers.items():
            in_set = [[one for one in run if name in (one.page.set, ALL_SETS)] for run in runs]
            if in_set[0]:
                evaluations.append(_evaluation(name, kind, in_set))
    return evaluations


def score_answers(kind: Kind, answers: Sequence[Answer]) -> dict[str, float]:
    """Scores of whole pages, leaving out any that these pages cannot define."""
    positives = [one for one in answers if one.page.has(kind)]
    others = [one for one in answers if not one.page.has(kind)]
    hits = [one for one in positives if one.is_flagged]
    alarms = sum(one.is_flagged for one in others)
    scores = {}
    if hits or alarms:
        scores["precision"] = len(hits) / (len(hits) + alarms)
    if positives:
        scores["recall"] = len(hits) / len(positives)
        scores["f1"] = 2 * len(hits) / (len(positives) + len(hits) + alarms)
    if others:
        scores["false_alarms"] = alarms / len(others)
    if outlined := [(true, one.boxes) for one in hits if (true := one.page.label[kind])]:
        scores["good_boxes"] = fmean(overlap(*pair) >= GOOD_OVERLAP for pair in outlined)
    if hits and others:
        scores["usual_precision"] = usual_precision(scores["recall"], scores["false_alarms"])
    return scores


def curve(confidences: Sequence[float], truth: Sequence[bool]) -> list[OperatingPoint]:
    """`truth` must hold both answers."""
    chances, is_positive = np.array(confidences), np.array(truth)
    points = []
    for threshold in CURVE_THRESHOLDS:
        flagged = chances >= threshold
        precision = is_positive[flagged].mean() if flagged.any() else 1
        shares = flagged[is_positive].mean(), flagged[~is_positive].mean(), precision
        points.append(OperatingPoint(threshold, *(round(float(share), 4) for share in shares)))
    return points


def overlap(ones: Sequence[Box], others: Sequence[Box]) -> float:
    """The area that two sets of boxes share, over the area that they cover."""
    edges = np.array([*ones, *others])
    xs, ys = np.unique(edges[:, 0::2]), np.unique(edges[:, 1::2])

    def covered(boxes: Sequence[Box]) -> np.ndarray:
        cells = np.zeros((len(ys) - 1, len(xs) - 1), bool)
        for x0, y0, x1, y1 in boxes:
            cells[slice(*ys.searchsorted([y0, y1])), slice(*xs.searchsorted([x0, x1]))] = True
        return cells

    areas, one, other = np.outer(np.diff(ys), np.diff(xs)), covered(ones), covered(others)
    shared = float(areas[one & other].sum())
    return shared and shared / float(areas[one | other].sum())


def _evaluation(name: str, kind: Kind, runs: Sequence[Sequence[Answer]]) -> Evaluation:
    by_seed = [score_answers(kind, run) for run in runs]
    defined = [key for key in by_seed[0] if all(key in scores for scores in by_seed)]
    pages = [one.page for one in runs[0]]
    return Evaluation(
        name,
        kind,
        len(pages),
        positives=sum(page.has(kind) for page in pages),
        books=len({page.book for page in pages}),
        scores={key: Spread.of(scores[key] for scores in by_seed) for key in defined},
    )
