"""The notes and tables of any list, and whole documents, as files to take away."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse

from engine.errors import InputError
from engine.export import TABLE_FORMATS
from engine.pages.contents import Note, Table
from engine.pages.writers import spreadsheets
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.page_contents import with_contents
from engine.pages.writers.wholes import PLACE_COLUMNS, ReadPage, Whole, Work
from webapp.batching import in_batches
from webapp.contents import summaries
from webapp.contents.current import PAGES_AT_ONCE, with_parts
from webapp.contents.marks import as_they_stand
from webapp.contents.models import PageContents, Passage
from webapp.contents.passages import after_gaps
from webapp.documents.models import Document, Page
from webapp.text.downloads import download_name
from webapp.text.models import TextLayer
from webapp.ui.exports import EXPORT_BATCH, check_zip_members, download_response, table_response

# A page's layer takes some hundred kB once it is unpacked.
LAYERS_AT_ONCE = 25


def notes_response(passages: QuerySet[Passage], extension: str) -> StreamingHttpResponse:
    chunks = spreadsheets.note_chunks(whole_notes(passages), extension)
    return download_response(f"notes.{extension}", TABLE_FORMATS[extension].media_type, chunks)


def tables_response(passages: QuerySet[Passage], extension: str) -> StreamingHttpResponse:
    if extension == "xlsx" and passages.order_by()[spreadsheets.MOST_SHEETS :].exists():
        raise InputError(
            f"A workbook takes at most {spreadsheets.MOST_SHEETS:,} tables. Narrow the list, or "
            "export them as CSV files."
        )
    if extension == "csv":
        check_zip_members(passages.count(), "Narrow the list, or export the tables as JSON.")
    name, media_type, chunks = spreadsheets.TABLE_FILES[extension]
    return download_response(name, media_type, chunks(whole_tables(passages)))


def captions_response(passages: QuerySet[Passage], extension: str) -> StreamingHttpResponse:
    work = (f"document__{name}" for name in ("path", "catalogue_id", "title", "year"))
    place = *work, "number", "last_number", "position"
    rows = passages.values_list(*place, "kind", "caption").iterator(EXPORT_BATCH)
    return table_response("captions", extension, (*PLACE_COLUMNS, "kind", "caption"), rows)


def document_response(document: Document, format: str) -> StreamingHttpResponse:
    writer = DOCUMENT_FORMATS[format]
    gaps = after_gaps(document.pk, 1, document.page_count)
    pages = (
        read._replace(notice=_notice_on(page), follows_gap=page.number in gaps)
        for page, read in _read(document.pages.all())
    )
    chunks = writer.chunks(_work(document), pages)
    return download_response(download_name(document) + writer.ending, writer.media_type, chunks)


def fill_page_xml(files: Sequence[tuple[Page, bytes]]) -> list[bytes]:
    pages = as_they_stand([page for page, _ in files])
    return [with_contents(xml, pages[page.pk], page.raster) for page, xml in files]


def _read(pages: QuerySet[Page]) -> Iterator[tuple[Page, ReadPage]]:
    for some in in_batches(pages.defer("text").order_by("number").iterator(), LAYERS_AT_ONCE):
        yield from zip(some, as_they_stand(some).values(), strict=True)


def _notice_on(page: Page) -> str:
    return summaries.notice_on(page, PageContents.objects.only("lack").filter(pk=page.pk).first())


def whole_notes(passages: QuerySet[Passage]) -> Iterator[Whole[Note]]:
    for some in in_batches(with_parts(passages.iterator(EXPORT_BATCH)), PAGES_AT_ONCE):
        page_ids = {one.page_id for _, parts in some for one in parts}
        layers = TextLayer.objects.filter(page__in=page_ids, is_in_use=True)
        sources = dict(layers.values_list("page", "source"))
        for passage, parts in some:
            whole: Whole[Note] = _whole(passage)
            whole.parts = [one.part for one in parts if isinstance(one.part, Note)]
            whole.origins = [sources.get(one.page_id, "") for one in parts]
            yield whole


def whole_tables(passages: QuerySet[Passage]) -> Iterator[Whole[Table]]:
    """One that has just gone is left out."""
    for passage in passages.iterator(EXPORT_BATCH):
        whole: Whole[Table] = _whole(passage)
        span = passage.number, passage.last_number
        for _, page in _read(Page.objects.filter(document=passage.document_id, number__range=span)):
            if (position := passage.position_on(page.number)) <= len(page.contents.tables):
                whole.parts.append(page.marked_table(position - 1))
                whole.origins.append(page.layer.source)
        if len(whole.parts) == len(passage.numbers):
            yield whole


def _whole(passage: Passage) -> Whole[Any]:
    return Whole(passage.number, passage.position, work=_work(passage.document))


def _work(document: Document) -> Work:
    return Work(document.path, document.catalogue_id, document.title, document.year, document.name)
