"""Says which pages the paths given to `pressmark ocr audit` have, and which belong together."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from engine.audit.sheets import Book, Failure, File, Sheet
from engine.cli.delivery_pages import opened
from engine.errors import InputError
from engine.packages.findings import Kind
from engine.packages.listing import Entry, Listing, folder_of, name_of
from engine.packages.names import name_of_folder
from engine.packages.package import Package, Role
from engine.packages.survey import find_packages, picture_of
from engine.packages.unpacking import entries_of, name_of_delivery
from engine.reading.archives import is_archive
from engine.reading.formats import IMAGE_FORMATS, format_of, read_head
from engine.reading.names import (
    DOCUMENT_SUFFIXES,
    SIDECAR_NAMES,
    clean_path,
    is_system_file,
    natural_key,
    suffix,
)
from engine.text.sidecars import TEXT_SUFFIXES, name_of_page, names_it_serves, texts_beside

OCR_SUFFIXES = TEXT_SUFFIXES | {".docx", ".odt", ".rtf"}


@dataclass
class Source:
    """A folder or a ZIP, or all the files that were named one by one."""

    name: str
    # Each a book's, in order.
    books: list[list[Sheet]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def sources_of(paths: Sequence[Path], scratch: Path, jobs: int) -> list[Source]:
    sources, named, files = [], Source("Files"), []
    for path in dict.fromkeys(paths):
        try:
            if path.is_dir() or is_archive(path):
                sources.append(_delivery(path, scratch, jobs))
            else:
                files.append(path)
        except InputError as refusal:
            named.failures.append(Failure(str(path), str(refusal)))
    _add_named(named, files, jobs)
    return [*sources, named]


def _add_named(source: Source, paths: Sequence[Path], jobs: int) -> None:
    is_document = {path: _is_document(path) for path in paths}
    documents = opened(
        [Entry(str(path), path) for path in paths if is_document[path]], jobs, only_pdfs=False
    )
    source.failures += _faults(documents, str)
    texts = [File(str(path), path) for path in paths if not is_document[path]]
    beside = {
        File(one.path, one.file): (
            one.page_count,
            [File(str(text), text) for text in texts_beside(one.file)],
        )
        for one in documents
        if one.file and not one.fault
    }
    places = {str(path): place for place, path in enumerate(paths)}
    books = _unpackaged(beside, texts, places.__getitem__, is_named=True)
    source.books = sorted(books, key=lambda book: places[book[0].file.name])


def _is_document(path: Path) -> bool:
    is_by_content = format_of(read_head(path)) in IMAGE_FORMATS | {"PDF"}
    return suffix(path.name) in DOCUMENT_SUFFIXES or (
        is_by_content and suffix(path.name) not in OCR_SUFFIXES
    )


def _delivery(path: Path, scratch: Path, jobs: int) -> Source:
    top, root = name_of_delivery(path), path.resolve()
    listing = Listing(opened(entries_of(path, scratch), jobs, only_pdfs=False))

    def shown(inner: str) -> str:
        """A listing tidies names, but a script will look for them as they are on the disk."""
        file = listing[inner].file
        if file and file.is_relative_to(root) and not file.is_relative_to(scratch):
            return str(path / file.relative_to(root))
        return posixpath.normpath(f"{path}/{inner.removeprefix(top)}")

    files = {
        inner: File(shown(inner), one.file) for inner, one in listing.entries.items() if one.file
    }
    source, found = Source(top), find_packages(listing)
    source.failures += _faults(listing.entries.values(), shown)
    packages = [one for one in found.packages if one.producer or not one.file]
    for place, package in enumerate(packages):
        book = Book(f"{path}\0{place}", package.name)
        source.books.append(list(_sheets_of(book, package, listing, files)))
        missing = (one for one in package.findings if one.kind == Kind.MISSING)
        texts = {one.path for page in package.pages for one in page.files if one.role == Role.TEXT}
        source.failures += (
            Failure(shown(one.path), one.message) for one in missing if one.path in texts
        )
    taken = listing.claimed | {inner for package in packages for inner in package.paths()}
    free = [inner for inner in files if inner not in taken and not is_system_file(inner)]
    loose = {inner: files[inner] for inner in free if suffix(inner) in OCR_SUFFIXES}
    by_name = defaultdict(list)
    for inner, text in loose.items():
        for name in names_it_serves(inner):
            by_name[folder_of(inner), name].append(text)
    lone = [one.file for one in found.packages if one.file and not one.producer]
    beside = {
        files[inner]: (
            listing[inner].page_count,
            by_name[folder_of(inner), name_of_page(inner)],
        )
        for inner in lone
    }
    of_pages = [text for inner, text in loose.items() if name_of_page(inner) not in SIDECAR_NAMES]
    source.books += _unpackaged(beside, of_pages, natural_key, is_named=False)
    source.books = sorted(filter(None, source.books), key=lambda one: natural_key(one[0].file.name))
    return source


def _faults(entries: Iterable[Entry], shown: Callable[[str], str]) -> Iterator[Failure]:
    for entry in entries:
        is_wanted = suffix(entry.path) in DOCUMENT_SUFFIXES | OCR_SUFFIXES | {".zip"}
        if entry.fault and not entry.is_absent and (is_wanted or shown is str):
            yield Failure(shown(entry.path), entry.fault)


def _sheets_of(
    book: Book, package: Package, listing: Listing, files: dict[str, File]
) -> Iterator[Sheet]:
    def at_hand(paths: Iterable[str]) -> list[File]:
        return [files[path] for path in paths if path in files]

    whole, texts = at_hand(package.texts), [one.present(Role.TEXT) for one in package.pages]
    if package.file:
        yield from _of_document(book, files[package.file], listing[package.file].page_count, whole)
        return
    if not package.pages:
        yield from (Sheet(book, 1, texts=[one], is_loose=True) for one in whole[-1:])
    for number, (page, own) in enumerate(zip(package.pages, texts, strict=True), 1):
        picture = files.get(picture_of(page.files, listing, set()))
        if picture or at_hand(own) or whole:
            yield Sheet(book, number, picture, 0, at_hand(own), whole, len(package.pages))


def _of_document(book: Book, file: File, page_count: int, texts: Sequence[File]) -> list[Sheet]:
    if page_count == 1:
        return [Sheet(book, 1, file, texts=texts)]
    return [Sheet(book, n + 1, file, n, (), texts, page_count) for n in range(page_count)]


def _unpackaged(
    documents: dict[File, tuple[int, list[File]]],
    texts: Sequence[File],
    order: Callable[[str], Any],
    *,
    is_named: bool,
) -> Iterator[list[Sheet]]:
    """Each document is given with its page count and texts. A folder's single pages are a book."""
    folders: dict[str, list[Sheet]] = defaultdict(list)
    for file, (page_count, own) in documents.items():
        sheets = _of_document(Book(file.name, name_of(file.name)), file, page_count, own)
        if page_count == 1:
            folders[folder_of(file.name)] += sheets
        else:
            yield sheets
    served = {text for _, own in documents.values() for text in own}
    for text in texts:
        if text not in served:
            sheet = Sheet(Book("", ""), 1, texts=[text], is_loose=True, is_named=is_named)
            folders[folder_of(text.name)].append(sheet)
    for folder, sheets in folders.items():
        sheets.sort(key=lambda sheet: order(sheet.file.name))
        name = name_of_folder(clean_path(str(Path(folder).resolve()))) or "Pages"
        # Two readings of one page would each vouch for the other's errors.
        has_twins = len({name_of_page(one.file.name) for one in sheets}) < len(sheets)
        books = defaultdict(list)
        for sheet in sheets:
            ending = suffix(sheet.file.name) if has_twins else ""
            books[Book(folder + ending, f"{name} ({ending})" if ending else name)].append(sheet)
        for book, own_sheets in books.items():
            yield [replace(one, book=book, number=n) for n, one in enumerate(own_sheets, 1)]
