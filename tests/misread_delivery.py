"""A delivery of page images and ALTO in which one volume is badly read, with its true lines."""

import io
from random import Random
from textwrap import wrap

from lxml import html
from PIL import Image, ImageDraw, ImageFont

from engine.demo.delivery import PAMPHLET
from engine.demo.misreading import LETTERS, misread
from engine.geometry import Box, Raster
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block, Layer, Line

GOOD, BAD = "directions", "anchorage"
WIDTH, HEIGHT, ROWS = 640, 800, 20
PROSE = " ".join(html.parse(PAMPHLET).xpath("//p[not(@class)][string-length() > 50]/text()"))
LINES = wrap(PROSE, 44)[: 4 * ROWS]
CONFUSIONS = LETTERS | {"o": "0", "s": "5", "i": "1"}
# What the OCR has for each of them: the second volume's are its last two pages.
READ = [misread(line, 0.4 * (n >= 2 * ROWS), Random(n), CONFUSIONS) for n, line in enumerate(LINES)]
TRUTH = dict(zip(READ, LINES, strict=True))


def scanned(printed, read):
    """Its picture and its ALTO. A line that is read as None has been lost."""
    picture, font, lines = Image.new("L", (WIDTH, HEIGHT), 255), ImageFont.load_default(22), []
    for row, (text, reading) in enumerate(zip(printed, read, strict=True)):
        corner, draw = (60, 70 + 33 * row), ImageDraw.Draw(picture)
        draw.text(corner, text, font=font)
        x0, y0, x1, y1 = draw.textbbox(corner, text, font=font)
        if reading:
            lines.append(Line(reading, Box(x0 / WIDTH, y0 / HEIGHT, x1 / WIDTH, y1 / HEIGHT)))
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue(), write_alto(Layer((Block(tuple(lines)),)), Raster(WIDTH, HEIGHT), 1, "")


def delivery():
    files = {}
    for n in range(4):
        rows, stem = slice(n * ROWS, (n + 1) * ROWS), f"{(GOOD, BAD)[n // 2]}/000{n % 2 + 1}"
        files[f"{stem}.png"], files[f"{stem}.xml"] = scanned(LINES[rows], READ[rows])
    return files
