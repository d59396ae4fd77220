"""Reads the body and notes of DOCX and ODT documents, page break by page break.

The usual libraries for them skip text boxes, where OCR programs put much of a page.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from engine import limits
from engine.errors import InputError
from engine.reading.archives import ZIP_ERRORS
from engine.text.formats.markup import Element, local_name, parse_xml
from engine.text.formats.pages import TextFile, split_at_form_feeds
from engine.text.formats.symbol_font import as_printed
from engine.text.layer import Layer

WORD_BODY = re.compile(r"word/document\d*\.xml")
WORD_CHARACTERS = {
    "tab": "\t",
    "ptab": "\t",
    "br": "\n",
    "cr": "\n",
    "softHyphen": "\u00ad",
    "noBreakHyphen": "\u2011",
}
# Settings, deleted text, ruby glosses, and the copy of a text box that is kept for old programs.
WORD_UNREAD = {"pPr", "rPr", "del", "moveFrom", "rt", "Fallback"}
WORD_OFF = ("0", "false", "off")
WORD_SYMBOL_CODE = re.compile(r"(?![dD][89a-fA-F]..|0+$)[0-9a-fA-F]{2,4}")
ODT_UNREAD = {
    *("annotation", "tracked-changes", "binary-data", "title", "desc"),
    *("note-citation", "ruby-text", "index-title-template"),
}
ODT_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
# Styles can be based on each other in a circle.
STYLE_DEPTH = 20

# The settings that bear on the text, by the format's own names for them.
Style = dict[str, str]


@dataclass
class _Flow:
    """Text in the order it is read, with each page's footnotes at its foot."""

    parts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    endnotes: list[str] = field(default_factory=list)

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
        return "".join([*self.parts, "\n", *self.notes, *self.endnotes])


def read_office_document(data: bytes) -> TextFile:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            if body := next(filter(WORD_BODY.fullmatch, package.namelist()), None):
                return TextFile("DOCX", "", _read_docx(package, body))
            if "content.xml" in package.namelist():
                return TextFile("ODT", "", _read_odt(package))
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


def _inherited(styles: dict[str, Style], parent_key: str) -> dict[str, Style]:
    """Each style with the settings of those that it is based on."""

    def whole(style: Style, depth: int) -> Style:
        parent = styles.get(style.get(parent_key, ""))
        return whole(parent, depth - 1) | style if parent and depth else style

    return {name: whole(style, STYLE_DEPTH) for name, style in styles.items() if name}


def _read_docx(package: zipfile.ZipFile, body: str) -> list[Layer]:
    document = _part(package, body)
    styles = {
        _attribute(style, "styleId") or "": _word_settings(style, *style)
        for style in _optional(package, "word/styles.xml", "{*}style")
    }
    word = _Word(_inherited(styles, "basedOn"))
    for kind in ("footnote", "endnote"):
        for note in _optional(package, f"word/{kind}s.xml", f"{{*}}{kind}"):
            word.walk(note, flow := _Flow(), {})
            word.notes[f"{kind}Reference", _attribute(note, "id")] = flow.text()
    # How a section starts is stated at its end, so each break is decided by the next section.
    word.page_ends = {
        section
        for section, following in pairwise(document.iter("{*}sectPr"))
        if _attribute(following.find("{*}type"), "val") not in ("continuous", "nextColumn")
    }
    word.walk(document, flow := _Flow(), {})
    return split_at_form_feeds(flow.text())


def _word_settings(*holders: Element | None) -> Style:
    settings = {}
    for setting in (one for holder in holders if holder is not None for one in holder):
        name = local_name(setting)
        if name in ("basedOn", "pStyle", "rStyle", "vanish", "pageBreakBefore"):
            settings[name] = _attribute(setting, "val") or "on"
        elif name == "rFonts" and (font := _attribute(setting, "ascii")):
            settings[name] = font
    return settings


