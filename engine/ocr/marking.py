"""Differences as HTML, for the site and for exported reports. All text is escaped here."""

import unicodedata
from html import escape

import regex

from engine.ocr.rules import REJECT
from engine.ocr.side_by_side import Row
from engine.ocr.units import aksharas

# Code points that have no shape, or none that fonts agree on.
SHAPELESS = regex.compile(rf"[\p{{Default_Ignorable_Code_Point}}\p{{Cc}}\p{{Cf}}\p{{Co}}{REJECT}]")
SHORT_NAMES = {
    "\u00ad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u2060": "WJ",
    REJECT: "reject",
}
TAGS = {"truth": "del", "output": "ins"}


def marked_row(row: Row, side: str) -> str:
    """The "truth" or "output" of a row. Built here: a template's white space would break words."""
    return "".join(
        marked(getattr(span, side), side) if span.differs else plain(getattr(span, side))
        for span in row.spans
    )


def marked(text: str, side: str) -> str:
    return f"<{TAGS[side]}>{made_visible(text)}</{TAGS[side]}>"


def plain(text: str) -> str:
    return escape(text.replace(REJECT, "\ufffd"))


def made_visible(text: str) -> str:
    """Spaces get a dot, and what has no shape a label: after its akshara, so as not to break it."""
    return "".join(
        '<span class="space"> </span>'
        if akshara == " "
        else escape(akshara.replace(REJECT, "")) + "".join(map(_label, SHAPELESS.findall(akshara)))
        for akshara in aksharas(text)
    )


def _label(code_point: str) -> str:
    number = f"U+{ord(code_point):04X}"
    name = unicodedata.name(code_point, "control or private-use character").lower()
    title = "The engine's reject marker" if code_point == REJECT else f"{number} {name}"
    return f'<abbr dir="ltr" title="{escape(title)}">{SHORT_NAMES.get(code_point, number)}</abbr>'
