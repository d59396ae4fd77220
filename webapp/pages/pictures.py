"""Illustrations as pictures, each cut from its original, and a table that names them."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from django.db.models import QuerySet
from django.utils.text import slugify

from engine.errors import InputError, ServerError
from engine.export import Cell, csv_chunks
from engine.geometry import Box
from engine.pages.findings import Finding, Kind
from engine.reading.cuttings import cut_pngs
from engine.sandbox import SandboxError
from webapp.batching import batches
from webapp.documents.images import renderers
from webapp.documents.models import PDF_DPI, Page, original_path
from webapp.pages.exports import REGION_COLUMNS, page_cells, region_row
from webapp.pages.models import PageResult
from webapp.parts import analyses
from webapp.runs.soundness import check_stored_files

TABLE_NAME = "illustrations.csv"
COLUMNS = ("picture", "caption", *REGION_COLUMNS, "problem")
NAME_LENGTH = 50
UNREAD = "Its caption has not been read: the page is still to be read, or has no text with places."
UNDRAWN = "This page is labelled as having an illustration, but none is outlined. Review it."


def picture_files(results: QuerySet[PageResult]) -> Iterator[tuple[str, bytes | Iterable[bytes]]]:
    """The table comes last, so that it can say why any picture is missing."""
    with tempfile.TemporaryFile("w+") as rows:
        for result, captions in _with_captions(results.filter(illustration=True)):
            regions = [one for one in result.regions if one.kind == Kind.ILLUSTRATION]
            if not regions:
                print(json.dumps(_row_without_region(result)), file=rows)
                continue
            pngs, problem = _cut(result, [one.box for one in regions])
            for index, region in enumerate(regions):
                name = "" if problem else _name(result.page, index + 1)
                if name:
                    yield name, pngs[index]
                caption = captions.get(region.box)
                remark = problem or (UNREAD if caption is None else "")
                row = [name, caption or "", *region_row(result, region), remark]
                print(json.dumps(row), file=rows)
        rows.seek(0)
        yield TABLE_NAME, csv_chunks(COLUMNS, map(json.loads, rows))


def _with_captions(results: QuerySet[PageResult]) -> Iterator[tuple[PageResult, dict[Box, str]]]:
    """In batches, since a cursor would stay open for as long as the cutting takes."""
    sources = [one.illustrations_on for one in analyses() if one.illustrations_on]
    for page_ids in batches(list(results.values_list("pk", flat=True))):
        read = [source(page_ids) for source in sources]
        for result in list(results.filter(pk__in=page_ids)):
            yield result, {one.box: one.caption for by in read for one in by.get(result.pk, ())}


def _row_without_region(result: PageResult) -> list[Cell]:
    place = page_cells(result.page)
    return ["", "", *place, *[None] * (len(REGION_COLUMNS) - len(place)), UNDRAWN]


def _cut(result: PageResult, boxes: Sequence[Box]) -> tuple[list[bytes], str]:
    """The pictures, or why there are none: a download that has begun cannot fail."""
    page = result.page
    if not page.original_id:
        return [], "This page has no picture."
    stored, turn = original_path(page.original_id), Finding.from_record(result.finding or {}).turn
    try:
        check_stored_files([stored])
        return renderers.call(cut_pngs, stored, page.index, boxes, turn, PDF_DPI), ""
    except (InputError, SandboxError, ServerError) as error:
        return [], str(error)


def _name(page: Page, number: int) -> str:
    stem = slugify(PurePosixPath(page.document.path).stem, allow_unicode=True)[:NAME_LENGTH]
    return f"{page.document_id}/{stem}_{page.number:04}_{number}.png"
