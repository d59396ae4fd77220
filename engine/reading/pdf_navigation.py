"""A PDF's page labels and bookmarks."""

from collections.abc import Iterator
from string import ascii_uppercase

import pymupdf
from pymupdf import mupdf
from pymupdf.utils import integerToRoman

from engine.export import NOT_ALLOWED_IN_XML
from engine.reading.sections import MOST_SECTIONS, TITLE_CHARACTERS, Section

# Deeper bookmarks are listed at this level, so that they can be written as XML and JSON.
DEEPEST_LEVEL = 7
# Numerals and letters grow with the number.
LARGEST_SPELT = 3999


def page_labels(ranges: mupdf.PdfObj, page_count: int) -> list[str]:
    """From the /PageLabels tree. PyMuPDF's own reading garbles prefixes, and is quadratic."""
    labels, prefix, style, offset = [], "", "", 0
    for index in range(page_count):
        if mupdf.pdf_is_dict(rule := mupdf.pdf_lookup_number(ranges, index)):
            prefix = mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(rule, "P"))[:TITLE_CHARACTERS]
            style = mupdf.pdf_to_name(mupdf.pdf_dict_gets(rule, "S"))
            offset = max(mupdf.pdf_to_int(mupdf.pdf_dict_gets(rule, "St")), 1) - index
        labels.append(_tidy(prefix + _numeral(style, index + offset)))
    # Many programs write labels that only count the pages, whatever is printed on them.
    return [] if labels == [str(index + 1) for index in range(page_count)] else labels


def _numeral(style: str, number: int) -> str:
    if style not in ("D", "R", "r", "A", "a"):
        return ""
    if style == "D" or number > LARGEST_SPELT:
        return str(number)
    rounds, letter = divmod(number - 1, len(ascii_uppercase))
    spelt = integerToRoman(number) if style in "Rr" else ascii_uppercase[letter] * (rounds + 1)
    return spelt if style.isupper() else spelt.lower()


def bookmarks(pdf: pymupdf.Document) -> Iterator[Section]:
    """Not `get_toc`, which has no bound, and loads the outline a second time."""
    waiting = [(pdf.outline, 0)] if pdf.outline and pdf.outline.this.m_internal else []
    for _ in range(MOST_SECTIONS):
        if not waiting:
            return
        mark, level = waiting.pop()
        if title := _tidy(mark.title or ""):
            is_here = not mark.is_external and 0 <= mark.page < pdf.page_count
            yield Section(min(level, DEEPEST_LEVEL), title, mark.page + 1 if is_here else None)
        further = (mark.next, level), (mark.down, level + bool(title))
        waiting += (one for one in further if one[0])


def _tidy(text: str) -> str:
    return " ".join(NOT_ALLOWED_IN_XML.sub(" ", text).split())[:TITLE_CHARACTERS]
