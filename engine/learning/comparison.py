"""An old model against a new one, on labels that neither was trained on."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import comb

from engine.learning.scores import LabelScore

# With fewer, one answer moves a score by more than ten points.
MIN_TRIALS = 10
SIGNIFICANCE = 0.05


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    # The difference, if any, could be chance.
    UNCLEAR = "unclear"
    TOO_FEW = "too_few"


@dataclass(frozen=True)
class Trial:
    """One labelled thing and both answers. A document has one genre; a page, any of two kinds."""

    group: Hashable
    truth: frozenset[str]
    old: frozenset[str]
    new: frozenset[str]

    @property
    def gain(self) -> int:
        return (self.new == self.truth) - (self.old == self.truth)


@dataclass(frozen=True)
class LabelComparison:
    label: str
    old: LabelScore
    new: LabelScore


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    compared: int
    # Labels that cannot be used, since a model was trained on them or on others of their group.
    left_out: int
    # How many the new model puts right, and how many it gets wrong that were right.
    gained: int
    lost: int
    # No scores are given for too few labels.
    old_accuracy: float | None
    new_accuracy: float | None
    by_label: list[LabelComparison]


def unseen_places(groups: Sequence[Hashable], seen: Sequence[bool]) -> list[int]:
    """Where the labels stand whose whole group is new to a model that has `seen` some."""
    known = {group for group, was_seen in zip(groups, seen, strict=True) if was_seen}
    return [place for place, group in enumerate(groups) if group not in known]


def compare(trials: Sequence[Trial], label_count: int) -> Comparison:
    """`label_count` counts all the labels, those that could not be tried too."""
    gains = Counter(trial.gain for trial in trials)
    counts = len(trials), label_count - len(trials), gains[1], gains[-1]
    if len(trials) < MIN_TRIALS:
        return Comparison(Verdict.TOO_FEW, *counts, None, None, [])
    truth = [trial.truth for trial in trials]
    old, new = [trial.old for trial in trials], [trial.new for trial in trials]
    return Comparison(
        _verdict(trials),
        *counts,
        old_accuracy=sum(trial.old == trial.truth for trial in trials) / len(trials),
        new_accuracy=sum(trial.new == trial.truth for trial in trials) / len(trials),
        by_label=[
            LabelComparison(label, _score(label, truth, old), _score(label, truth, new))
            for label in sorted(frozenset().union(*truth))
        ],
    )


def _verdict(trials: Sequence[Trial]) -> Verdict:
    """A one-sided sign test. A group votes once, since its members stand or fall together."""
    by_group: Counter[Hashable] = Counter()
    for trial in trials:
        by_group[trial.group] += trial.gain
    up = sum(gain > 0 for gain in by_group.values())
    down = sum(gain < 0 for gain in by_group.values())
    chance = sum(comb(up + down, few) for few in range(min(up, down) + 1)) / 2 ** (up + down)
    # One large group can outweigh the votes of many small ones.
    if chance > SIGNIFICANCE or (up - down) * by_group.total() <= 0:
        return Verdict.UNCLEAR
    return Verdict.BETTER if up > down else Verdict.WORSE


def _score(
    label: str, truth: Sequence[frozenset[str]], answers: Sequence[frozenset[str]]
) -> LabelScore:
    support = sum(label in one for one in truth)
    given = sum(label in one for one in answers)
    hits = sum(label in true & answer for true, answer in zip(truth, answers, strict=True))
    return LabelScore(
        label, support, hits / (given or 1), hits / support, 2 * hits / (support + given)
    )
