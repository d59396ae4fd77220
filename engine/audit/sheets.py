"""Estimates pages straight from their files, as a site would. This runs in sandboxes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from engine.audit.estimates import Estimate
from engine.audit.estimator import estimate_pages
from engine.audit.lost_lines import with_lost_lines
from engine.audit.rereading import Gain, ScannedPage, reread
from engine.audit.totals import spans_of
from engine.errors import InputError
from engine.geometry import Raster
from engine.reading.documents import USUAL_SIZE, open_file
from engine.text.choice import choose
from engine.text.documents import own_layers, raster_of
from engine.text.formats import NotOcrError
from engine.text.hints import Hints
from engine.text.layer import Layer, Source
from engine.text.sidecars import read_alone, read_sidecar
from engine.text.tesseract import Tesseract

BORN_DIGITAL = "Born-digital type, which is not OCR"
NO_TEXT = "No text came with this page"
USUAL_RASTER = Raster(*map(int, USUAL_SIZE))


class File(NamedTuple):
    # As it is shown, which for a member of a ZIP is no path on the disk.
    name: str
    path: Path


class Book(NamedTuple):
    # Tells two of one name apart.
    key: str
    name: str


@dataclass(frozen=True)
class Sheet:
    """One page's files."""

    book: Book
    number: int
    picture: File | None = None
    # Within the picture's file.
    index: int = 0
    texts: Sequence[File] = ()
    # Each has the text of all the book's `page_count` pages.
    whole_texts: Sequence[File] = ()
    page_count: int = 1
    # A text that no picture or package claims. If it has several pages, it is a book by itself.
    is_loose: bool = False
    # Whether it was asked for by name, and so must not be passed over.
    is_named: bool = False

    @property
    def file(self) -> File:
        return next(filter(None, (self.picture, *self.texts, *self.whole_texts)))


@dataclass(frozen=True)
class AuditedPage:
    sheet: Sheet
    file: str
    # Within that file.
    page: int
    estimate: Estimate
    is_ocr: bool = False
    text_file: str = ""
    engine: str = ""
    doubted: Sequence[str] = ()


class Failure(NamedTuple):
    file: str
    reason: str


class _Read(NamedTuple):
    page: AuditedPage
    layer: Layer


def audit_sheets(sheets: Sequence[Sheet], language: str) -> list[AuditedPage | Failure]:
    """Of one span of a book, in their order. A file that cannot be read fails alone."""
    failures: list[Failure] = []
    groups = [_read(sheet, failures) for sheet in sheets]
    together = _estimated([own[0] for own in groups if len(own) == 1], language, failures)
    pages: list[AuditedPage] = []
    for own in groups:
        if len(own) == 1:
            pages.append(next(together))
        elif own:
            for span in spans_of(len(own)):
                pages += _estimated(own[span.start - 1 : span.stop - 1], language, failures)
    return [*pages, *dict.fromkeys(failures)]


def reread_sheets(sheets: Sequence[Sheet], tesseract: Tesseract, language: str) -> Gain | None:
    """A sample of one book's, each with a picture and OCR. Raises InputError."""
    pages = [
        ScannedPage(sheet.picture.path, sheet.index, layer)
        for sheet in sheets
        if sheet.picture
        for _, layer in _read(sheet, [])
    ]
    return Gain.of(reread(pages, tesseract, language))


def _read(sheet: Sheet, failures: list[Failure]) -> list[_Read]:
    try:
        return _read_loose(sheet) if sheet.is_loose else _read_page(sheet, failures)
    except InputError as refusal:
        if sheet.is_named or not isinstance(refusal, NotOcrError):
            failures.append(Failure(sheet.file.name, str(refusal)))
        return []


def _read_loose(sheet: Sheet) -> list[_Read]:
    name = sheet.file.name
    layers = read_alone(sheet.file.path, name)
    if len(layers) > 1:
        sheet = replace(sheet, book=Book(name, name.rpartition("/")[2]))
    return [
        _as_read(replace(sheet, number=number) if layers[1:] else sheet, name, number, layer, name)
        for number, layer in enumerate(layers, 1)
    ]


def _read_page(sheet: Sheet, failures: list[Failure]) -> list[_Read]:
    raster, found = USUAL_RASTER, []
    if sheet.picture:
        try:
            with open_file(sheet.picture.path) as picture:
                raster = raster_of(picture, sheet.index)
                found += [(sheet.picture, one) for one in own_layers(picture, sheet.index)]
        except InputError as refusal:
            failures.append(Failure(sheet.picture.name, str(refusal)))
            if not (sheet.texts or sheet.whole_texts):
                return []
    for text in (*sheet.whole_texts, *sheet.texts):
        try:
            if text in sheet.texts:
                found.append((text, read_sidecar(text.path, text.name, [raster])[0]))
            else:
                found.append((text, _part_of(text, sheet)))
        except NotOcrError:
            continue
        except InputError as refusal:
            failures.append(Failure(text.name, str(refusal)))
    layer = choose([one for _, one in found])
    source = next((file for file, one in found if one is layer), sheet.file)
    shown = sheet.picture or source
    page = sheet.number if shown in sheet.whole_texts else sheet.index + 1
    return [_as_read(sheet, shown.name, page, layer, source.name)]


def _part_of(text: File, sheet: Sheet) -> Layer:
    if isinstance(whole := _whole_text(text, sheet.page_count), InputError):
        raise whole.with_traceback(None)
    return whole[sheet.number - 1]


@lru_cache(maxsize=4)
def _whole_text(text: File, page_count: int) -> list[Layer] | InputError:
    """A refusal is kept too, or the file would be parsed again for each page of its book."""
    try:
        return read_sidecar(text.path, text.name, [USUAL_RASTER] * page_count)
    except InputError as refusal:
        return refusal


def _as_read(sheet: Sheet, file: str, page: int, layer: Layer | None, text_file: str) -> _Read:
    if layer and layer.source != Source.PDF:
        unjudged = Estimate("", ())
        return _Read(AuditedPage(sheet, file, page, unjudged, True, text_file, layer.engine), layer)
    reason = BORN_DIGITAL if layer and not layer.is_empty else NO_TEXT
    return _Read(AuditedPage(sheet, file, page, Estimate("", (), reason=reason)), layer or Layer())


def _estimated(
    read: Sequence[_Read], language: str, failures: list[Failure]
) -> Iterator[AuditedPage]:
    layers = [layer for page, layer in read if page.is_ocr]
    estimates = iter(estimate_pages(layers, language) if layers else ())
    for page, layer in read:
        if not page.is_ocr:
            yield page
            continue
        estimate = next(estimates)
        if picture := page.sheet.picture:
            try:
                estimate = with_lost_lines(estimate, layer, picture.path, page.sheet.index)
            except InputError as refusal:
                failures.append(Failure(picture.name, str(refusal)))
        doubted = [layer.text[start:end] for start, end in doubted_stretches(layer, estimate)]
        yield replace(page, estimate=estimate, doubted=doubted)


def doubted_stretches(layer: Layer, estimate: Estimate) -> list[tuple[int, int]]:
    return Hints([line.doubts for line in estimate.lines]).doubted_stretches(layer)
