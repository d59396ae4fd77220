"""Prints the genre model card's tables, for all the data and for the groups set aside.

Usage: python benchmarks/genre_card.py DATA
"""

import hashlib
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from engine.cli.genre.labelled import read_examples
from engine.cli.output import Report
from engine.genre.evaluation import Answer, cross_validate, summarise
from engine.genre.lexicon import Example
from engine.genre.training import splits
from engine.genre.views import DEFAULT_METHOD, VIEW_LABELS
from engine.genre.vocabulary import GENRES
from engine.learning.folds import FOLD_SEEDS
from engine.learning.scores import Spread

MEASURES = {
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "top_three": "Right genre in the top three",
    "group_accuracy": "Right group",
    "accepted": "Need no review",
    "accepted_accuracy": "Of those, right",
    "group_named": "Doubtful documents whose group is named",
    "named_group_accuracy": "Of those, right group",
    "calibration_error": "Mean gap between confidence and accuracy",
}


def is_set_aside(group: str) -> bool:
    return int(hashlib.sha256(group.encode()).hexdigest(), 16) % 3 == 0


def right_by_view(answers: Sequence[Answer], view: str) -> float:
    judged = [(a.truth, a.prediction.views[view]) for a in answers if view in a.prediction.views]
    return fmean(truth == max(scores, key=scores.__getitem__) for truth, scores in judged)


def print_tables(examples: Sequence[Example]) -> None:
    runs, aside_runs = [], []
    for seed in FOLD_SEEDS:
        runs.append(cross_validate(examples, DEFAULT_METHOD, seed))
        tested = (one for _, unseen in splits(examples, seed) for one in unseen)
        pairs = zip(tested, runs[-1], strict=True)
        aside_runs.append([answer for one, answer in pairs if is_set_aside(one.group)])
    whole, aside = summarise(DEFAULT_METHOD, runs), summarise(DEFAULT_METHOD, aside_runs)
    for view in sorted({view for answer in runs[0] for view in answer.prediction.views}):
        print(f"| {VIEW_LABELS[view]} | {Spread.of(right_by_view(run, view) for run in runs)} |")
    print(f"| Measure, % | All {len(runs[0])} | The {len(aside_runs[0])} set aside |")
    for field, label in MEASURES.items():
        print(f"| {label} | {getattr(whole, field)} | {getattr(aside, field)} |")
    for slug, genre in GENRES.items():
        if one := whole.by_genre.get(slug):
            print(f"| {genre.label} | {one.documents} | {one.precision} | {one.recall} |")


if __name__ == "__main__":
    with Report(as_json=False) as report:
        print_tables(read_examples(Path(sys.argv[1]), 2, report))
