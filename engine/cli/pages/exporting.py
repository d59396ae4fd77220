"""Writes what `pages read` has read as files, in any number of formats."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count, groupby, islice
from pathlib import Path
from typing import IO, NamedTuple

from engine.errors import InputError
from engine.export import TABLE_FORMATS
from engine.files import write_atomically
from engine.geometry import Box, Raster
from engine.packages.names import gaps_in
from engine.pages.contents import Table
from engine.pages.findings import Kind
from engine.pages.page_xml import write_page
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.page_contents import with_contents
from engine.pages.writers.spreadsheets import MOST_SHEETS, TABLE_FILES, note_chunks
from engine.pages.writers.wholes import PREDICTED, PageWholes, ReadPage, Whole, Work, wholes_by_page
from engine.reading.names import CONTROLS_AND_SURROGATES, clean_path, named_alike, suffix

FORMATS = (
    *(f"{subject}-{extension}" for subject in ("notes", "tables") for extension in TABLE_FORMATS),
    *DOCUMENT_FORMATS,
    "page-xml",
)
# With its endings, a name must fit the 255 bytes that file systems allow.
NAME_CHARACTERS = 55

File = tuple[str, Iterable[bytes]]


class Reading(NamedTuple):
    page: ReadPage
    raster: Raster
    # Of each kind that the model seeks, the boxes found and their confidences.
    found: Mapping[Kind, Sequence[tuple[Box, float]]]


class Kept(NamedTuple):
    work: Work
    image_name: str
    reading: Reading


class Export:
    """Keeps the pages on disk until all are read, so that memory stays flat."""

    def __init__(self, files: Sequence[Path], folder: Path, spool: IO[bytes]) -> None:
        self._folder, self._spool, self._places = folder, spool, _places_in_volumes(files)
        # By volume, its pages so far that are not the first of their files.
        self._further: Counter[Path] = Counter()
        self._after_gaps = set(_after_gaps(self._places))

    def add(self, file: Path, reading: Reading) -> None:
        number = reading.page.number
        is_image = suffix(file.name) != ".pdf" and number == 1
        image_name = file.name if is_image else f"{file.stem}_{number:04}.png"
        follows_gap = number == 1 and file in self._after_gaps
        if file in self._places:
            self._further[file.parent] += number > 1
            file, number = file.parent, self._places[file] + self._further[file.parent]
        numbered = reading._replace(
            page=reading.page._replace(number=number, follows_gap=follows_gap)
        )
        work = Work(_storable(str(file)), name=clean_path(file.resolve().name))
        pickle.dump(Kept(work, _storable(image_name), numbered), self._spool)

    def write(self, formats: Iterable[str]) -> Iterator[Path]:
        for name, chunks in chain.from_iterable(map(self._files, dict.fromkeys(formats))):
            with _explained(self._folder), write_atomically(self._folder / name) as file:
                file.writelines(chunks)
            yield self._folder / name

    def _files(self, format: str) -> Iterator[File]:
        subject, _, extension = format.partition("-")
        names = _Names()
        if subject == "notes":
            notes = (note for _, own, _ in self._wholes() for note in own)
            yield f"notes.{extension}", note_chunks(notes, extension)
        elif subject == "tables":
            tables = (one for _, _, own in self._wholes() for one in own if one.parts[0].cells)
            if extension == "xlsx":
                yield from _workbooks(tables)
            else:
                yield TABLE_FILES[extension].name, TABLE_FILES[extension].chunks(tables)
        elif writer := DOCUMENT_FORMATS.get(format):
            for work, pages in self._works():
                yield names.new(work.name) + writer.ending, writer.chunks(work, pages)
        else:
            for kept in self._kept():
                yield f"page-xml/{names.new(kept.image_name)}.xml", [_page_xml(kept)]

    def _kept(self) -> Iterator[Kept]:
        self._spool.seek(0)
        with suppress(EOFError):
            while True:
                yield pickle.load(self._spool)

    def _works(self) -> Iterator[tuple[Work, Iterator[ReadPage]]]:
        for work, own in groupby(self._kept(), lambda kept: kept.work):
            yield work, (kept.reading.page for kept in own)

    def _wholes(self) -> Iterator[PageWholes]:
        return chain.from_iterable(wholes_by_page(work, pages) for work, pages in self._works())


@contextmanager
def open_export(files: Sequence[Path], folder: Path) -> Iterator[Export]:
    """A folder that cannot be written is refused before anything is read."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        spool = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 (closed below)
    with spool:
        yield Export(files, folder, spool)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}. Choose another.") from None


def _storable(name: str) -> str:
    return CONTROLS_AND_SURROGATES.sub("\ufffd", name)


class _Names:
    """Files of one name may come from several folders."""

    def __init__(self) -> None:
        self._used: set[str] = set()

    def new(self, file_name: str) -> str:
        stem = Path(file_name).stem[:NAME_CHARACTERS]
        tried = chain([stem], (f"{stem}-{number}" for number in count(2)))
        name = next(one for one in tried if one.casefold() not in self._used)
        self._used.add(name.casefold())
        return name


def _places_in_volumes(files: Sequence[Path]) -> dict[Path, int]:
    """A folder's images are the pages of one volume, if they differ only in their numbers."""
    places: dict[Path, int] = {}
    for (_, is_pdf), run in groupby(files, lambda one: (one.parent, suffix(one.name) == ".pdf")):
        images = list(run)
        if not is_pdf and len(images) > 1 and named_alike(one.name for one in images):
            places |= {image: number for number, image in enumerate(images, 1)}
    return places


def _after_gaps(images: Iterable[Path]) -> Iterator[Path]:
    for folder, own in groupby(images, lambda one: one.parent):
        yield from (folder / gap.path for gap in gaps_in((one.name for one in own), ""))


def _workbooks(tables: Iterator[Whole[Table]]) -> Iterator[File]:
    """What one cannot hold goes on in tables-2.xlsx."""
    name, _, chunks = TABLE_FILES["xlsx"]
    yield name, chunks(islice(tables, MOST_SHEETS))
    for number, first in enumerate(tables, 2):
        some = chain([first], islice(tables, MOST_SHEETS - 1))
        yield f"tables-{number}.xlsx", chunks(some)


def _page_xml(kept: Kept) -> bytes:
    page, raster, found = kept.reading
    outlines = write_page(
        kept.image_name,
        raster.width_px,
        raster.height_px,
        {kind: [raster.stored(box) for box, _ in boxes] for kind, boxes in found.items()},
        {kind: [sure for _, sure in boxes] for kind, boxes in found.items()},
        comments=f"{kept.work.path}, page {page.number}: {PREDICTED}",
        predicted_absent=[kind for kind, boxes in found.items() if not boxes],
    )
    return with_contents(outlines, page, raster)
