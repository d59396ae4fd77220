"""Context as a classifier in the experiments.

Folds by group leave a document no labelled neighbour, so context would have nothing to go by.
The model is therefore trained as for any method, and the held-out documents are then judged a fifth
at a time, knowing the labels of the other four fifths. Folders are ignored: they may name genres.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.genre.context.carrying import carry
from engine.genre.context.shelf import Member, Shelf
from engine.genre.context.signatures import signature_of
from engine.genre.lexicon import Example
from engine.genre.prediction import Prediction
from engine.genre.views import DEFAULT_METHOD, METHOD_LABELS

CONTEXT = "context"
# All that an experiment can compare. Context makes no model, so it is not among those to train.
CLASSIFIER_LABELS = METHOD_LABELS | {CONTEXT: "Context (with neighbours' labels)"}
TURNS = 5


def held_out_answers(
    seen: Sequence[Example], unseen: Sequence[Example], method: str, seed: int
) -> list[Prediction]:
    """Of any of the classifiers."""
    # Late, since it brings SciPy, which would slow the start of every command.
    from engine.genre.training import train

    model = train(seen, DEFAULT_METHOD if method == CONTEXT else method, seed)
    answers = [model.predict(one.features) for one in unseen]
    return in_context(unseen, answers) if method == CONTEXT else answers


def in_context(examples: Sequence[Example], alone: Sequence[Prediction]) -> list[Prediction]:
    shelf = Shelf(
        Member(answer.scores, signature_of(one.features), one.genre, group=one.group)
        for one, answer in zip(examples, alone, strict=True)
    )
    truth, answers = shelf.labels.copy(), list(alone)
    by_group = np.argsort([one.group for one in examples], kind="stable")
    for turn in range(TURNS):
        shelf.labels = truth.copy()
        shelf.labels[by_group[turn::TURNS]] = -1
        for place, carried in carry(shelf).items():
            pairs = zip(shelf.genres, carried.probabilities.tolist(), strict=True)
            answers[place] = replace(
                alone[place],
                genre=carried.genre,
                confidence=carried.confidence,
                needs_review=carried.needs_review(alone[place].needs_review),
                scores=dict(sorted(pairs, key=lambda pair: -pair[1])),
                group="" if carried.is_changed else alone[place].group,
            )
    return answers
