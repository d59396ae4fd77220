"""`pressmark pages detect`. The detectors are imported late, to spare the process that prints."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.options import (
    jobs_option,
    json_option,
    language_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Report, print_json, print_table
from engine.cli.pages.spans import Span, each_page
from engine.errors import InputError
from engine.pages.findings import Finding, Kind, Regions

COLUMNS = ("File", "Page", "Footnotes", "Table", "Illustration")
# A long table is printed in parts, so that memory stays flat.
TABLE_ROWS = 500


@click.command()
@paths_argument
@model_option
@language_option
@jobs_option
@json_option
def detect(
    paths: tuple[Path, ...], model_path: Path | None, language: str, jobs: int, as_json: bool
) -> None:
    """Say of every page whether it has footnotes, tables or illustrations, and where.

    A scan is judged by its image, so its language changes nothing.
    """
    if model_path:
        from engine.pages.model import load_model

        # A wrong file is refused once, and not for each page.
        load_model(model_path)
    rows: list[list[object]] = []
    with Report(as_json) as report:
        work = partial(_detect_span, model_path)
        pages = each_page(work, paths, jobs, report, "Finding regions")
        for path, number, (finding, found) in pages:
            if as_json:
                print_json({"file": str(path), "page": number} | _record(finding, found))
            else:
                rows.append([path, number, *(_cell(finding, kind, found) for kind in Kind)])
            if len(rows) == TABLE_ROWS:
                print_table(COLUMNS, rows)
                rows.clear()
        if rows:
            print_table(COLUMNS, rows)


def _detect_span(model_path: Path | None, span: Span) -> list[tuple[Finding, Regions] | InputError]:
    from engine.pages import detection
    from engine.pages.model import load_model

    model = load_model(model_path)
    return [
        one if isinstance(one, InputError) else (one, model.regions_in(one))
        for one in detection.detect([span.path], span.indexes, model_path)
    ]


def _record(finding: Finding, found: Regions) -> dict[str, Any]:
    regions = [
        {"kind": kind, "confidence": confidence, "box": box}
        for kind, boxes in found.items()
        for box, confidence in boxes
    ]
    # Of a kind that the model lacks, it says neither yes nor no.
    known = finding.candidates
    return {
        **{kind.value: kind in found if kind in known else None for kind in Kind},
        "regions": regions,
        **{
            f"{kind}_confidence": known[kind].confidence if kind in known else None for kind in Kind
        },
        "turn": finding.turn,
    }


def _cell(finding: Finding, kind: Kind, found: Regions) -> str:
    if kind not in found:
        return "no" if kind in finding.candidates else "not sought"
    places = " and ".join(f"{box.y0:.0%} to {box.y1:.0%}" for box, _ in found[kind])
    return f"yes ({finding[kind].confidence:.0%} sure), {places} down"
