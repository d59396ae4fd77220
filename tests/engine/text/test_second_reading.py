"""A scanned table's entries are read again without their rules and leaders, and nothing else is."""

from functools import partial

import numpy as np
import pymupdf
import pytest

from engine.geometry import Box
from engine.text.entries import find_print
from engine.text.layer import Block, Layer, Line, Source, Word
from engine.text.second_reading import with_tables_read
from engine.text.tesseract import find_tesseract

ROWS = [
    ["Leith", "120", "18,313"],
    ["Hull", "57", "4,870"],
    ["Dover", "346", "2,869"],
    ["Bristol", "92", "5,972"],
    ["Whitby", "708", "3,921"],
]
SIDE_PT, SCALE = 300, 4
PROSE = "The harbour was surveyed in the spring, and no vessel came"


def scan_of(texts):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=SIDE_PT, height=SIDE_PT)
        for x, y, text in texts:
            page.insert_text((x, y), text, fontsize=10, fontname="tiro")
        pixmap = page.get_pixmap(matrix=pymupdf.Matrix(SCALE, SCALE), colorspace=pymupdf.csGRAY)
    return np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, -1).copy()


def table_scan():
    texts = []
    for at, (name, ships, tons) in enumerate(ROWS):
        y = 100 + 14 * at
        texts += [(30, y, name), (66, y, ". " * 16), (160, y, ships), (215, y, tons)]
    grey = scan_of(texts)
    grey[85 * SCALE : 165 * SCALE, 200 * SCALE : 200 * SCALE + 2] = 0
    return grey


def reading_of(*words):
    """A first reading of one line, with its words' boxes in points."""
    placed = [Word(text, Box(*np.divide(box, SIDE_PT).tolist()), sure) for text, box, sure in words]
    text, box = " ".join(one.text for one in placed), Box.around(one.box for one in placed)
    return Layer((Block((Line(text, box, tuple(placed)),)),), Source.OCR)


def test_lost_entries_are_read_in_their_places_and_sure_ones_stand(install, readings):
    install("eng")
    first = reading_of(
        ("Leeth", (30, 93, 51, 100), 0.95),
        ("eeccee", (70, 98.5, 140, 100.5), 0.3),
        ("1z0", (160, 93, 175, 100), 0.4),
    )
    read = partial(find_tesseract().read, language="eng", as_one_block=True)
    layer = with_tables_read(first, table_scan(), read)
    assert [line.text.split() for line in layer.lines] == [["Leeth", *ROWS[0][1:]], *ROWS[1:]]
    for at, line in enumerate(layer.lines):
        assert line.words[-1].box.holds(Box(*np.divide((225, 97 + 14 * at) * 2, SIDE_PT)))
    assert readings == ["eng"]


def test_a_second_reading_that_is_no_surer_changes_nothing():
    first = reading_of(("Leith", (30, 93, 51, 100), 0.6))
    noise = reading_of(("xq", (0, 0, SIDE_PT, SIDE_PT), 0.3))
    assert with_tables_read(first, table_scan(), lambda _: noise) is first


def test_prose_is_never_read_again():
    grey = scan_of((25, 40 + 13 * at, PROSE) for at in range(12))
    first = reading_of(("The", (25, 33, 41, 40), 0.4))
    assert with_tables_read(first, grey, lambda _: pytest.fail("It was read again.")) is first


def test_a_rule_that_prints_in_dots_parts_figures_that_stand_close():
    grey = scan_of((x, 40 + 12 * at, "486") for at in range(12) for x in (100, 119))
    ink = (grey < 128).view(np.uint8)
    assert {len(row) for row in find_print(ink).rows} == {1}
    for top in range(25 * SCALE, 180 * SCALE, 6):
        ink[top : top + 3, 117 * SCALE] = 1
    assert [len(row) for row in find_print(ink).rows] == [2] * 12
