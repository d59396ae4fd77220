"""Fragments from where a library has them: an uploaded file or ZIP, or its own documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from engine.errors import InputError
from engine.reading.archives import Member, is_archive, unpack
from engine.reading.documents import open_document
from engine.reading.names import DOCUMENT_SUFFIXES, is_system_file, natural_key, suffix
from engine.reading.text import read_bytes
from engine.text.documents import DocumentText, FileText
from engine.text.fragments import Fragment, label_spellings, read_fragments, tidy_line
from engine.text.layer import Gap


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


def read_document_lines(
    paths: Sequence[Path], name: str, page_count: int, language: str = ""
) -> list[Fragment]:
    """The lines of a file's first pages."""
    with open_document(paths) as document:
        text = FileText(document, paths, language)
        for index in range(min(page_count, text.page_count)):
            text.whole(index)
    return fragments_of(text, name)


def fragments_of(text: DocumentText, name: str) -> list[Fragment]:
    """The lines of the pages that `text` has."""
    fragments = []
    for index, page in sorted(text.pages.items()):
        lines = page.layer.lines if page.layer.gap != Gap.GARBLED or page.chosen else []
        fragments += [
            Fragment(name, tidy_line(line.text), box=line.box, page=index + 1)
            for line in lines
            if line.is_legible
        ]
    if fragments:
        return fragments
    if trouble := text.trouble(list(text.pages)):
        raise InputError(
            f"This document has no usable text. {trouble}. You can also upload its OCR as "
            "PAGE-XML, ALTO or hOCR."
        )
    raise InputError("No text was found on the pages that were read. Read more pages.")
