"""Regions in the pixels of the original images: as a table, or as PAGE-XML."""

from collections.abc import Container, Iterator
from pathlib import PurePosixPath

from django.db.models import QuerySet

from engine.export import Cell
from engine.pages.findings import Kind
from engine.pages.labels import PIXEL_COLUMNS
from engine.pages.page_xml import write_page
from webapp.batching import in_batches
from webapp.documents.models import Page
from webapp.labels.models import Origin
from webapp.pages.models import PageResult, Region
from webapp.parts import analyses

BATCH = 1000
# Each page's text is held meanwhile.
FILLED_AT_ONCE = 25
REGION_COLUMNS = (
    *("path", "sha256", "catalogue_id", "page", "page_file", "kind"),
    *PIXEL_COLUMNS,
    *("confidence", "origin", "confirmed", "model"),
)


def region_rows(results: QuerySet[PageResult], kinds: Container[Kind]) -> Iterator[list[Cell]]:
    for result in results.iterator(BATCH):
        yield from (region_row(result, one) for one in result.regions if one.kind in kinds)


def page_cells(page: Page) -> list[Cell]:
    """The first of REGION_COLUMNS."""
    document = page.document
    return [document.path, document.sha256, document.catalogue_id, page.number, page.file_name]


def region_row(result: PageResult, region: Region) -> list[Cell]:
    raster, origin = result.page.raster, result.origin_of(region)
    return [
        *page_cells(result.page),
        region.kind.value,
        *raster.pixels(region.box),
        *(raster.width_px, raster.height_px),
        *(region.confidence, origin, origin == Origin.REVIEWED, result.model),
    ]


def page_xml_files(results: QuerySet[PageResult]) -> Iterator[tuple[str, bytes]]:
    """One file a page, in a folder for each document."""
    for some in in_batches(results.iterator(BATCH), FILLED_AT_ONCE):
        pages, files = [one.page for one in some], list(map(_page_xml, some))
        for fill in filter(None, (one.fill_page_xml for one in analyses())):
            files = list(fill(list(zip(pages, files, strict=True))))
        for page, file in zip(pages, files, strict=True):
            yield f"{page.document_id}/{PurePosixPath(image_name(page)).stem}.xml", file


def image_name(page: Page) -> str:
    """A page of a PDF or TIFF has no file of its own, so it is named for its number."""
    return page.file_name or f"{PurePosixPath(page.document.path).stem}_{page.number:04}.png"


def _page_xml(result: PageResult) -> bytes:
    raster, regions = result.page.raster, result.regions
    origin = min(map(result.origin_of, regions), key=Origin.values.index, default=result.origin)
    extent = "" if origin == Origin.PREDICTED else result.label_extent
    return write_page(
        image_name(result.page),
        raster.width_px,
        raster.height_px,
        {kind: [raster.stored(one.box) for one in regions if one.kind == kind] for kind in Kind},
        {
            k: [r.confidence for r in regions if r.kind == k and r.confidence is not None]
            for k in Kind
        },
        predicted_absent=[kind for kind, guess in result.guesses.items() if guess is False],
        comments=f"{result.page.document.path}, page {result.page.number}: {origin}{extent}",
        catalogue_id=result.page.document.catalogue_id,
    )
