"""Any list of documents as the members of a BagIt bag, a folder for each document."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from importlib.metadata import version

from django.conf import settings
from django.utils.timezone import localdate

from engine.catalogue.bag import Bag
from engine.catalogue.mets import DERIVED, FULLTEXT, ORIGINAL, MetsFile, write_mets
from engine.catalogue.titles import full_title
from engine.export import csv_chunks
from engine.packages.package import STATE_FILE
from engine.packing import Member, chunks_of
from engine.pages.writers import spreadsheets
from engine.pages.writers.wholes import Part, Whole
from engine.reading.sections import Section
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Layer
from webapp.batching import in_batches
from webapp.contents import exports, filters
from webapp.documents.models import Page
from webapp.intake import models as intake
from webapp.packaging import state
from webapp.packaging.items import Fault, Item
from webapp.packaging.originals import originals_of, sound_path
from webapp.text.layers import rows_by_page

PAGES_AT_ONCE = 50


def bag_members(items: Iterable[Item]) -> Iterator[Member]:
    """Raises ServerError at an original that is lost or damaged, and so before any tag file."""
    software = f"Pressmark {version('pressmark')}"
    with closing(Bag()) as bag:
        for item in items:
            yield from _Folder(bag, item).members(software)
        yield from bag.ending(software, localdate())


class _Folder:
    def __init__(self, bag: Bag, item: Item) -> None:
        self.bag, self.faults = bag, item.faults()
        self.name, self.document, self.described = item
        self.files: list[MetsFile] = []

    def members(self, software: str) -> Iterator[Member]:
        document = self.document
        pages = list(document.pages.defer("text"))
        pictures = {}
        for file in originals_of(document, pages):
            path, stored = f"originals/{file.name}", sound_path(document, file.sha256)
            yield self.bag.file(f"{self.name}/{path}", stored, file.sha256)
            self.files.append(MetsFile(ORIGINAL, path, self.bag.last, file.page))
            pictures[file.page] = file.name
        yield from self._texts(pages, pictures)
        if (notes := filters.NOTES.filter(document=document)).exists():
            chunks = spreadsheets.note_chunks(self._as_described(exports.whole_notes(notes)), "csv")
            yield from self._derived("notes.csv", chunks)
        if (tables := filters.TABLES.filter(document=document)).exists():
            wholes = self._as_described(exports.whole_tables(tables))
            yield from self._derived("tables.json", spreadsheets.TABLE_FILES["json"].chunks(wholes))
        if self.faults:
            yield from self._derived("findings.csv", csv_chunks(Fault._fields, self.faults))
        stated = intake.Description.objects.filter(document=document)
        mets = write_mets(
            self.described,
            self.files,
            [page.label for page in pages],
            [Section(*one) for one in stated.values_list("contents", flat=True).first() or ()],
            software=software,
            condition=document.warning,
        )
        yield self.bag.content(f"{self.name}/mets.xml", mets)

    def _as_described(self, wholes: Iterable[Whole[Part]]) -> Iterator[Whole[Part]]:
        """With no title or year that the record leaves out as doubtful."""
        title, year = full_title(self.described.title, self.described.subtitle), self.described.year
        for whole in wholes:
            whole.work = whole.work._replace(title=title, year=int(year) if year else None)
            yield whole

    def _texts(self, pages: Sequence[Page], pictures: dict[int | None, str]) -> Iterator[Member]:
        """The ALTO files and the state, from one reading of each page's layers."""
        with tempfile.TemporaryFile(dir=settings.SCRATCH_FOLDER) as lines:
            lines.write(state.document_line(self.document, len(pages)))
            for some in in_batches(pages, PAGES_AT_ONCE):
                rows = rows_by_page(some)
                lines.writelines(state.page_lines(some, rows))
                for page in some:
                    in_use = next((row for row in rows[page.pk] if row.is_in_use), None)
                    layer = in_use.unpacked() if in_use else self._without_layer(page)
                    picture = pictures.get(page.number) or pictures.get(None, "")
                    path = f"alto/{page.number:05}.xml"
                    alto = write_alto(layer, page.raster, page.number, picture)
                    yield self.bag.content(f"{self.name}/{path}", alto)
                    self.files.append(MetsFile(FULLTEXT, path, self.bag.last, page.number))
            yield from self._derived(STATE_FILE, chunks_of(lines))

    def _without_layer(self, page: Page) -> Layer:
        """A document that release 0.1.0 took in has its text, and at first no layers."""
        return Layer() if self.document.text_digest else Layer.of_text(page.text)

    def _derived(self, path: str, chunks: Iterable[bytes]) -> Iterator[Member]:
        yield self.bag.stream(f"{self.name}/{path}", chunks)
        self.files.append(MetsFile(DERIVED, path, self.bag.last))
