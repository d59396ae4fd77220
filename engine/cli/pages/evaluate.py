"""`pressmark pages evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.options import ExistingFile, jobs_option, json_option
from engine.cli.output import Report
from engine.cli.pages.labelled import (
    data_argument,
    files_option,
    fit_all,
    print_evaluations,
    read_pages,
    seeds_option,
)
from engine.pages.model import PageModel, load_model

if TYPE_CHECKING:
    from engine.pages.evaluation import Answers
    from engine.pages.examples import MeasuredPage


@click.command()
@data_argument
@files_option
@click.option("--model", "model_path", type=ExistingFile, help="Score this model as it is.")
@click.option("--shipped", is_flag=True, help="Score the shipped model as it is.")
@seeds_option
@jobs_option
@json_option
def evaluate(
    data: tuple[Path, ...],
    files: Path | None,
    model_path: Path | None,
    shipped: bool,
    seeds: int,
    jobs: int,
    as_json: bool,
) -> None:
    """Cross-validate the method in five folds by book, and score each DATA, in percent.

    DATA is as for `train`. A good box overlaps the true one by half or more. The last column is
    the precision to expect where one page in ten has that kind of region.
    """
    from engine.pages import evaluation, training

    if model_path and shipped:
        raise click.UsageError("Give --model or --shipped, not both.")
    model = load_model(model_path) if model_path or shipped else None
    with Report(as_json) as report:
        pages = read_pages(data, files, jobs, report)
        if model:
            answers = _answers_of(model, pages)
        else:
            answers = training.cross_validate(pages, partial(fit_all, jobs), range(seeds))
        print_evaluations(evaluation.evaluate(answers), as_json)


def _answers_of(model: PageModel, pages: Sequence["MeasuredPage"]) -> "Answers":
    from engine.pages.evaluation import Answer

    if seen := sum(one.checksum in model.checksums for one in pages):
        click.echo(f"The model was trained on {seen:,} of these pages: scores run high.", err=True)
    found = [(one.page, model.find(one.sought)) for one in pages]
    return {
        kind: [[Answer(p, f[kind], model.thresholds[kind]) for p, f in found if kind in p.label]]
        for kind in model.detectors
    }
