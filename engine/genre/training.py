"""Trains a genre model on labelled documents."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from engine.errors import InputError
from engine.genre.blend import Evidence
from engine.genre.calibration import fit_blend
from engine.genre.lexicon import Example, Lesson, Lexicon, Reading
from engine.genre.model import Classifiers, GenreModel, blend_key
from engine.genre.views import DEFAULT_METHOD, METHODS
from engine.learning.folds import FOLD_COUNT, grouped_folds
from engine.learning.threads import one_thread

# The views that still judge a text whose words were not learned, a document with no text, and one
# with no usable image.
PARTIAL_VIEWS = (
    ("image", "layout", "cues"),
    ("image", "cues"),
    ("layout", "style", "language", "cues"),
)


def train(examples: Sequence[Example], method: str = DEFAULT_METHOD, seed: int = 0) -> GenreModel:
    """Fit the views on all the examples, and their blends and thresholds on held-out ones."""
    genres = sorted({example.genre for example in examples})
    evidence: list[Evidence] = []
    truth: list[int] = []
    with one_thread():
        for seen, unseen in splits(examples, seed):
            fitted = fit_classifiers(seen, method, genres)
            evidence += (fitted.evidence(fitted.lexicon.read(one.features)) for one in unseen)
            truth += (genres.index(one.genre) for one in unseen)
        blends = {
            blend_key(views): fit_blend(evidence, np.array(truth), views, genres)
            for views in sorted(_view_sets(method))
        }
        return GenreModel(fit_classifiers(examples, method, genres), blends)


def _view_sets(method: str) -> set[tuple[str, ...]]:
    names = tuple(view.name for view in METHODS[method])
    partial = (views for views in PARTIAL_VIEWS if set(views) <= set(names))
    return {names, *partial, *((name,) for name in names)}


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
        usable = [pair for pair in zip(examples, readings, strict=True) if view.can_judge(pair[1])]
        if usable:
            lesson = _lesson(usable)
            places = np.array([genres.index(genre) for genre in lesson.genres])
            learned[view.name] = view.fit(lesson) | {"genres": places}
    return Classifiers(method, genres, lexicon, learned)


def _lesson(usable: Sequence[tuple[Example, Reading]]) -> Lesson:
    genres = sorted({example.genre for example, _ in usable})
    truth = np.array([genres.index(example.genre) for example, _ in usable])
    # Every genre counts alike, and nine documents of one publisher count as three.
    alike = Counter((example.group, example.genre) for example, _ in usable)
    importance = np.array([alike[example.group, example.genre] ** -0.5 for example, _ in usable])
    importance /= np.bincount(truth, importance)[truth]
    return Lesson(genres, [reading for _, reading in usable], truth, importance / importance.mean())
