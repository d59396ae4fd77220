"""`pressmark genre evaluate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.genre.labelled import SCORE_COLUMNS, Method, data_argument, read_examples, score_row
from engine.cli.options import (
    jobs_option,
    json_option,
)
from engine.cli.output import Report, print_table, with_progress
from engine.genre.views import METHODS
from engine.genre.vocabulary import genre_label

if TYPE_CHECKING:
    from engine.genre.evaluation import Evaluation


@click.command()
@data_argument
@click.option("--method", "methods", type=Method, multiple=True, help="[default: all]")
@click.option("--by-genre", is_flag=True, help="Also print each genre's precision and recall.")
@jobs_option
@json_option
def evaluate(data: Path, methods: Sequence[str], by_genre: bool, jobs: int, as_json: bool) -> None:
    """Compare methods in five folds by group, over three seeds. DATA is as for `train`."""
    from engine.genre.evaluation import evaluate

    methods = methods or list(METHODS)
    with Report(as_json, list(SCORE_COLUMNS.values())) as report:
        examples = read_examples(data, jobs, report)
        for method in with_progress(methods, len(methods), "Cross-validating"):
            evaluation = evaluate(examples, method)
            report.add(asdict(evaluation), score_row(evaluation))
            if by_genre and not as_json:
                _print_genres(evaluation)


def _print_genres(evaluation: "Evaluation") -> None:
    rows = (
        (genre_label(slug), scores.documents, scores.precision, scores.recall)
        for slug, scores in evaluation.by_genre.items()
    )
    print_table(("Genre", "Documents", "Precision %", "Recall %"), rows, evaluation.method)
