"""Cross-validates a method. Word lists, weights and threshold are all learned inside the folds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

import numpy as np

from engine.genre.lexicon import Example
from engine.genre.prediction import Prediction
from engine.genre.training import require_enough, splits, train
from engine.genre.vocabulary import GENRES
from engine.learning.folds import FOLD_SEEDS
from engine.learning.model_file import ModelFile
from engine.learning.scores import Spread, score

CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Answer:
    truth: str
    prediction: Prediction

    @property
    def ranked(self) -> list[str]:
        """The likeliest first. A document that gave nothing to judge by has none."""
        return list(self.prediction.scores) if self.prediction.views else []

    @property
    def given(self) -> str:
        return next(iter(self.ranked), "")

    @property
    def right(self) -> bool:
        return self.given == self.truth

    @property
    def right_group(self) -> bool:
        truth, given = GENRES.get(self.truth), GENRES.get(self.given)
        return truth.group == given.group if truth and given else self.right


@dataclass(frozen=True)
class GenreScore:
    documents: int
    precision: Spread
    recall: Spread


@dataclass(frozen=True)
class Evaluation:
    method: str
    accuracy: Spread
    macro_f1: Spread
    top_three: Spread
    # The mean gap between confidence and accuracy, among answers of like confidence.
    calibration_error: Spread
    # The share of documents that need no review, and how many of them are right, if there are any.
    accepted: Spread
    accepted_accuracy: Spread | None
    # How often the answer is in the right group; the share of doubtful documents whose group is
    # named, and how often rightly.
    group_accuracy: Spread
    group_named: Spread | None
    named_group_accuracy: Spread | None
    by_genre: dict[str, GenreScore]


def cross_validate(examples: Sequence[Example], method: str, seed: int) -> list[Answer]:
    """An answer for each example, from a model that never saw its group."""
    answers: list[Answer] = []
    for seen, unseen in splits(examples, seed):
        model = train(seen, method, seed)
        answers += (Answer(one.genre, model.predict(one.features)) for one in unseen)
    return answers


def evaluate(
    examples: Sequence[Example], method: str, seeds: Sequence[int] = FOLD_SEEDS
) -> Evaluation:
    require_enough(examples)
    return summarise(method, [cross_validate(examples, method, seed) for seed in seeds])


def summarise(method: str, runs: Sequence[Sequence[Answer]]) -> Evaluation:
    doubtful = [[a for a in run if a.prediction.needs_review] for run in runs]
    scores = [score([a.truth for a in run], [a.given for a in run]) for run in runs]
    accepted = [[a.right for a in run if not a.prediction.needs_review] for run in runs]
    return Evaluation(
        method,
        accuracy=Spread.of(one.accuracy for one in scores),
        macro_f1=Spread.of(one.macro_f1 for one in scores),
        top_three=Spread.of(fmean(a.truth in a.ranked[:3] for a in run) for run in runs),
        calibration_error=Spread.of(map(calibration_error, runs)),
        accepted=Spread.of(fmean(not a.prediction.needs_review for a in run) for run in runs),
        accepted_accuracy=_shares(accepted),
        group_accuracy=Spread.of(fmean(a.right_group for a in run) for run in runs),
        group_named=_shares([[bool(a.prediction.group) for a in run] for run in doubtful]),
        named_group_accuracy=_shares(
            [[a.right_group for a in run if a.prediction.group] for run in doubtful]
        ),
        by_genre={
            genre: GenreScore(
                label.support,
                Spread.of(one.by_label[genre].precision for one in scores),
                Spread.of(one.by_label[genre].recall for one in scores),
            )
            for genre, label in scores[0].by_label.items()
        },
    )


def _shares(runs: Sequence[Sequence[bool]]) -> Spread | None:
    return Spread.of(fmean(run) for run in runs if run) if any(runs) else None


def calibration_error(answers: Sequence[Answer]) -> float:
    confidences = np.array([answer.prediction.confidence for answer in answers])
    gaps = confidences - [answer.right for answer in answers]
    bins = np.minimum(confidences * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(answers))


def train_and_record(examples: Sequence[Example], evaluation: Evaluation) -> ModelFile:
    """A model of the evaluated method, trained on all the examples, with its record and scores."""
    training = {
        "documents": len(examples),
        "groups": len({example.group for example in examples}),
        "genres": dict(sorted(Counter(example.genre for example in examples).items())),
    }
    checksums = [example.sha256 for example in examples]
    return train(examples, evaluation.method).to_file(training, asdict(evaluation), checksums)
