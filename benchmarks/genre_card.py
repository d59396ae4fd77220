"""Prints the genre model card's tables.

Usage: python benchmarks/genre_card.py DATA...
"""

import csv
import hashlib
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from engine.cli.genre.labelled import examples_by_file
from engine.cli.output import Report
from engine.genre.evaluation import Answer, cross_validate, summarise
from engine.genre.lexicon import Example
from engine.genre.training import splits, train
from engine.genre.views import DEFAULT_METHOD, VIEW_LABELS
from engine.genre.vocabulary import GENRES, OTHER
from engine.learning.folds import FOLD_SEEDS
from engine.learning.scores import Spread

MEASURES = {
    "accuracy": "Right",
    "top_three": "In the top three",
    "accepted": "Need no review",
    "accepted_accuracy": "Of those, right",
    "calibration_error": "Gap between confidence and accuracy",
}
FIRST, FURTHER = list(GENRES)[:19], [genre for genre in list(GENRES)[19:] if genre != OTHER]
LARGER_LANGUAGE = 9
# Each takes every fifth genre out of training.
ROUNDS = 5

Labelled = tuple[Example, str]


def is_set_aside(group: str) -> bool:
    return int(hashlib.sha256(group.encode()).hexdigest(), 16) % 3 == 0


PARTS: dict[str, Callable[[Example, str], bool]] = {
    "All": lambda one, language: True,
    "English, the first 19 genres": lambda one, code: code == "en" and one.genre in FIRST,
    "Other languages": lambda one, language: language != "en",
    "The further genres": lambda one, language: one.genre in FURTHER,
}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def right_by_view(answers: Sequence[Answer], view: str) -> float:
    judged = [(a.truth, a.prediction.views[view]) for a in answers if view in a.prediction.views]
    return fmean(truth == max(scores, key=scores.__getitem__) for truth, scores in judged)


def in_folds(labelled: Sequence[Labelled]) -> None:
    examples = [one for one, _ in labelled]
    language = {id(one): code for one, code in labelled}
    runs = []
    for seed in FOLD_SEEDS:
        tested = (one for _, unseen in splits(examples, seed) for one in unseen)
        runs.append(list(zip(tested, cross_validate(examples, DEFAULT_METHOD, seed), strict=True)))
    row("%", "Documents", *MEASURES.values(), "Right, of those set aside")
    for name, has in PARTS.items():
        own = [[pair for pair in run if has(pair[0], language[id(pair[0])])] for run in runs]
        scores = summarise(DEFAULT_METHOD, [[answer for _, answer in run] for run in own])
        aside = [[answer.right for one, answer in run if is_set_aside(one.group)] for run in own]
        measured = (getattr(scores, field) for field in MEASURES)
        row(name, len(own[0]), *measured, f"{Spread.of(map(fmean, aside))} of {len(aside[0])}")
    answers = [[answer for _, answer in run] for run in runs]
    for view in sorted({view for answer in answers[0] for view in answer.prediction.views}):
        row(VIEW_LABELS[view], Spread.of(right_by_view(run, view) for run in answers))
    whole = summarise(DEFAULT_METHOD, answers)
    row("Doubtful, but the group is named", whole.group_named, whole.named_group_accuracy)
    for slug, genre in GENRES.items():
        if one := whole.by_genre.get(slug):
            row(genre.label, one.documents, one.precision, one.recall)


def answers_without(examples: Sequence[Example], left_out: Sequence[Example]) -> list[Answer]:
    """From a model that saw nothing of their groups."""
    groups = {one.group for one in left_out}
    model = train([one for one in examples if one.group not in groups])
    return [Answer(one.genre, model.predict(one.features)) for one in left_out]


def languages_left_out(labelled: Sequence[Labelled]) -> None:
    row("Left out", "Documents", "Right", "Need no review", "Of those, right")
    for code, count in Counter(code for _, code in labelled).most_common():
        if code != "en" and count >= LARGER_LANGUAGE:
            own = [one for one, language in labelled if language == code]
            answers = answers_without([one for one, _ in labelled], own)
            sure = [answer.right for answer in answers if not answer.prediction.needs_review]
            row(code, count, sum(answer.right for answer in answers), len(sure), sum(sure))


def genres_left_out(examples: Sequence[Example]) -> None:
    """A model has no cue's weight for a genre that it was not trained on."""
    genres, answers = [genre for genre in GENRES if genre != OTHER], []
    for start in range(ROUNDS):
        own = [one for one in examples if one.genre in genres[start::ROUNDS]]
        answers += answers_without(examples, own)
    row("Left out", "Documents", "“None of these”", "A doubtful genre", "A sure genre")
    for name, is_further in (("One of the first 19", False), ("A further genre", True)):
        given = [answer.prediction for answer in answers if (answer.truth in FURTHER) == is_further]
        kinds = Counter(None if one.genre == OTHER else one.needs_review for one in given)
        row(name, len(given), kinds[None], kinds[True], kinds[False])


def read_labelled(folder: Path, report: Report) -> list[Labelled]:
    """With the language that its table gives, or else the one that was found."""
    with (folder / "labels.csv").open(encoding="utf-8") as table:
        given = {str(folder / line["file"]): line.get("language") for line in csv.DictReader(table)}
    examples = examples_by_file(folder, 2, report)
    return [(one, given[file] or one.features.language or "en") for file, one in examples.items()]


if __name__ == "__main__":
    with Report(as_json=False) as report:
        pooled = [one for folder in sys.argv[1:] for one in read_labelled(Path(folder), report)]
    in_folds(pooled)
    languages_left_out(pooled)
    genres_left_out([one for one, _ in pooled])
