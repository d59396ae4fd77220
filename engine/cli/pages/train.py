"""`pressmark pages train`."""

from functools import partial
from pathlib import Path

import click

from engine.cli.options import NewFile, jobs_option, json_option
from engine.cli.output import Report
from engine.cli.pages.labelled import (
    data_argument,
    files_option,
    fit_all,
    print_evaluations,
    read_pages,
    seeds_option,
)


@click.command()
@data_argument
@files_option
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@seeds_option
@jobs_option
@json_option
def train(
    data: tuple[Path, ...], files: Path | None, out: Path, seeds: int, jobs: int, as_json: bool
) -> None:
    """Train a model from nothing on outlined pages, and cross-validate it.

    Each DATA is a table of labels (file, footnote, table, and optionally illustration, page and
    book) or a folder with a labels.csv. Boxes (file, page, kind, x0, y0, x1, y1) stand in the
    table beside it that has "regions" for "labels" in its name.
    """
    from engine.pages import training
    from engine.pages.evaluation import evaluate

    fit = partial(fit_all, jobs)
    with Report(as_json) as report:
        pages = read_pages(data, files, jobs, report)
        training.check_trainable(pages)
        answers = training.cross_validate(pages, fit, range(seeds))
        model = training.train(pages, answers, fit)
        model.to_file().save(out)
        print_evaluations(evaluate(answers), as_json)
        if not as_json:
            click.echo(f"Trained on {model.training['pages']:,} pages and saved as {out}.")
