"""Reads a PDF's text layer in a sandbox, so that a PDF that crashes the parser fails alone."""

import tempfile
from pathlib import Path

from engine.errors import InputError
from engine.reading.isolation import read_isolated
from engine.text.layer import Layer


def read_whole_pdf(data: bytes) -> list[Layer]:
    """Its text alone: a PDF's blocks are MuPDF's guess, and no engine's output."""
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file:
        file.write(data)
        file.flush()
        texts = read_isolated("PDF", _page_texts, Path(file.name))
    if not any(text.strip() for text in texts):
        raise InputError("This PDF has no text layer. Give the PDF or the text that OCR made.")
    return list(map(Layer.of_text, texts))


def _page_texts(path: Path) -> list[str]:
    # Only the sandbox loads PyMuPDF.
    from engine.reading.pdf import Pdf
    from engine.text.formats.pdf import read_blocks

    with Pdf(path) as pdf:
        pdf.refuse_if_placeholder()
        return [Layer(read_blocks(pdf, index)).text for index in range(pdf.page_count)]
