"""`pressmark pages detect`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import find_documents, run_each
from engine.cli.options import (
    jobs_option,
    json_option,
    language_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Report, print_json, print_table
from engine.errors import InputError
from engine.pages import detection
from engine.pages.findings import Finding, Kind
from engine.pages.model import Regions, load_model
from engine.reading.documents import open_file
from engine.reading.formats import format_of, read_head

COLUMNS = ("File", "Page", "Footnotes", "Table")
# A long table is printed in parts, so that memory stays flat.
TABLE_ROWS = 500


@dataclass(frozen=True, slots=True)
class Span:
    path: Path
    indexes: range


@click.command()
@paths_argument
@model_option
@language_option
@jobs_option
@json_option
def detect(
    paths: tuple[Path, ...], model_path: Path | None, language: str, jobs: int, as_json: bool
) -> None:
    """Say of every page whether it has footnotes or tables, and where.

    A scan is judged by its image, so its language changes nothing.
    """
    model = load_model(model_path)
    rows: list[list[object]] = []
    with Report(as_json) as report:
        spans = list(_spans(find_documents(paths), jobs, report))
        for path, number, finding in _findings(spans, model_path, jobs, report):
            found = model.regions_in(finding)
            if as_json:
                print_json({"file": str(path), "page": number} | _record(finding, found))
            else:
                rows.append([path, number, *(_cell(finding, kind, found) for kind in Kind)])
            if len(rows) == TABLE_ROWS:
                print_table(COLUMNS, rows)
                rows.clear()
        if rows:
            print_table(COLUMNS, rows)


def _spans(files: list[Path], jobs: int, report: Report) -> Iterator[Span]:
    counts = dict(run_each(_count_pages, list(filter(_may_be_long, files)), jobs, "Counting pages"))
    for file in files:
        count = counts.get(file, 1)
        if isinstance(count, Exception):
            report.fail(file, count)
        else:
            yield from (Span(file, indexes) for indexes in detection.spans_of(count))


def _may_be_long(file: Path) -> bool:
    # A file that cannot be read is reported when its turn comes.
    with suppress(InputError):
        return format_of(read_head(file)) in ("PDF", "TIFF")
    return False


def _count_pages(file: Path) -> int:
    with open_file(file) as document:
        return document.page_count


def _findings(
    spans: list[Span], model_path: Path | None, jobs: int, report: Report
) -> Iterator[tuple[Path, int, Finding]]:
    work = partial(_detect_span, model_path)
    for span, findings in run_each(work, spans, jobs, "Finding footnotes and tables"):
        if isinstance(findings, Exception):
            report.fail(span.path, _placed(findings, span.indexes, span))
            continue
        for index, finding in zip(span.indexes, findings, strict=True):
            if isinstance(finding, InputError):
                report.fail(span.path, _placed(finding, range(index, index + 1), span))
            else:
                yield span.path, index + 1, finding


def _detect_span(model_path: Path | None, span: Span) -> list[Finding | InputError]:
    return detection.detect([span.path], span.indexes, model_path)


def _placed(error: Exception, indexes: range, span: Span) -> str:
    """Says which pages failed, unless the file has only one or the error says so itself."""
    if span.indexes == range(1) or str(error).startswith("Page "):
        return str(error)
    first, last = indexes.start + 1, indexes.stop
    return f"Page {first}: {error}" if first == last else f"Pages {first} to {last}: {error}"


def _record(finding: Finding, found: Regions) -> dict[str, Any]:
    regions = [
        {"kind": kind, "confidence": confidence, "box": box}
        for kind, boxes in found.items()
        for box, confidence in boxes
    ]
    return {
        **{kind.value: kind in found for kind in Kind},
        "regions": regions,
        **{f"{kind}_confidence": finding[kind].confidence for kind in Kind},
        "turn": finding.turn,
    }


def _cell(finding: Finding, kind: Kind, found: Regions) -> str:
    if kind not in found:
        return "no"
    places = " and ".join(f"{box.y0:.0%} to {box.y1:.0%}" for box, _ in found[kind])
    return f"yes ({finding[kind].confidence:.0%} sure), {places} down"
