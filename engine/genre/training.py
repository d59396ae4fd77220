"""Trains a genre model on labelled documents."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from engine.errors import InputError
from engine.genre.calibration import fit_weights, review_threshold
from engine.genre.lexicon import Example, Lexicon, Reading
from engine.genre.model import Classifiers, Evidence, GenreModel
from engine.genre.views import DEFAULT_METHOD, METHOD_LABELS, METHODS
from engine.learning.folds import FOLD_COUNT, grouped_folds

__all__ = ["DEFAULT_METHOD", "METHODS", "METHOD_LABELS", "require_enough", "splits", "train"]


def train(examples: Sequence[Example], method: str = DEFAULT_METHOD, seed: int = 0) -> GenreModel:
    """Fit the views on all the examples, and their weights and the threshold on held-out ones."""
    genres = sorted({example.genre for example in examples})
    evidence: list[Evidence] = []
    true_places: list[int] = []
    for seen, unseen in splits(examples, seed):
        fitted = fit_classifiers(seen, method, genres)
        evidence += (fitted.evidence(fitted.lexicon.read(one.features)) for one in unseen)
        true_places += (genres.index(one.genre) for one in unseen)
    truth = np.array(true_places)
    weights = fit_weights(evidence, truth, [view.name for view in METHODS[method]])
    answers = np.array([weights.probabilities(one, len(genres)) for one in evidence])
    threshold = review_threshold(answers.max(1), answers.argmax(1) == truth)
    return GenreModel(fit_classifiers(examples, method, genres), weights, threshold)


def require_enough(examples: Sequence[Example]) -> None:
    if len({example.genre for example in examples}) < 2:
        raise InputError("Training needs readable documents of at least two genres. Add more.")
    if len({example.group for example in examples}) < FOLD_COUNT:
        raise InputError(f"Training needs at least {FOLD_COUNT} documents or groups. Add more.")


def splits(examples: Sequence[Example], seed: int) -> Iterator[tuple[list[Example], list[Example]]]:
    """For each fold, the examples to learn from and those held out."""
    genres, groups = [one.genre for one in examples], [one.group for one in examples]
    for fold in grouped_folds(genres, groups, seed=seed):
        yield [examples[place] for place in fold.train], [examples[place] for place in fold.test]


def fit_classifiers(examples: Sequence[Example], method: str, genres: list[str]) -> Classifiers:
    lexicon = Lexicon.learn(examples)
    readings = [lexicon.read(example.features) for example in examples]
    learned = {}
    for view in METHODS[method]:
        by_genre: defaultdict[int, list[Reading]] = defaultdict(list)
        for example, reading in zip(examples, readings, strict=True):
            if view.can_judge(reading):
                by_genre[genres.index(example.genre)].append(reading)
        if by_genre:
            places = np.array(list(by_genre))
            learned[view.name] = view.fit(list(by_genre.values())) | {"genres": places}
    return Classifiers(method, genres, lexicon, learned)
