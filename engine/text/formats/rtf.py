"""Reads the body, text boxes and footnotes of an RTF document."""

import re
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from engine.errors import InputError
from engine.reading.text import storable
from engine.text.formats.pages import split_at_form_feeds
from engine.text.formats.symbol_font import as_printed
from engine.text.layer import Layer

DAMAGED = "This RTF document is damaged or cut short. Save it again, or as DOCX."
FORM_FEED = r"{\uc0\u12 }"
# striprtf would lose page breaks, joiners and text boxes, and add a bar after each cell.
REWRITTEN = {
    "page": FORM_FEED,
    "sect": FORM_FEED,
    "cell": r"\tab ",
    "nestcell": r"\tab ",
    "zwnj": r"{\uc0\u8204 }",
    "zwj": r"{\uc0\u8205 }",
    "shp": "",
    "shpgrp": "",
    "shpinst": "",
    "shptxt": r"\par ",
}
CONTROL_WORD = re.compile(rf"\\\\|(?:\\\*\s*(?=\\shp))?\\({'|'.join(REWRITTEN)})(?![a-z]) ?")
CONTINUOUS_SECTION = re.compile(r"[\s}]*(?:\\(?!sect\b)[a-z]+-?\d*\s*){0,50}?\\sbk(?:none|col)")
# It would also add each link's address to the text.
LINK = re.compile(r"(\\fldinst[^{}]{0,20}\{[^{}]{0,200}?)HYPERLINK")
# Word writes an inserted symbol as a field with no result.
SYMBOL_FIELD = re.compile(
    r"\{\\\*\\fldinst[^{}]{0,200}?(?P<inner>\{[^{}]{0,200}?)?SYMBOL (?P<code>\d{1,5}) "
    r'\\\\f "Symbol"[^{}]{0,200}(?(inner)\})\}\s*\{\\fldrslt(?:\s*\\[a-z]+-?\d*){0,50}\s*\}'
)
SYMBOL_FONT = re.compile(r"\\f(\d+)(?:\s*\\[a-z]+\d*|\s*\{[^{}]{0,50}\}){0,20}\s*Symbol\s*[;{]")
# It would drop footnotes, and knows no formatting. Both pass through it marked by noncharacters.
MARKABLE = re.compile(
    r"(?P<note>\{\s*(?:\\\*\s*)?\\footnote\b ?)"
    r"|\\(?P<word>v|deleted|f|plain)(?![a-zA-Z])(?P<number>\d*) ?|\\.|[{}]"
)
NOTE_START, NOTE_END = "\ufdd1", "\ufdd2"
PLAIN, HIDDEN, SYMBOLS = "\ufdd3", "\ufdd4", "\ufdd5"
NOTE = re.compile(f"{NOTE_START}([^{NOTE_START}{NOTE_END}]*){NOTE_END}")
STRETCH = re.compile(f"([{PLAIN}-{SYMBOLS}])([^{PLAIN}-{SYMBOLS}]*)")


class _Format(NamedTuple):
    is_hidden: bool = False
    is_deleted: bool = False
    is_symbols: bool = False

    @property
    def mark(self) -> str:
        if self.is_hidden or self.is_deleted:
            return HIDDEN
        return SYMBOLS if self.is_symbols else PLAIN

    def after(self, word: str, number: str, symbol_fonts: set[str]) -> "_Format":
        match word:
            case "v":
                return self._replace(is_hidden=number != "0")
            case "deleted":
                return self._replace(is_deleted=number != "0")
            case "f":
                return self._replace(is_symbols=number in symbol_fonts)
        return _Format()


def read_rtf(data: bytes) -> list[Layer]:
    # RTF is ASCII, with escapes for all else. Pictures may be binary.
    source = data[data.index(b"{") :].decode("cp1252", "replace")
    if not source.rstrip("\0 \t\r\n").endswith("}"):
        raise InputError(DAMAGED)
    try:
        text = rtf_to_text(CONTROL_WORD.sub(_rewritten, _marked(_fields_replaced(source))))
    except (ValueError, LookupError, TypeError, OverflowError):
        raise InputError(DAMAGED) from None
    # A character beyond U+FFFF is written as two escapes.
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return list(map(_notes_at_foot, split_at_form_feeds(_as_shown(storable(joined)))))


def _fields_replaced(source: str) -> str:
    def symbol(field: re.Match[str]) -> str:
        return as_printed(chr(int(field["code"])), "Symbol").strip("{}\\")

    return SYMBOL_FIELD.sub(symbol, LINK.sub(r"\1", source))


def _marked(source: str) -> str:
    symbol_fonts = set(SYMBOL_FONT.findall(source))
    current = _Format()
    # For each open group, what closes it and the format that comes back then.
    groups: list[tuple[str, _Format]] = []

    def marked(found: re.Match[str]) -> str:
        nonlocal current
        written, before = found[0], current
        if found["note"]:
            groups.append((NOTE_END + "}", current))
            written = "{" + NOTE_START
        elif written == "{":
            groups.append(("}", current))
        elif written == "}" and groups:
            written, current = groups.pop()
        elif found["word"]:
            current = current.after(found["word"], found["number"], symbol_fonts)
        return written if current.mark == before.mark else written + current.mark

    return MARKABLE.sub(marked, source)


def _as_shown(text: str) -> str:
    def shown(stretch: re.Match[str]) -> str:
        mark, content = stretch.groups()
        if mark == HIDDEN:
            return "".join(one for one in content if one in (NOTE_START, NOTE_END))
        return as_printed(content, "Symbol") if mark == SYMBOLS else content

    return STRETCH.sub(shown, text)


def _notes_at_foot(page: Layer) -> Layer:
    return Layer.of_text("\n".join([NOTE.sub("", page.text), *NOTE.findall(page.text)]))


def _rewritten(control: re.Match[str]) -> str:
    if control[1] == "sect" and CONTINUOUS_SECTION.match(control.string, control.end()):
        return r"\par "
    return REWRITTEN.get(control[1], control[0])