@dataclass
class _Word:
    styles: dict[str, Style]
    notes: dict[tuple[str, str | None], str] = field(default_factory=dict)
    page_ends: set[Element] = field(default_factory=set)

    def walk(self, element: Element, flow: _Flow, style: Style) -> None:
        name = local_name(element)
        if name == "t":
            flow.parts.append(as_printed(element.text or "", style.get("rFonts")))
        elif name == "sym":
            code = _attribute(element, "char") or ""
            character = chr(int(code, 16)) if WORD_SYMBOL_CODE.fullmatch(code) else "\ufffd"
            flow.parts.append(as_printed(character, _attribute(element, "font")))
        elif name == "br" and _attribute(element, "type") == "page":
            flow.end_page()
        elif name in WORD_CHARACTERS:
            flow.parts.append(WORD_CHARACTERS[name])
        elif name in ("footnoteReference", "endnoteReference"):
            notes = flow.notes if name == "footnoteReference" else flow.endnotes
            notes.append(self.notes.pop((name, _attribute(element, "id")), ""))
        elif name == "p":
            self._paragraph(element, flow)
        elif name == "r":
            style = style | self._style_of(element)
            if style.get("vanish", "off") in WORD_OFF:
                self._children(element, flow, style)
        elif name not in WORD_UNREAD:
            self._children(element, flow, style)

    def _paragraph(self, paragraph: Element, flow: _Flow) -> None:
        style = self._style_of(paragraph)
        if style.get("pageBreakBefore", "off") not in WORD_OFF:
            flow.start_page()
        flow.parts.append("\n")
        self._children(paragraph, flow, style)
        flow.parts.append("\n")
        if paragraph.find("{*}pPr/{*}sectPr") in self.page_ends:
            flow.end_page()

    def _children(self, element: Element, flow: _Flow, style: Style) -> None:
        for child in element:
            self.walk(child, flow, style)

    def _style_of(self, element: Element) -> Style:
        """Of a paragraph, `p`, or a run, `r`."""
        kind = local_name(element)
        own = _word_settings(element.find(f"{{*}}{kind}Pr"))
        return self.styles.get(own.get(f"{kind}Style", ""), {}) | own


def _read_odt(package: zipfile.ZipFile) -> list[Layer]:
    content = _part(package, "content.xml")
    body = content.find("{*}body/{*}text")
    if body is None:
        raise InputError("This OpenDocument file is not a text document. Save the text as ODT.")
    elements = [*_optional(package, "styles.xml", "{*}style"), *content.iter("{*}style")]
    styles = {_attribute(style, "name") or "": _odt_settings(style) for style in elements}
    _walk_odt(body, flow := _Flow(), _inherited(styles, "parent-style-name"), {})
    return split_at_form_feeds(flow.text())


def _odt_settings(style: Element) -> Style:
    holders = [style, *style.iterchildren("{*}paragraph-properties", "{*}text-properties")]
    settings = {key.rpartition("}")[2]: value for one in holders for key, value in one.items()}
    if settings.pop("master-page-name", ""):
        settings["break-before"] = "page"
    return settings


def _walk_odt(element: Element, flow: _Flow, styles: dict[str, Style], around: Style) -> None:
    name = local_name(element)
    own = styles.get(_attribute(element, "style-name") or "", {})
    style = around | own
    if name in ODT_UNREAD or _is_hidden(element):
        return
    if name in ODT_SPACES:
        flow.parts.append(ODT_SPACES[name] if style.get("display") != "none" else "")
    elif name == "note":
        _walk_odt_content(element, note := _Flow(), styles, {})
        notes = flow.endnotes if _attribute(element, "note-class") == "endnote" else flow.notes
        notes.append(note.text() if style.get("display") != "none" else "")
    elif name in ("p", "h"):
        if own.get("break-before") == "page":
            flow.start_page()
        flow.parts.append("\n")
        _walk_odt_content(element, flow, styles, own)
        flow.parts.append("\n")
        if own.get("break-after") == "page":
            flow.end_page()
    else:
        _walk_odt_content(element, flow, styles, style)


def _is_hidden(element: Element) -> bool:
    """A section, a field, or a paragraph with a field that hides it."""
    fields = (element, element.find("{*}hidden-paragraph"))
    return (local_name(element) == "section" and _attribute(element, "display") == "none") or any(
        _attribute(one, "is-hidden") == "true" for one in fields
    )


def _walk_odt_content(
    element: Element, flow: _Flow, styles: dict[str, Style], style: Style
) -> None:
    def add(text: str | None) -> None:
        if text and style.get("display") != "none":
            flow.add(as_printed(text, style.get("font-name")))

    add(element.text)
    for child in element:
        _walk_odt(child, flow, styles, style)
        add(child.tail)
