"""Markers that OCR garbled or dropped are read from the page's pixels."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from engine.cli.pages.read import _read_span
from engine.cli.pages.spans import Span
from engine.geometry import Box, Raster
from engine.pages.contents import Contents
from engine.pages.findings import Kind
from engine.pages.model import PageModel
from engine.pages.notes import read_notes
from engine.pages.writers.documents import DOCUMENT_FORMATS
from engine.pages.writers.wholes import ReadPage, Work
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block, Layer, Line, Source, Word, turned
from engine.text.places import moved

SIDE, SIZE = 1400, 40
FOOT = Box(0.05, 0.75, 0.95, 0.95)
# In braces, what is printed above the line and what OCR made of it.
LINES = {
    200: "The pilots kept a ledger,{24=*} and wrote",
    260: "it up at the “harbour” each night.{25=}",
    1100: "{24=*}See the ledger of the pilots.",
    1160: "{25=}Ask the master about it.",
}


@pytest.fixture(scope="module")
def scan():
    """In a font of which the reader has no patterns."""
    image = Image.new("L", (SIDE, SIDE), 255)
    draw, lines = ImageDraw.Draw(image), []
    for baseline, text in LINES.items():
        x, words = 150.0, []
        for word in text.split():
            start, read = x, ""
            for at, part in enumerate(word.replace("}", "{").split("{")):
                printed, _, garbled = part.partition("=")
                font = ImageFont.load_default(SIZE * (0.65 if at % 2 else 1))
                draw.text((x, baseline - at % 2 * SIZE / 3), printed, 0, font, "ls")
                x, read = x + font.getlength(printed) + 2, read + (garbled if at % 2 else printed)
            edges = start, baseline - 0.8 * SIZE, x, baseline + 0.2 * SIZE
            words.append(Word(read, Box(*(edge / SIDE for edge in edges))))
            x += SIZE / 3
        box = Box.around(word.box for word in words)
        lines.append(Line(" ".join(word.text for word in words), box, tuple(words)))
    return Layer((Block(tuple(lines)),), Source.OCR), np.asarray(image)


@pytest.mark.parametrize("turn", [0, 90])
def test_the_pixels_give_markers_and_calls(scan, turn):
    layer, grey = scan
    shown = replace(moved(layer, lambda box: turned(box, -turn)), turn=turn)
    found = read_notes(shown, [turned(FOOT, -turn)], np.rot90(grey, turn // 90))
    assert [(note.marker, note.text, note.anchor.words) for note in found] == [
        ("24", "See the ledger of the pilots.", "kept a ledger,"),
        ("25", "Ask the master about it.", "“harbour” each night."),
    ]
    assert turned(found[1].anchor.box, turn).x1 == pytest.approx(layer.lines[1].box.x1, abs=0.01)
    assert "25" not in [note.marker for note in read_notes(layer, [FOOT])]


def test_a_call_that_ocr_dropped_is_still_linked(scan):
    layer, grey = scan
    page = ReadPage(1, layer, Contents(read_notes(layer, [FOOT], grey)))
    text = b"".join(DOCUMENT_FORMATS["markdown"].chunks(Work("a.png"), [page])).decode()
    assert "a ledger,[^p1-1] and wrote it up at the “harbour” each night.[^p1-2]\n" in text


def test_the_command_looks_at_the_pixels_as_a_site_does(scan, tmp_path, monkeypatch):
    layer, grey = scan
    Image.fromarray(grey).save(tmp_path / "a.png")
    (tmp_path / "a.xml").write_bytes(write_alto(layer, Raster(SIDE, SIDE), 1, "a.png"))
    monkeypatch.setattr(PageModel, "regions_in", lambda *_: {Kind.FOOTNOTE: [(FOOT, 1.0)]})
    (reading,) = _read_span(None, "", False, False, Span(tmp_path / "a.png", range(1)))
    assert [note.marker for note in reading.page.contents.notes] == ["24", "25"]
