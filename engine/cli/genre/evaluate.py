"""`pressmark genre evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.encoding import named_encoding
from engine.cli.genre.labelled import (
    SCORE_COLUMNS,
    data_argument,
    examples_by_file,
    score_row,
)
from engine.cli.options import jobs_option, json_option
from engine.cli.output import Report, print_table, with_progress
from engine.errors import InputError
from engine.genre.context.experiment import CLASSIFIER_LABELS, CONTEXT, held_out_answers
from engine.genre.labels import GenreNames, find_labelled
from engine.genre.lexicon import Example
from engine.genre.vocabulary import genre_label
from engine.learning.folds import FOLD_SEEDS

if TYPE_CHECKING:
    from engine.genre.evaluation import Evaluation
    from engine.genre.experiments import Comparison

Classifier = click.Choice(list(CLASSIFIER_LABELS))
TEN_FOLD_COLUMNS = ("Method", "Accuracy %", "Macro-F1 %", "Always the largest class %")
GENRE_COLUMNS = ("Genre", "Documents", "Precision %", "Recall %")


@click.command()
@data_argument
@click.option("--method", "methods", type=Classifier, multiple=True, help="[default: all]")
@click.option("--ten-fold", is_flag=True, help="Run the paper's experiment: ten folds, once.")
@click.option("--against-rest", metavar="GENRE", default="", help="Tell it from all the others.")
@click.option("--genre", "genres", metavar="GENRE", multiple=True, help="Take only these genres.")
@click.option("--by-genre", is_flag=True, help="Also print each genre's precision and recall.")
@jobs_option
@json_option
def evaluate(
    data: Path,
    methods: Sequence[str],
    ten_fold: bool,
    against_rest: str,
    genres: Sequence[str],
    by_genre: bool,
    jobs: int,
    as_json: bool,
) -> None:
    """Compare methods by cross-validation that keeps groups together. DATA is as for `train`.

    It uses five folds over three seeds, as the model card does. With --ten-fold it always prints
    scores by genre and a confusion matrix, and --json adds each document's answer.

    The method "context" also knows the labels of a document's neighbours, in its group or of its
    template, so it shows what reviewing them would add to "combined".
    """
    from engine.genre.experiments import Question

    # A mistyped genre is refused before the documents are read.
    present = {file.genre for file in find_labelled(data, named_encoding())}
    names = GenreNames()
    for genre in present:
        names.resolve(genre)
    question = Question(list(map(names.resolve, genres)), names.resolve(against_rest))
    question.check(present)

    methods = list(dict.fromkeys(methods or CLASSIFIER_LABELS))
    with Report(as_json, TEN_FOLD_COLUMNS if ten_fold else list(SCORE_COLUMNS.values())) as report:
        examples = question.pose(examples_by_file(data, jobs, report))
        if ten_fold:
            _compare_as_the_paper(examples, methods, jobs, report, print_details=not as_json)
        else:
            # Accuracy alone flatters one genre against the rest.
            print_details = (by_genre or bool(against_rest)) and not as_json
            _compare_as_the_model_card(examples, methods, report, print_details)


def _compare_as_the_model_card(
    examples: dict[str, Example], methods: Sequence[str], report: Report, print_details: bool
) -> None:
    from engine.genre.evaluation import evaluate

    for method in with_progress(methods, len(methods), "Cross-validating"):
        given = list(examples.values())
        evaluation = _evaluate_context(given) if method == CONTEXT else evaluate(given, method)
        report.add(asdict(evaluation), score_row(evaluation))
        if print_details:
            _print_genres(evaluation)


def _evaluate_context(examples: Sequence[Example]) -> "Evaluation":
    from engine.genre.evaluation import Answer, summarise
    from engine.genre.training import splits

    runs: list[list[Answer]] = []
    for seed in FOLD_SEEDS:
        runs.append([])
        for seen, unseen in splits(examples, seed):
            answers = held_out_answers(seen, unseen, CONTEXT, seed)
            runs[-1] += map(Answer, (one.genre for one in unseen), answers)
    return summarise(CONTEXT, runs)


def _compare_as_the_paper(
    examples: dict[str, Example],
    methods: Sequence[str],
    jobs: int,
    report: Report,
    print_details: bool,
) -> None:
    for method in methods:
        comparison = _in_ten_folds(examples, method, jobs)
        figures = comparison.accuracy, comparison.macro_f1, comparison.baseline
        report.add(asdict(comparison), [method, *map(_percent, figures)])
        if print_details:
            _print_comparison(comparison)


def _in_ten_folds(examples: dict[str, Example], method: str, jobs: int) -> "Comparison":
    from engine.genre.experiments import Trial, plan_folds, run_trial, summarise

    trials = [Trial(method, held_out) for held_out in plan_folds(examples)]
    answers = []
    for _, outcome in run_each(partial(run_trial, examples), trials, jobs, f"Testing {method}"):
        if isinstance(outcome, Exception):
            raise InputError(str(outcome))
        answers += outcome
    return summarise(method, answers)


def _print_genres(evaluation: "Evaluation") -> None:
    rows = (
        (genre_label(slug), scores.documents, scores.precision, scores.recall)
        for slug, scores in evaluation.by_genre.items()
    )
    print_table(GENRE_COLUMNS, rows, evaluation.method)


def _print_comparison(comparison: "Comparison") -> None:
    from engine.genre.experiments import answer_columns

    rows = (
        (genre_label(one.label), one.support, _percent(one.precision), _percent(one.recall))
        for one in comparison.by_genre
    )
    print_table(GENRE_COLUMNS, rows, comparison.method)
    genres = [one.label for one in comparison.by_genre]
    columns = answer_columns(genres, comparison.confusion)
    matrix = (
        [f"{number} {genre_label(genre)}"]
        + [str(comparison.confusion[genre].get(column, "·")) for column in columns]
        for number, genre in enumerate(genres, start=1)
    )
    headings = [*map(str, range(1, len(genres) + 1)), *columns[len(genres) :]]
    print_table(["Labelled ↓, answered →", *headings], matrix)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"
