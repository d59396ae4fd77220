"""Reads the text of a PDF's page, and tells whether it is all that the page says."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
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
# A line's words, each beginning as in PyMuPDF's list: with its four edges, and then its text.
Listed = list[tuple]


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
        texts = ["".join([span["text"] for span in line["spans"]]) for line in _lines(blocks)]
        if glyphs.may_need_mending(text := "\n".join(texts)):
            blocks = _by_glyph(page, text_page, text)
            listed = [glyphs.mend(line) for line in _lines(blocks)]
        else:
            listed = _by_line(text_page.extractWORDS(), texts) if with_words else []
    drawn = list(_lines(blocks))
    lines = _read_lines(drawn, listed if with_words else [[]] * len(drawn), matrix)
    said = ([one for one in islice(lines, len(b["lines"])) if one.text.strip()] for b in blocks)
    boxes = Box.from_rows(_in_fractions([block["bbox"] for block in blocks], matrix).tolist())
    return tuple(Block(tuple(own), box) for own, box in zip(said, boxes, strict=True) if own)


def _lines(blocks: list[dict[str, Any]]) -> Iterable[dict[str, Any]]:
    return (line for block in blocks for line in block["lines"])


def _by_glyph(page: pymupdf.Page, text_page: pymupdf.TextPage, text: str) -> list[dict[str, Any]]:
    if glyphs.POINTED.search(text):
        # MuPDF scatters the letters of an /ActualText that runs leftwards.
        bare = page.get_textpage(flags=TEXT_FLAGS | pymupdf.TEXT_IGNORE_ACTUALTEXT)
        if bare.extractText().count("\ufffd") <= text.count("\ufffd"):
            text_page = bare
    return text_page.extractRAWDICT()["blocks"]


def _by_line(words: list[tuple], texts: Sequence[str]) -> list[Listed]:
    """The two listings leave out different lines, so they are matched by what they say."""
    by_text: dict[str, deque[Listed]] = defaultdict(deque)
    for _, run in groupby(words, itemgetter(5, 6)):
        own = list(run)
        by_text["".join("".join(map(itemgetter(4), own)).split())].append(own)
    alike = (by_text.get("".join(text.split())) for text in texts)
    return [same.popleft() if same else [] for same in alike]


def _read_lines(
    lines: Sequence[dict[str, Any]], listed: Sequence[Listed], matrix: Matrix
) -> Iterator[Line]:
    every = list(chain.from_iterable(listed))
    places = Box.from_rows(_in_fractions(map(itemgetter(0, 1, 2, 3), every), matrix).tolist())
    words = map(Word, map(storable, map(itemgetter(4), every)), places)
    # Rounded as they are stored, so that a command and a site measure the same.
    edges = _in_fractions([line["bbox"] for line in lines], matrix).round(4)
    for line, box, own in zip(lines, Box.from_rows(edges.tolist()), listed, strict=True):
        spans = tuple(map(_span, line["spans"]))
        yield Line("".join([s.text for s in spans]), box, tuple(islice(words, len(own))), spans)


def _span(span: dict[str, Any]) -> Span:
    text, flags = storable(span["text"]).replace("\n", " "), span["flags"]
    bold, italic = flags & pymupdf.TEXT_FONT_BOLD, flags & pymupdf.TEXT_FONT_ITALIC
    return Span(text, storable(span["font"]), span["size"], bool(bold), bool(italic))


def _in_fractions(rectangles: Iterable[Sequence[float]], matrix: Matrix) -> np.ndarray:
    """A row of edges for each, within the page."""
    corners = np.fromiter(chain.from_iterable(rectangles), float).reshape(-1, 2, 2)
    a, b, c, d, e, f = matrix
    moved = corners[..., :1] * (a, b) + corners[..., 1:] * (c, d) + (e, f)
    one, other = np.nan_to_num(moved).clip(0, 1).swapaxes(0, 1)
    return np.hstack([np.minimum(one, other), np.maximum(one, other)])
