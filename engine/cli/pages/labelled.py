"""What the commands that take labelled pages share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.cli.batch import run_each
from engine.cli.encoding import encoding_option, named_encoding
from engine.cli.options import ExistingPath
from engine.cli.output import Report, print_json, print_table
from engine.errors import InputError
from engine.learning.scores import Spread
from engine.pages.model import Detector

if TYPE_CHECKING:
    from engine.pages.evaluation import Evaluation
    from engine.pages.examples import MeasuredPage
    from engine.pages.training import Job

SCORE_COLUMNS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false_alarms": "False alarms",
    "good_boxes": "Good boxes",
    "usual_precision": "Precision at 1 in 10",
}

seeds_option = click.option(
    "--seeds",
    type=click.IntRange(1, 10),
    default=3,
    show_default=True,
    metavar="N",
    help="How many times to cross-validate, with other folds each time.",
)


files_option = click.option(
    "--files",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to look for the files that do not lie beside their table.",
)


def data_argument(command: Callable[..., None]) -> Callable[..., None]:
    data = click.argument("data", metavar="DATA...", nargs=-1, required=True, type=ExistingPath)
    return data(encoding_option(command))


def read_pages(
    data: Iterable[Path], files: Path | None, jobs: int, report: Report
) -> list["MeasuredPage"]:
    from engine.pages.examples import by_page, measure_labelled_page
    from engine.pages.labels import read_labelled_pages

    labelled = [
        page
        for one in dict.fromkeys(data)
        for page in read_labelled_pages(one, named_encoding(), files)
    ]
    pages: dict[int, MeasuredPage] = {}
    work = by_page(labelled)
    for labels, measured in run_each(measure_labelled_page, work, jobs, "Measuring pages"):
        if isinstance(measured, Exception):
            report.fail(labels[0].path, measured)
        else:
            pages.update(zip(map(id, labels), measured, strict=True))
    if not pages:
        raise InputError("None of the labelled pages could be read.")
    # In their tables' order, so that a kind's folds do not depend on the other kinds' tables.
    return [pages[id(one)] for one in labelled if id(one) in pages]


def fit_all(processes: int, jobs: Sequence["Job"]) -> Iterator[Detector]:
    from engine.pages.training import fit

    for job, detector in run_each(fit, jobs, processes, "Training"):
        if isinstance(detector, Exception):
            raise InputError(f"The {job.kind} detector cannot be trained. {detector}")
        yield detector


def print_evaluations(evaluations: Iterable["Evaluation"], as_json: bool) -> None:
    if as_json:
        for one in evaluations:
            record = asdict(one)
            scores = record.pop("scores")
            print_json(record | scores)
        return
    rows = (
        [one.set, one.kind, one.pages, one.positives, one.books]
        + [_percent(one.scores.get(key)) for key in SCORE_COLUMNS]
        for one in evaluations
    )
    print_table(["Set", "Kind", "Pages", "With it", "Books", *SCORE_COLUMNS.values()], rows)


def _percent(spread: Spread | None) -> str:
    if spread is None:
        return ""
    return str(spread) if spread.deviation else f"{100 * spread.mean:.1f}"
