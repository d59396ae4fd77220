"""Reads the body and footnotes of DOCX and ODT documents, page break by page break.

The usual libraries for them skip text boxes, where OCR programs put much of a page.
"""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from engine import limits
from engine.errors import InputError
from engine.reading.archives import ZIP_ERRORS
from engine.reading.transcripts.markup import Element, local_name, parse_xml
from engine.reading.transcripts.model import Transcript, TranscriptPage, split_at_form_feeds

WORD_CHARACTERS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "softHyphen": "\u00ad",
    "noBreakHyphen": "\u2011",
}
# Settings, deleted text, and the second copy of a text box that is kept for old programs.
WORD_UNPRINTED = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
ODT_UNPRINTED = {"annotation", "tracked-changes", "binary-data", "title", "desc", "note-citation"}
ODT_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}


@dataclass
class _Flow:
    """Text in the order it is read, with each page's footnotes at its foot."""

    parts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_at_page_start(self) -> bool:
        return not self.parts or self.parts[-1] == "\f"

    def add(self, text: str | None) -> None:
        """White space that only indents the XML does not start a page."""
        if text and not (text.isspace() and self.is_at_page_start):
            self.parts.append(text)

    def start_page(self) -> None:
        if not self.is_at_page_start:
            self.end_page()

    def end_page(self) -> None:
        self.parts += ["\n", *self.notes, "\f"]
        self.notes = []

    def text(self) -> str:
        return "".join([*self.parts, "\n", *self.notes])


def read_office_document(data: bytes) -> Transcript:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            if "word/document.xml" in package.namelist():
                return Transcript("DOCX", "", _read_docx(package))
            if "content.xml" in package.namelist():
                return Transcript("ODT", "", _read_odt(package))
    except (*ZIP_ERRORS, RuntimeError, OSError):
        raise InputError("This document or ZIP is damaged or cut short. Save it again.") from None
    raise InputError("This is a ZIP, but no DOCX or ODT document. Give the texts that it holds.")


def _part(package: zipfile.ZipFile, name: str) -> Element:
    if package.getinfo(name).file_size > limits.TEXT_BYTES:
        raise InputError("This document is too long. Split it into smaller ones.")
    return parse_xml(package.read(name))


def _optional(package: zipfile.ZipFile, name: str, tag: str) -> Iterator[Element]:
    if name in package.namelist():
        yield from _part(package, name).iter(tag)


def _attribute(element: Element | None, name: str) -> str | None:
    """An attribute in any namespace: strict and transitional DOCX have different ones."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), None)


def _read_docx(package: zipfile.ZipFile) -> list[TranscriptPage]:
    document = _part(package, "word/document.xml")
    notes = {}
    for note in _optional(package, "word/footnotes.xml", "{*}footnote"):
        _walk_word(note, flow := _Flow(), {}, set())
        notes[_attribute(note, "id")] = flow.text()
    # How a section starts is stated at its end, so each break is decided by the next section.
    sections = list(document.iter("{*}sectPr"))
    page_ends = {
        section
        for section, following in pairwise(sections)
        if _attribute(following.find("{*}type"), "val") not in ("continuous", "nextColumn")
    }
    _walk_word(document, flow := _Flow(), notes, page_ends)
    return split_at_form_feeds(flow.text())


def _walk_word(
    element: Element, flow: _Flow, notes: dict[str | None, str], page_ends: set[Element]
) -> None:
    name = local_name(element)
    if name == "t":
        flow.parts.append(element.text or "")
    elif name == "br" and _attribute(element, "type") == "page":
        flow.end_page()
    elif name in WORD_CHARACTERS:
        flow.parts.append(WORD_CHARACTERS[name])
    elif name == "footnoteReference":
        flow.notes.append(notes.pop(_attribute(element, "id"), ""))
    elif name == "p":
        before = element.find("{*}pPr/{*}pageBreakBefore")
        if before is not None and _attribute(before, "val") not in ("0", "false"):
            flow.start_page()
        flow.parts.append("\n")
        for child in element:
            _walk_word(child, flow, notes, page_ends)
        flow.parts.append("\n")
        if element.find("{*}pPr/{*}sectPr") in page_ends:
            flow.end_page()
    elif name not in WORD_UNPRINTED:
        for child in element:
            _walk_word(child, flow, notes, page_ends)


def _read_odt(package: zipfile.ZipFile) -> list[TranscriptPage]:
    content = _part(package, "content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise InputError("This OpenDocument file is not a text document. Save the text as ODT.")
    styles = [*_optional(package, "styles.xml", "{*}style"), *content.iter("{*}style")]
    breaks = {_attribute(style, "name") or "": _page_breaks(style) for style in styles}
    _walk_odt(body, flow := _Flow(), breaks)
    return split_at_form_feeds(flow.text())


def _page_breaks(style: Element) -> set[str]:
    """The sides of a paragraph on which this style breaks the page."""
    properties = style.find("{*}paragraph-properties")
    sides = {s for s in ("before", "after") if _attribute(properties, f"break-{s}") == "page"}
    return sides | {"before"} if _attribute(style, "master-page-name") else sides


def _walk_odt(element: Element, flow: _Flow, breaks: dict[str, set[str]]) -> None:
    name = local_name(element)
    if name in ODT_SPACES:
        flow.parts.append(ODT_SPACES[name])
    elif name == "note-body":
        _walk_odt_content(element, note := _Flow(), {})
        flow.notes.append(note.text())
    elif name in ("p", "h"):
        sides = breaks.get(_attribute(element, "style-name") or "", set())
        if "before" in sides:
            flow.start_page()
        flow.parts.append("\n")
        _walk_odt_content(element, flow, breaks)
        flow.parts.append("\n")
        if "after" in sides:
            flow.end_page()
    elif name not in ODT_UNPRINTED:
        _walk_odt_content(element, flow, breaks)


def _walk_odt_content(element: Element, flow: _Flow, breaks: dict[str, set[str]]) -> None:
    flow.add(element.text)
    for child in element:
        _walk_odt(child, flow, breaks)
        flow.add(child.tail)
