"""Reads a PDF's text layer in a sandbox, so that a PDF that crashes the parser fails alone."""

import tempfile
from pathlib import Path

from engine.errors import InputError
from engine.reading.isolation import read_isolated
from engine.reading.transcripts.model import TranscriptPage


def read_text_layer(data: bytes) -> list[TranscriptPage]:
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file:
        file.write(data)
        file.flush()
        texts = read_isolated("PDF", _page_texts, Path(file.name))
    if not any(text.strip() for text in texts):
        raise InputError("This PDF has no text layer. Give the PDF or the text that OCR made.")
    return list(map(TranscriptPage, texts))


def _page_texts(path: Path) -> list[str]:
    from engine.reading.pdf import Pdf  # Only the sandbox loads PyMuPDF.

    with Pdf(path) as pdf:
        pdf.refuse_if_placeholder()
        return [pdf.text(index) for index in range(pdf.page_count)]
