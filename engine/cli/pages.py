"""`pressmark pages`: find footnotes, and train and score the model that finds them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.options import (
    ExistingFile,
    ExistingPath,
    NewFile,
    jobs_option,
    json_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Commands, Report, print_json, print_table
from engine.errors import InputError
from engine.learning.scores import Spread
from engine.pages.detection import detect, spans_of
from engine.pages.model import SHIPPED_MODEL, Finding, Kind, PageModel
from engine.reading.documents import open_file
from engine.reading.formats import format_of, read_head

# scikit-learn takes a second to load, so only the commands that learn import it.
if TYPE_CHECKING:
    from engine.pages.training import Example

SCORE_TITLES = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false_alarms": "False alarms on other pages",
    "good_boxes": "Hits whose box overlaps by half",
    "brier": "Brier score of the confidence",
}


@dataclass(frozen=True)
class Span:
    path: Path
    indexes: range


@click.group(cls=Commands)
def pages() -> None:
    """Find the pages that have footnotes."""


@pages.command("detect")
@paths_argument
@model_option
@jobs_option
@json_option
def detect_command(
    paths: tuple[Path, ...], model_path: Path | None, jobs: int, as_json: bool
) -> None:
    """Say of every page whether it has footnotes, and where. Tables are not detected."""
    work = partial(_detect_span, PageModel.load(model_path or SHIPPED_MODEL))
    with Report(as_json, ["File", "Page", "Footnotes", "Confidence", "Place"]) as report:
        spans = list(_spans(find_documents(paths), jobs, report))
        for span, findings in run_each(work, spans, jobs, "Looking for footnotes"):
            if isinstance(findings, Exception):
                report.fail(span.path, findings)
                continue
            for index, finding in zip(span.indexes, findings, strict=True):
                record = {"file": str(span.path), "page": index + 1} | _record(finding)
                report.add(record, [span.path, index + 1, *_cells(finding)])


@pages.command()
@click.argument("data", type=ExistingPath)
@click.option("--out", type=NewFile, required=True, metavar="MODEL", help="The file to write.")
@jobs_option
@json_option
def train(data: Path, out: Path, jobs: int, as_json: bool) -> None:
    """Train a model. DATA is a table of file, book and footnote, or a folder with labels.csv."""
    from engine.pages import evaluation

    with Report(as_json) as report:
        model = evaluation.train(_examples(data, jobs, report))
        try:
            model.save(out)
        except OSError as error:
            raise InputError(f"{out} cannot be written: {error.strerror}.") from None
        scores = {name: Spread(**spread) for name, spread in model.scores.items()}
        _print_scores(model.training, scores, as_json)


@pages.command()
@click.argument("data", type=ExistingPath)
@click.option("--model", "model_path", type=ExistingFile, help="Score this model as it is.")
@jobs_option
@json_option
def evaluate(data: Path, model_path: Path | None, jobs: int, as_json: bool) -> None:
    """Cross-validate the method on DATA, in five folds by book with three seeds."""
    from engine.pages import evaluation

    model = PageModel.load(model_path) if model_path else None
    with Report(as_json) as report:
        examples = _examples(data, jobs, report)
        if model:
            findings = [model.find(example.features) for example in examples]
            figures = evaluation.score_findings(examples, findings)
            scores = {name: Spread.of([figure]) for name, figure in figures.items()}
        else:
            scores = evaluation.cross_validate(examples)
        _print_scores(evaluation.count_examples(examples), scores, as_json)


def _spans(files: list[Path], jobs: int, report: Report) -> Iterator[Span]:
    counts = dict(run_each(_count_pages, list(filter(_may_be_long, files)), jobs, "Counting pages"))
    for file in files:
        count = counts.get(file, 1)
        if isinstance(count, Exception):
            report.fail(file, count)
        else:
            yield from (Span(file, indexes) for indexes in spans_of(count))


def _may_be_long(file: Path) -> bool:
    # A file that cannot be read is reported when its turn comes.
    with suppress(InputError):
        return format_of(read_head(file)) in ("PDF", "TIFF")
    return False


def _count_pages(file: Path) -> int:
    with open_file(file) as document:
        return document.page_count


def _detect_span(model: PageModel, span: Span) -> list[Finding]:
    return detect([span.path], span.indexes, model)


def _record(finding: Finding) -> dict[str, Any]:
    return {kind.value: finding.has(kind) for kind in Kind} | asdict(finding)


def _cells(finding: Finding) -> list[str]:
    return [
        "yes" if finding.has(Kind.FOOTNOTE) else "no",
        f"{finding.footnote_confidence:.0%}",
        ", ".join(f"{region.box.y0:.0%} to {region.box.y1:.0%} down" for region in finding.regions),
    ]


def _examples(data: Path, jobs: int, report: Report) -> list["Example"]:
    from engine.pages.labels import measure_labelled_page, read_labelled_pages
    from engine.pages.training import Example

    examples = []
    labelled = read_labelled_pages(data)
    for page, features in run_each(measure_labelled_page, labelled, jobs, "Measuring pages"):
        if isinstance(features, Exception):
            report.fail(page.path, features)
        else:
            examples.append(Example(page, features))
    if not examples:
        raise InputError("None of the labelled pages could be read.")
    return examples


def _print_scores(counts: dict[str, int], scores: dict[str, Spread], as_json: bool) -> None:
    if as_json:
        print_json(counts | {name: asdict(spread) for name, spread in scores.items()})
        return
    click.echo("{pages} pages of {books} books, {footnote_pages} with footnotes".format(**counts))
    rows = [
        (SCORE_TITLES[name], spread if spread.deviation else f"{100 * spread.mean:.1f}")
        for name, spread in scores.items()
    ]
    print_table(["Score", "%"], rows)
