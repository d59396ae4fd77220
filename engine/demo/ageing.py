"""Turns a clean PDF into what a library's scan of an old book is: pictures over hidden text."""

import io

import numpy as np
import pymupdf
from PIL import Image

from engine.ocr.synthesis import degradations

DPI = 170
JPEG_QUALITY = 72
INK = 38
# The share of the page's width that curves into the binding.
GUTTER = 0.05
INVISIBLE = 3


def as_old_scan(clean: pymupdf.Document, rng: np.random.Generator) -> pymupdf.Document:
    scan = pymupdf.open()
    for page in clean:
        scanned = scan.new_page(width=page.rect.width, height=page.rect.height)
        scanned.insert_image(scanned.rect, stream=aged_jpeg(page, rng))
        _hide_text(page, scanned)
    return scan


def aged_jpeg(page: pymupdf.Page, rng: np.random.Generator) -> bytes:
    drawn = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY)
    ink = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width)
    ink = degradations.blurred(np.maximum(ink, INK), 0.06, DPI)
    yellowed, stained = (
        degradations.on_paper(ink, paper, DPI, True, rng) for paper in ("yellowed", "stained")
    )
    # The test bench's stains are meant to defeat an engine. These are only meant to be seen.
    paper = np.asarray(Image.blend(Image.fromarray(yellowed), Image.fromarray(stained), 0.22))
    shadow = 1 - 0.3 * np.exp(-np.linspace(0, 1, 200) / GUTTER)
    is_left_hand = page.number % 2
    pixels = degradations.shaded(paper, shadow[None, :: -1 if is_left_hand else 1])
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


def _hide_text(page: pymupdf.Page, scanned: pymupdf.Page) -> None:
    """As OCR leaves it: each line in one font, stretched over the print."""
    font, shape = pymupdf.Font("tiro"), scanned.new_shape()
    for block in page.get_text("dict", flags=0)["blocks"]:
        for line in block["lines"]:
            text = "".join(span["text"] for span in line["spans"])
            main = max(line["spans"], key=lambda span: len(span["text"]))
            left, _, right, _ = line["bbox"]
            start = pymupdf.Point(left, main["origin"][1])
            stretch = pymupdf.Matrix((right - left) / font.text_length(text, main["size"]), 1)
            shape.insert_text(
                start,
                text,
                fontname="tiro",
                fontsize=main["size"],
                render_mode=INVISIBLE,
                morph=(start, stretch),
            )
    shape.commit()
