"""Fragments from where a library has them: an uploaded file or ZIP, or its own documents."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import InputError
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import open_document
from engine.reading.fragments import Fragment, label_spellings, read_fragments
from engine.reading.names import DOCUMENT_SUFFIXES, is_system_file, natural_key, suffix
from engine.reading.paged import PagedDocument, TextLine
from engine.reading.tesseract import TesseractError, read_lines
from engine.reading.text import read_bytes

OCR_PX = 2400


@dataclass(frozen=True)
class UploadedFragments:
    fragments: list[Fragment]
    # The text encodings of the files.
    encoding: str
    unused_columns: list[str]
    # For each file of a ZIP that gave nothing, the reason.
    problems: dict[str, str] = field(default_factory=dict)


def read_upload(
    path: Path, name: str, scratch: Path, most: int, encoding: str = ""
) -> UploadedFragments:
    """Read one file, or a ZIP in which a bad file fails alone. Refuse over `most` fragments."""
    if is_archive(path):
        members = [one for one in unpack(path, scratch) if not is_system_file(one.path)]
        return _read_members(sorted(members, key=lambda one: natural_key(one.path)), most, encoding)
    read = read_fragments(read_bytes(path), name=_without_suffix(name), encoding=encoding)
    _check_count(len(read.fragments), most)
    return UploadedFragments(read.fragments, read.encoding, list(read.unused_columns))


def _read_members(members: Sequence[Member], most: int, encoding: str) -> UploadedFragments:
    fragments: list[Fragment] = []
    encodings, problems = set(), {}
    documents: set[str] = set()
    unused: dict[str, None] = {}
    stems = Counter(_without_suffix(member.path) for member in members if _is_text(member))
    for member in members:
        stem = _without_suffix(member.path)
        try:
            name = stem if stems[stem] == 1 else member.path
            read = read_fragments(_text_of(member), name=name, encoding=encoding)
        except InputError as refusal:
            problems[member.path] = str(refusal)
            continue
        names = {one.document for one in read.fragments}
        if shared := names & documents:
            problems[member.path] = (
                f"Another file has a document named “{min(shared)}” too. Rename one of them."
            )
            continue
        documents |= names
        fragments += read.fragments
        encodings.add(read.encoding)
        unused |= dict.fromkeys(read.unused_columns)
        _check_count(len(fragments), most)
    if not fragments:
        first = next((f" {path}: {reason}" for path, reason in problems.items()), "")
        raise InputError(f"No file of this ZIP has lines to read.{first}")
    labels = label_spellings(one.label for one in fragments)
    fragments = [replace(one, label=labels.get(one.label, "")) for one in fragments]
    return UploadedFragments(fragments, ", ".join(sorted(encodings)), list(unused), problems)


def _is_text(member: Member) -> bool:
    return suffix(member.path) not in DOCUMENT_SUFFIXES


def _text_of(member: Member) -> bytes:
    if not _is_text(member):
        raise InputError("This is a PDF or a page image. Upload it under Documents.")
    if member.file is None:
        raise InputError(member.error)
    return read_bytes(member.file)


def _without_suffix(path: str) -> str:
    return path[: len(path) - len(suffix(path))]


def _check_count(count: int, most: int) -> None:
    if count > most:
        raise InputError(f"This file has more than {most:,} fragments. Split it.")


def read_document_lines(paths: Sequence[Path], name: str, page_count: int) -> list[Fragment]:
    """The lines of a document's first pages. Tesseract reads those that have no text layer."""
    fragments, failure = [], ""
    with open_document(paths) as document:
        for index in range(min(page_count, document.page_count)):
            try:
                lines = document.lines(index) or _read_by_ocr(document, index)
            except TesseractError as error:
                lines, failure = [], str(error)
            fragments += [
                Fragment(name, _tidy(line.text), box=line.box, page=index + 1) for line in lines
            ]
    if fragments:
        return fragments
    if failure:
        raise InputError(
            f"This document has no text layer, and {failure}. See the status page, or upload "
            "its OCR as PAGE-XML, ALTO or hOCR."
        )
    raise InputError("No text was found on the pages that were read. Read more pages.")


def _read_by_ocr(document: PagedDocument, index: int) -> list[TextLine]:
    return read_lines(document.render(index, OCR_PX), document.size(index))


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
