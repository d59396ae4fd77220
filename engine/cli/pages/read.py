"""`pressmark pages read`."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import click

from engine.cli.batch import find_documents
from engine.cli.options import (
    jobs_option,
    json_option,
    language_option,
    model_option,
    paths_argument,
)
from engine.cli.output import Report, harmless, print_json, print_table
from engine.cli.pages.exporting import FORMATS, Reading, open_export
from engine.cli.pages.spans import Span, each_page
from engine.errors import InputError
from engine.pages import detection, grids, notes, readers
from engine.pages.captions import caption_of
from engine.pages.contents import Contents, Note, Table, as_record, from_record
from engine.pages.findings import Kind
from engine.pages.model import PageModel, load_model
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.sheets import name_of
from engine.pages.writers.wholes import ReadPage
from engine.reading.documents import open_document
from engine.reading.preparation import PAGE_PX
from engine.text.documents import FileText, raster_of
from engine.text.ink import as_positive
from engine.text.layer import Gap, Layer
from engine.text.packing import rounded

UNPLACED = "Its text does not say where its words stand, so only marked notes can be read from it"


@click.command()
@paths_argument
@click.option(
    "--format",
    "formats",
    type=click.Choice(FORMATS),
    multiple=True,
    help="Write what is read as such files. May be given several times.",
)
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Where to write them. Files of the same names are replaced.",
)
@model_option
@language_option
@jobs_option
@json_option
def read(
    paths: tuple[Path, ...],
    formats: tuple[str, ...],
    folder: Path | None,
    model_path: Path | None,
    language: str,
    jobs: int,
    as_json: bool,
) -> None:
    """Read every page's footnotes, tables and captions.

    The text is a PDF's own, that of a file beside an image, or else OCR. That reads only the pages
    that have any of these, unless a whole document is to be written.
    """
    if bool(formats) != bool(folder):
        raise click.UsageError("Give --format and --out together, or neither.")
    load_model(model_path)
    files = find_documents(paths)
    is_whole = not DOCUMENT_FORMATS.keys().isdisjoint(formats)
    work = partial(_read_span, model_path, language, is_whole, bool(formats))
    with (
        Report(as_json) as report,
        open_export(files, folder) if folder else nullcontext() as export,
    ):
        before = None
        for path, number, reading in each_page(work, files, jobs, report, "Reading"):
            page, last = (
                reading.page,
                before[1] if before and before[0] == (path, number - 1) else None,
            )
            before = (path, number), page.contents
            if as_json:
                print_json({"file": str(path), "page": number} | _record(page, last or Contents()))
            elif page.notice:
                click.echo(harmless(f"{path}, page {number}: {page.notice}"), err=True)
            if export:
                export.add(path, reading)
            elif not as_json:
                _show(f"{path}, page {number}", page.contents)
        for written in export.write(formats) if export else ():
            if not as_json:
                click.echo(harmless(f"Wrote {written}"))


def _read_span(
    model_path: Path | None, language: str, is_whole: bool, keeps_layers: bool, span: Span
) -> list[Reading | InputError]:
    model = load_model(model_path)
    readings: list[Reading | InputError] = []
    with open_document([span.path]) as document:
        text = FileText(document, [span.path], language, with_words=True)
        for index in span.indexes:
            try:
                one = _read_page(model, text, index, is_whole)
                readings.append(
                    one if keeps_layers else one._replace(page=one.page._replace(layer=Layer()))
                )
            except InputError as error:
                readings.append(InputError(str(error)))
            text.pages.pop(index, None)
    return readings


def _read_page(model: PageModel, text: FileText, index: int, is_whole: bool) -> Reading:
    # A PDF's text and picture serve both the finding and the reading.
    own = text[index].layers[:1] if text.document.format == "PDF" else ()
    grey = text.document.render_quickly(index, PAGE_PX)
    finding = detection.find_on_page(model, grey, own)
    found = model.regions_in(finding)
    page = ReadPage(index + 1, Layer(), Contents())
    if found or is_whole:
        regions = {kind: [box for box, _ in boxes] for kind, boxes in found.items()}
        is_told = not is_whole and _has_only_captioned_pictures(text[index].layer, regions)
        # Rounded as a site stores them, so that the site and the command agree.
        layer = rounded((text[index] if is_told else text.whole(index)).layer)
        # Only tables are read from the picture. Detection has left it as it was drawn.
        positive = as_positive(grey) if Kind.TABLE in regions else None
        contents = readers.read_page(text.document, index, layer, regions, grey=positive)
        record = as_record(contents)
        trouble = "" if is_told else text.trouble([index])
        trouble = trouble or (UNPLACED if found and _is_unplaced(layer) else "")
        page = ReadPage(index + 1, layer, from_record(record), notice=trouble and f"{trouble}.")
    sought = {kind: found.get(kind, []) for kind in finding.candidates}
    return Reading(page, raster_of(text.document, index), sought)


def _has_only_captioned_pictures(layer: Layer, regions: readers.Boxes) -> bool:
    """Then OCR would add nothing but the lettering of a chart, at the cost of fifty pages."""
    return (
        layer.gap == Gap.UNCOVERED
        and regions.keys() == {Kind.ILLUSTRATION}
        and all(caption_of(layer, box).text for box in regions[Kind.ILLUSTRATION])
    )


def _is_unplaced(layer: Layer) -> bool:
    return not layer.is_empty and not any(line.box for line in layer.lines)


def _show(place: str, contents: Contents) -> None:
    if contents.notes:
        rows = ([n.marker, n.anchor.words if n.anchor else "", n.text] for n in contents.notes)
        print_table(("Note", "After", "Text"), rows, harmless(place))
    for table in filter(lambda table: table.cells, contents.tables):
        texts = {(cell.row, cell.column): cell.text for cell in table.cells}
        height, width = (max(ends) + 1 for ends in zip(*texts, strict=True))
        rows = ([texts.get((row, at), "") for at in range(width)] for row in range(height))
        print_table(
            [name_of((0, at))[:-1] for at in range(width)],
            rows,
            harmless(f"{place}. {table.caption}"),
        )
    for picture in contents.illustrations:
        click.echo(harmless(f"{place}. Illustration. {picture.caption}"))


def _record(page: ReadPage, before: Contents) -> dict[str, Any]:
    """`before` are those of the file's page before."""
    contents = page.contents
    return {
        "notes": list(map(_note, contents.notes)),
        "tables": list(map(_table, contents.tables)),
        "illustrations": [{"box": x.box, "caption": x.caption} for x in contents.illustrations],
        "continues_note": any(map(notes.continues, before.notes[-1:], contents.notes)),
        "continues_table": any(map(grids.continues, before.tables[-1:], contents.tables)),
        "notice": page.notice,
    }


def _note(note: Note) -> dict[str, Any]:
    anchor = note.anchor.words if note.anchor else ""
    return {"marker": note.marker, "text": note.text, "anchor": anchor, "boxes": note.boxes}


def _table(table: Table) -> dict[str, Any]:
    cells = list(map(vars, table.cells))
    return {
        "box": table.box,
        "cells": cells,
        "header_rows": table.header_rows,
        "caption": table.caption,
    }
