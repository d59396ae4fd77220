"""The paper's comparison of classifiers in ten folds: among genres, or one against the rest."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from engine.errors import InputError
from engine.genre.context.experiment import held_out_answers
from engine.genre.lexicon import Example
from engine.genre.training import require_enough
from engine.learning.folds import grouped_folds
from engine.learning.scores import LabelScore, score

PAPER_FOLDS = 10
REST = "All other genres"
# What a method says of a document in which it has nothing to judge by. It counts as wrong.
NO_ANSWER = "No answer"


@dataclass(frozen=True)
class Question:
    """What the classifiers are asked to tell apart."""

    # Only documents of these genres take part; with none named, all do.
    genres: Collection[str] = ()
    # A genre to tell from all the others, which become one class.
    target: str = ""

    def class_of(self, genre: str) -> str | None:
        """The right answer for a document of this genre; None if it takes no part."""
        if genre == self.target:
            return genre
        if self.genres and genre not in self.genres:
            return None
        return REST if self.target else genre

    def check(self, present: Collection[str]) -> None:
        for genre in filter(None, [self.target, *self.genres]):
            if genre not in present:
                known = ", ".join(sorted(set(present)))
                raise InputError(
                    f"No readable document is labelled “{genre}”. Choose from: {known}."
                )
        if len({self.class_of(genre) for genre in present} - {None}) < 2:
            raise InputError("A comparison needs documents of at least two genres. Take in more.")

    def pose(self, examples: dict[str, Example]) -> dict[str, Example]:
        """The named examples that take part, each with its class in place of its genre."""
        self.check({example.genre for example in examples.values()})
        posed = {
            name: replace(example, genre=answer)
            for name, example in examples.items()
            if (answer := self.class_of(example.genre))
        }
        require_enough(list(posed.values()))
        return posed


@dataclass(frozen=True)
class Trial:
    """One method on one fold."""

    method: str
    held_out: list[str]
    seed: int = 0


@dataclass(frozen=True)
class Answer:
    document: str
    truth: str
    predicted: str
    confidence: float


@dataclass(frozen=True)
class Comparison:
    """One method's answers in all the folds, and their scores."""

    method: str
    accuracy: float
    macro_f1: float
    # The accuracy of always naming the largest class, which flatters one genre against the rest.
    baseline: float
    by_genre: list[LabelScore]
    # Counts by true genre, then by answer. Those of zero are left out.
    confusion: dict[str, dict[str, int]]
    answers: list[Answer]


def plan_folds(examples: dict[str, Example], seed: int = 0) -> list[list[str]]:
    """The names held out in each of ten folds; fewer folds if there are fewer groups."""
    names = list(examples)
    genres = [example.genre for example in examples.values()]
    groups = [example.group for example in examples.values()]
    folds = grouped_folds(genres, groups, seed=seed, count=PAPER_FOLDS)
    return [[names[place] for place in fold.test] for fold in folds]


def run_trial(examples: dict[str, Example], trial: Trial) -> list[Answer]:
    held_out = set(trial.held_out)
    seen = [example for name, example in examples.items() if name not in held_out]
    unseen = {name: example for name, example in examples.items() if name in held_out}
    if len({example.genre for example in seen}) < 2:
        raise InputError(
            "One fold holds all the documents of a genre, which leaves nothing to tell apart. "
            "Label documents of that genre from more groups."
        )
    predictions = held_out_answers(seen, list(unseen.values()), trial.method, trial.seed)
    answers = []
    for (name, example), prediction in zip(unseen.items(), predictions, strict=True):
        predicted = prediction.genre if prediction.views else NO_ANSWER
        answers.append(Answer(name, example.genre, predicted, prediction.confidence))
    return answers


def summarise(method: str, answers: Sequence[Answer]) -> Comparison:
    scores = score([one.truth for one in answers], [one.predicted for one in answers])
    by_genre = sorted(scores.by_label.values(), key=lambda genre: genre.label == REST)
    confusion: dict[str, dict[str, int]] = {genre.label: {} for genre in by_genre}
    for (truth, predicted), count in Counter((a.truth, a.predicted) for a in answers).items():
        confusion[truth][predicted] = count
    baseline = max(genre.support for genre in by_genre) / len(answers)
    return Comparison(
        method, scores.accuracy, scores.macro_f1, baseline, by_genre, confusion, list(answers)
    )


def answer_columns(genres: Sequence[str], confusion: dict[str, dict[str, int]]) -> list[str]:
    """A confusion matrix's columns: the genres, then whatever else was answered."""
    given = {predicted for row in confusion.values() for predicted in row}
    return [*genres, *sorted(given.difference(genres))]
