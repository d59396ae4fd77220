"""`pressmark pages read`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from engine.cli.options import (
    jobs_option,
    json_option,
    language_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Report, harmless, print_json
from engine.cli.pages.spans import Span, each_page
from engine.errors import InputError
from engine.pages import detection, readers
from engine.pages.contents import Contents, Note, Table
from engine.pages.model import PageModel, load_model
from engine.reading.documents import open_document
from engine.text.documents import FileText
from engine.text.packing import pack, unpack


class Reading(NamedTuple):
    contents: Contents
    # Why its text is lacking or in doubt, if it has regions.
    trouble: str = ""


@click.command()
@paths_argument
@model_option
@language_option
@jobs_option
@json_option
def read(
    paths: tuple[Path, ...], model_path: Path | None, language: str, jobs: int, as_json: bool
) -> None:
    """Read every page's footnotes, tables and captions.

    The text is a PDF's own, that of a file beside an image, or else OCR of the pages that have any.
    """
    load_model(model_path)
    work = partial(_read_span, model_path, language)
    with Report(as_json) as report:
        for path, number, reading in each_page(work, paths, jobs, report, "Reading"):
            if as_json:
                print_json({"file": str(path), "page": number} | _record(reading))
            else:
                for note in reading.contents.notes:
                    click.echo(harmless(f"{path}, page {number}: {note.marker} {note.text}"))


def _read_span(model_path: Path | None, language: str, span: Span) -> list[Reading | InputError]:
    model = load_model(model_path)
    readings: list[Reading | InputError] = []
    with open_document([span.path]) as document:
        text = FileText(document, [span.path], language, with_words=True)
        for index in span.indexes:
            try:
                readings.append(_read_page(model, text, index))
            except InputError as error:
                readings.append(InputError(str(error)))
    return readings


def _read_page(model: PageModel, text: FileText, index: int) -> Reading:
    found = model.regions_in(detection.find_on(model, detection.view_of(text.document, index)))
    if not found:
        return Reading(Contents())
    # Rounded as a site stores it, so that the site and the command agree.
    layer = unpack(pack(text.whole(index).layer))
    regions = {kind: [box for box, _ in boxes] for kind, boxes in found.items()}
    contents = readers.read_page(text.document, index, layer, regions)
    return Reading(contents, text.trouble([index]))


def _record(reading: Reading) -> dict[str, Any]:
    contents = readers.from_record(readers.as_record(reading.contents))
    return {
        "notes": list(map(_note, contents.notes)),
        "tables": list(map(_table, contents.tables)),
        "illustrations": [{"box": x.box, "caption": x.caption} for x in contents.illustrations],
        "note": reading.trouble and f"{reading.trouble}.",
    }


def _note(note: Note) -> dict[str, Any]:
    anchor = note.anchor.words if note.anchor else ""
    return {"marker": note.marker, "text": note.text, "anchor": anchor, "boxes": note.boxes}


def _table(table: Table) -> dict[str, Any]:
    cells = list(map(asdict, table.cells))
    return {
        "box": table.box,
        "cells": cells,
        "header_rows": table.header_rows,
        "caption": table.caption,
    }
