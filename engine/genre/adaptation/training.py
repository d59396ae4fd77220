"""Adapts a base model to a library's labels, and compares the result with the model in use."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.genre.adaptation.model import AdaptedModel, base_inputs
from engine.genre.lexicon import Example
from engine.genre.model import CHECKSUM_DIGITS, GenreModel
from engine.genre.predict import load_model
from engine.learning.comparison import Comparison, Trial, compare, unseen_places
from engine.learning.correction import Array, Inputs, fit_correction, fit_sharpness
from engine.learning.folds import grouped_folds
from engine.learning.model_file import ModelFile
from engine.learning.threads import one_thread

MIN_LABELS = 5
# Each fold's model then has nine tenths of what may be very few labels.
FOLD_COUNT = 10


@dataclass(frozen=True)
class Adaptation:
    model: AdaptedModel
    # The examples that could be learned from, and by their place in that list, the answer of a
    # model that saw nothing of their group.
    examples: list[Example]
    held_out: dict[int, str]


def retrain(
    examples: Sequence[Example],
    genres: Sequence[str] | None,
    old_path: Path | None = None,
    renamed: Mapping[str, str] | None = None,
) -> tuple[ModelFile, Comparison]:
    """Adapt the shipped model. `genres` are those in use; None stands for all of ours.

    `renamed` has the present names of genres that the old model knows by others.
    """
    base = load_model()
    assert isinstance(base, GenreModel), "the shipped model is not itself adapted"
    # With matrices this small, BLAS threads only spin.
    with one_thread():
        adaptation = adapt(base, examples, base.genres if genres is None else genres)
    comparison = compare_with(load_model(old_path), adaptation, renamed or {})
    training = {
        "documents": len(adaptation.examples),
        "unreadable": len(examples) - len(adaptation.examples),
        "groups": len({one.group for one in adaptation.examples}),
        "genres": dict.fromkeys(adaptation.model.genres, 0)
        | Counter(one.genre for one in adaptation.examples),
        "base": base.name,
    }
    return adaptation.model.to_file(training, {"comparison": asdict(comparison)}), comparison


def adapt(
    base: GenreModel, examples: Sequence[Example], genres: Sequence[str], seed: int = 0
) -> Adaptation:
    """The model answers with the examples' genres, and with those of `genres` that the base has."""
    answered = [(one, answer) for one in examples if (answer := base.predict(one.features)).views]
    usable = [one for one, _ in answered]
    known = sorted({one.genre for one in usable} | set(genres).intersection(base.genres))
    if len(usable) < MIN_LABELS:
        raise InputError(
            f"Retraining needs at least {MIN_LABELS} labelled documents that are not blank or "
            "unreadable. Label more."
        )
    if len(known) < 2:
        raise InputError("All these labels name one genre. Label documents of another genre too.")
    inputs = base_inputs(base, known, [(one.features, answer) for one, answer in answered])
    truth = np.array([known.index(one.genre) for one in usable])
    log_odds = _cross_validate(inputs, truth, [one.group for one in usable], seed)
    # The base is too sure of what it was trained on for that to calibrate anything.
    places = [place for place in _unseen_by(base, usable) if place in log_odds]
    fair = np.array([log_odds[place] for place in places]).reshape(-1, len(known))
    model = AdaptedModel(
        base,
        known,
        fit_correction(inputs, truth),
        fit_sharpness(fair, truth[places]),
        checksums=frozenset(one.sha256[:CHECKSUM_DIGITS] for one in usable if one.sha256),
    )
    return Adaptation(model, usable, {place: known[log_odds[place].argmax()] for place in places})


def compare_with(
    old: GenreModel | AdaptedModel, adaptation: Adaptation, renamed: Mapping[str, str]
) -> Comparison:
    trials = []
    for place in _unseen_by(old, adaptation.examples):
        if new := adaptation.held_out.get(place):
            one = adaptation.examples[place]
            ranked = [renamed.get(genre, genre) for genre in old.predict(one.features).scores]
            before = _best_among(ranked, adaptation.model.genres)
            trials.append(Trial(one.group, frozenset([one.genre]), before, frozenset([new])))
    return compare(trials, len(adaptation.examples))


def _cross_validate(inputs: Inputs, truth: Array, groups: list[str], seed: int) -> dict[int, Array]:
    """Held-out log-odds by place; none if there is only one group."""
    log_odds: dict[int, Array] = {}
    if len(set(groups)) > 1:
        for seen, unseen in grouped_folds(truth.tolist(), groups, seed=seed, count=FOLD_COUNT):
            answers = fit_correction(inputs[seen], truth[seen]).log_odds(inputs[unseen])
            log_odds.update(zip(unseen.tolist(), answers, strict=True))
    return log_odds


def _unseen_by(model: GenreModel | AdaptedModel, examples: Sequence[Example]) -> list[int]:
    seen = [model.was_trained_on(one.sha256) for one in examples]
    return unseen_places([one.group for one in examples], seen)


def _best_among(ranked: Sequence[str], genres: Sequence[str]) -> frozenset[str]:
    """The old model is not blamed for preferring a genre that the library does not use."""
    return frozenset([genre for genre in ranked if genre in genres][:1])
