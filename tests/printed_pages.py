"""Scans of a small generated book, each with its text."""

import io
import random
from functools import cache

import cv2
import numpy as np
import pymupdf
from PIL import Image

from engine.geometry import Box, Raster
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block, Layer, Line, Word

WIDTH_PT, HEIGHT_PT, DPI = 300, 400, 150
SENTENCE = (
    "the harbour master kept a ledger of all tides and of each boat that came to his quay with "
    "timber salt or herring from distant islands in fair weather but nobody asked for it"
)


@cache
def printed(seed):
    """A page's pixels and its layer. Different seeds give different pages of one layout."""
    text = " ".join(random.Random(seed).choices(SENTENCE.split(), k=210))
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=WIDTH_PT, height=HEIGHT_PT)
        page.insert_textbox((35, 40, 265, 380), text, fontname="tiro", fontsize=11, align=3)
        drawn = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
        lines = {}
        for x0, y0, x1, y1, word, *_ in page.get_text("words"):
            box = Box(x0 / WIDTH_PT, y0 / HEIGHT_PT, x1 / WIDTH_PT, y1 / HEIGHT_PT)
            lines.setdefault(round(y0), []).append(Word(word, box))
    pixels = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
    return pixels, Layer((Block(tuple(map(_line, lines.values()))),))


def _line(words):
    text = " ".join(word.text for word in words)
    return Line(text, Box.around(word.box for word in words), tuple(words))


def scan(seed):
    return printed(seed)[0]


def layer(seed):
    return printed(seed)[1]


def alto(seed):
    return write_alto(layer(seed), Raster(*scan(seed).shape[::-1]), 1, "")


def encoded(pixels, format="PNG", mode="L", **options):
    Image.fromarray(pixels).convert(mode).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def scanned_again(pixels):
    height, width = pixels.shape
    move = cv2.getRotationMatrix2D((width / 3, height / 3), 1.3, 1.02)
    moved = cv2.warpAffine(pixels, move, (width + 14, height - 9), borderValue=255)
    return (30 + 0.75 * moved).astype(np.uint8)
