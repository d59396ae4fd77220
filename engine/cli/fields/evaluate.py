"""`pressmark fields evaluate`: cross-validates."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import run_each
from engine.cli.fields.options import blaming, data_argument, group_option, read_data
from engine.cli.fields.training_options import training_options
from engine.cli.options import jobs_option, json_option
from engine.cli.output import Report, print_json, print_table
from engine.fields.evaluation import Evaluation, grouped_by_prefix, plan_folds, run_fold, summarise
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment


@click.command()
@data_argument
@training_options
@group_option
@jobs_option
@json_option
def evaluate(data: Path, group_separator: str, jobs: int, as_json: bool, **options: Any) -> None:
    """Cross-validate by document, or by the column `group`, over three fold seeds."""
    with Report(as_json) as report, blaming(report, data):
        fragments = read_data(data, labelled=True)
        evaluation = cross_validate(fragments, Settings(**options), group_separator, jobs)
        if as_json:
            print_json(asdict(evaluation))
        else:
            print_evaluation(evaluation)


def cross_validate(
    fragments: list[Fragment], settings: Settings, group_separator: str, jobs: int
) -> Evaluation:
    folds = plan_folds(grouped_by_prefix(fragments, group_separator))
    answers = []
    for _, result in run_each(partial(run_fold, fragments, settings), folds, jobs, "Folds"):
        if isinstance(result, Exception):
            raise result
        answers.append(result)
    return summarise(answers)


def print_evaluation(evaluation: Evaluation) -> None:
    click.echo(
        f"Accuracy {evaluation.accuracy}, macro-F1 {evaluation.macro_f1} "
        f"({evaluation.folds} folds, {evaluation.seeds} seeds). "
        f"The commonest label alone gets an accuracy of {100 * evaluation.majority_accuracy:.1f}."
    )
    print_table(
        ["Label", "Lines", "Precision", "Recall", "F1"],
        (
            [one.label, one.fragments, one.precision, one.recall, one.f1]
            for one in evaluation.by_label
        ),
    )
