"""Cross-validation by document or group. Each fold mines, selects and fits for itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.fields.model import FieldModel
from engine.fields.training import fit, require_labels
from engine.learning.scores import Spread, score
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

Learner = Callable[[Sequence[Fragment], Settings], FieldModel]


@dataclass(frozen=True)
class HeldOut:
    """A fold, as the documents that it tests on."""

    seed: int
    documents: list[str]


@dataclass(frozen=True)
class FoldAnswers:
    seed: int
    truth: list[str]
    predicted: list[str]


@dataclass(frozen=True)
class LabelResult:
    label: str
    fragments: int
    precision: Spread
    recall: Spread
    f1: Spread


@dataclass(frozen=True)
class Evaluation:
    folds: int
    seeds: int
    accuracy: Spread
    macro_f1: Spread
    # The accuracy of always answering with the commonest label.
    majority_accuracy: float
    by_label: list[LabelResult]


def grouped_by_prefix(fragments: Sequence[Fragment], separator: str) -> list[Fragment]:
    """Group the documents that have no group by their name up to the last `separator`."""
    if not separator:
        return list(fragments)
    return [
        replace(fragment, group=fragment.group or fragment.document.rsplit(separator, 1)[0])
        for fragment in fragments
    ]


def plan_folds(fragments: Sequence[Fragment]) -> list[HeldOut]:
    from engine.learning.folds import FOLD_SEEDS, grouped_folds  # Late: it loads scikit-learn.

    require_labels(fragments)
    labelled = [fragment for fragment in fragments if fragment.label]
    labels, groups = [one.label for one in labelled], [_group_of(one) for one in labelled]
    plan = []
    for seed in FOLD_SEEDS:
        for fold in grouped_folds(labels, groups, seed=seed):
            tested = {groups[row] for row in fold.test}
            documents = {one.document for one in fragments if _group_of(one) in tested}
            plan.append(HeldOut(seed, sorted(documents)))
    return plan


def _group_of(fragment: Fragment) -> tuple[str, str]:
    return ("group", fragment.group) if fragment.group else ("document", fragment.document)


def run_fold(
    fragments: Sequence[Fragment], settings: Settings, fold: HeldOut, learner: Learner = fit
) -> FoldAnswers:
    held_out = set(fold.documents)
    learned = [one for one in fragments if one.document not in held_out]
    if not any(one.label for one in learned):
        raise InputError(
            "Too few of the labelled documents are left to test the model on unseen ones. "
            "Restore those that were deleted, and retry."
        )
    model = learner(learned, settings)
    tested = [one for one in fragments if one.document in held_out]
    answers = zip(tested, model.predict(tested), strict=True)
    predicted = [prediction.label for fragment, prediction in answers if fragment.label]
    return FoldAnswers(fold.seed, [one.label for one in tested if one.label], predicted)


def summarise(answers: Iterable[FoldAnswers]) -> Evaluation:
    """Pool the folds of each seed, and give every score's mean and spread over the seeds."""
    by_seed = defaultdict(list)
    for fold in answers:
        by_seed[fold.seed].append(fold)
    runs = [
        score(
            [label for fold in folds for label in fold.truth],
            [label for fold in folds for label in fold.predicted],
        )
        for folds in by_seed.values()
    ]
    by_label = [
        LabelResult(
            label,
            first.support,
            Spread.of(run.by_label[label].precision for run in runs),
            Spread.of(run.by_label[label].recall for run in runs),
            Spread.of(run.by_label[label].f1 for run in runs),
        )
        for label, first in runs[0].by_label.items()
    ]
    by_label.sort(key=lambda result: -result.fragments)
    return Evaluation(
        folds=max(map(len, by_seed.values())),
        seeds=len(runs),
        accuracy=Spread.of(run.accuracy for run in runs),
        macro_f1=Spread.of(run.macro_f1 for run in runs),
        majority_accuracy=by_label[0].fragments / sum(one.fragments for one in by_label),
        by_label=by_label,
    )
