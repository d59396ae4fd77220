"""Reads the text of a PDF's page, and tells whether it is all that the page says."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pymupdf

from engine.geometry import Box
from engine.reading.pdf import Pdf, to_fractions
from engine.reading.text import storable
from engine.text.choice import is_garbled, is_in_scraps, leaves_print_uncovered
from engine.text.formats import glyphs
from engine.text.formats.software import RECOGNISER, likeliest_engine
from engine.text.layer import Block, Gap, Layer, Line, Source, Span, Word

TEXT_FLAGS = pymupdf.TEXT_PRESERVE_WHITESPACE | pymupdf.TEXT_MEDIABOX_CLIP
# Pictures with fewer pixels in all are no scan of a page.
LEAST_SCAN_PIXELS = 250_000
# The shares of the page that a scan covers, and that text covers if it is more than a stamp.
SCAN_SHARE, TEXT_SHARE = 0.5, 0.12
GLANCE_PX = 1100

Matrix = tuple[float, ...]


def read_page(pdf: Pdf, index: int, *, with_words: bool = True) -> Layer:
    blocks = read_blocks(pdf, index, with_words=with_words)
    layer = Layer(blocks, Source.PDF, "PDF")
    with pdf.page(index) as page:
        pixels = sum(width * height for _, _, width, height, *_ in page.get_images())
        # Listing what is drawn costs as much as the text, so only where it can matter.
        drawn = page.get_bboxlog() if layer.is_empty or pixels >= LEAST_SCAN_PIXELS else []
        pictured = sum(_area(box) for kind, box in drawn if "-im" in kind)
        is_pictured = pictured >= SCAN_SHARE * page.rect.get_area()
    if layer.is_empty:
        return replace(layer, gap=Gap.NO_TEXT if drawn else Gap.NONE)
    if is_pictured and _is_hidden(drawn):
        # Most programs that write PDFs read nothing.
        engine = likeliest_engine(name for name in pdf.makers if RECOGNISER.search(name))
        layer = replace(layer, source=Source.PDF_OCR, software=engine)
    if is_garbled(layer.text) or is_in_scraps(layer):
        return replace(layer, gap=Gap.GARBLED)
    covered = sum(line.box.width * line.box.height for line in layer.lines if line.box)
    if is_pictured and covered < TEXT_SHARE:
        grey = pdf.render_quickly(index, GLANCE_PX)
        if leaves_print_uncovered(layer, grey):
            return replace(layer, gap=Gap.UNCOVERED)
    return layer


def _is_hidden(drawn: list[tuple[str, tuple[float, ...]]]) -> bool:
    """Whether most of the text is invisible, or lies under the scan."""
    pictures = [(_area(box), place) for place, (kind, box) in enumerate(drawn) if "-im" in kind]
    _, scan = max(pictures)
    areas = {True: 0.0, False: 0.0}
    for place, (kind, box) in enumerate(drawn):
        if kind.endswith("-text"):
            is_under = place < scan and Box(*drawn[scan][1]).holds(Box(*box))
            areas[kind == "ignore-text" or is_under] += _area(box)
    return areas[True] > areas[False]


def _area(corners: tuple[float, ...]) -> float:
    x0, y0, x1, y1 = corners
    return max(x1 - x0, 0) * max(y1 - y0, 0)


def read_blocks(pdf: Pdf, index: int, *, with_words: bool = False) -> tuple[Block, ...]:
    with pdf.page(index) as page:
        matrix, text_page = to_fractions(page), page.get_textpage(flags=TEXT_FLAGS)
        blocks = text_page.extractDICT()["blocks"]
        text = "\n".join("".join([span["text"] for span in one["spans"]]) for one in _lines(blocks))
        if glyphs.may_need_mending(text):
            blocks = _by_glyph(page, text_page, text)
            for line in _lines(blocks):
                glyphs.mend(line)
        elif with_words:
            _add_words(_lines(blocks), text_page.extractWORDS())
    read = ((_read_lines(block, matrix, with_words), block["bbox"]) for block in blocks)
    return tuple(Block(lines, _box(corners, matrix)) for lines, corners in read if lines)


def _lines(blocks: list[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    return (line for block in blocks for line in block["lines"])


def _by_glyph(page: pymupdf.Page, text_page: pymupdf.TextPage, text: str) -> list[dict[str, Any]]:
    if glyphs.POINTED.search(text):
        # MuPDF scatters the letters of an /ActualText that runs leftwards.
        bare = page.get_textpage(flags=TEXT_FLAGS | pymupdf.TEXT_IGNORE_ACTUALTEXT)
        if bare.extractText().count("\ufffd") <= text.count("\ufffd"):
            text_page = bare
    return text_page.extractRAWDICT()["blocks"]


def _add_words(lines: Iterable[dict[str, Any]], listed: list[tuple]) -> None:
    """The two listings leave out different lines, so they are matched by what they say."""
    by_line = defaultdict(list)
    for word in listed:
        by_line[word[5:7]].append((word[4], word[:4]))
    by_text: dict[str, deque] = defaultdict(deque)
    for words in by_line.values():
        by_text["".join("".join([text for text, _ in words]).split())].append(words)
    for line in lines:
        if same := by_text.get("".join("".join([span["text"] for span in line["spans"]]).split())):
            line["words"] = same.popleft()


def _read_lines(block: dict[str, Any], matrix: Matrix, with_words: bool) -> tuple[Line, ...]:
    lines = []
    for line in block["lines"]:
        spans = tuple(map(_span, line["spans"]))
        if (text := "".join([span.text for span in spans])).strip():
            listed = line.get("words", ()) if with_words else ()
            words = tuple([Word(storable(word), _box(corners, matrix)) for word, corners in listed])
            # Rounded as it is stored, so that a command and a site measure the same.
            box = Box(*[round(edge, 4) for edge in _box(line["bbox"], matrix)])
            lines.append(Line(text, box, words, spans))
    return tuple(lines)


def _span(span: dict[str, Any]) -> Span:
    return Span(
        storable(span["text"]).replace("\n", " "),
        storable(span["font"]),
        span["size"],
        bold=bool(span["flags"] & pymupdf.TEXT_FONT_BOLD),
        italic=bool(span["flags"] & pymupdf.TEXT_FONT_ITALIC),
    )


def _box(corners: tuple[float, ...], matrix: Matrix) -> Box:
    # Written out because pymupdf.Rect arithmetic costs more than extracting the text.
    a, b, c, d, e, f = matrix
    x0, y0, x1, y1 = corners
    left, right = a * x0 + c * y0 + e, a * x1 + c * y1 + e
    top, bottom = b * x0 + d * y0 + f, b * x1 + d * y1 + f
    if 0 <= left <= right <= 1 and 0 <= top <= bottom <= 1:
        return Box(left, top, right, bottom)
    left, right, top, bottom = (min(1.0, max(0.0, edge)) for edge in (left, right, top, bottom))
    return Box(min(left, right), min(top, bottom), max(left, right), max(top, bottom))
