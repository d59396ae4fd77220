"""`pressmark fields train`: trains a model on labelled fragments."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from engine.cli.fields.evaluate import cross_validate, print_evaluation
from engine.cli.fields.options import blaming, data_argument, group_option, read_data
from engine.cli.fields.training_options import training_options
from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report
from engine.errors import InputError
from engine.fields import training
from engine.patterns.settings import Settings


@click.command()
@data_argument
@click.option("--out", type=NewFile, required=True, help="Where to write the model.")
@click.option("--evaluate", "scored", is_flag=True, help="Cross-validate too, and keep the scores.")
@training_options
@group_option
@jobs_option
@json_option
def train(
    data: Path,
    out: Path,
    scored: bool,
    group_separator: str,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Mine patterns, select features and train a model."""
    if out.resolve() == data.resolve():
        raise click.BadParameter("The model would replace the data.", param_hint="--out")
    columns = ["Model", "Documents", "Lines", "Patterns", "Features"]
    with Report(as_json, columns) as report, blaming(report, data):
        fragments, settings = read_data(data, labelled=True), Settings(**options)
        model = training.train(fragments, settings)
        if scored:
            evaluation = cross_validate(fragments, settings, group_separator, jobs)
            model = replace(model, scores=asdict(evaluation))
            if not as_json:
                print_evaluation(evaluation)
        try:
            model.save(out)
        except InputError as error:
            report.fail(out, error)
            return
        summary = {"model": str(out), "features": len(model.features), **model.training}
        shown = ("model", "documents", "fragments", "patterns", "features")
        report.add(summary | {"scores": model.scores}, [summary[key] for key in shown])
