"""Reads a PDF's text layer in a sandbox, so that a PDF that crashes the parser fails alone."""

import atexit
import tempfile
from functools import cache
from pathlib import Path

from engine.errors import InputError
from engine.reading.transcripts.model import TranscriptPage
from engine.sandbox import Limits, SandboxError
from engine.sandbox_pool import SandboxPool


def read_text_layer(data: bytes) -> list[TranscriptPage]:
    with tempfile.NamedTemporaryFile(suffix=".pdf") as file:
        file.write(data)
        file.flush()
        try:
            texts = _sandbox().call(_page_texts, Path(file.name))
        except SandboxError as error:
            raise InputError(f"This PDF cannot be read. {error} Export it again.") from None
    if not any(text.strip() for text in texts):
        raise InputError("This PDF has no text layer. Give the PDF or the text that OCR made.")
    return list(map(TranscriptPage, texts))


@cache
def _sandbox() -> SandboxPool:
    """Kept between files, since starting it takes as long as reading a hundred pages."""
    sandbox = SandboxPool(1, Limits())
    atexit.register(sandbox.close)
    return sandbox


def _page_texts(path: Path) -> list[str]:
    from engine.reading.pdf import Pdf  # Only the sandbox loads PyMuPDF.

    with Pdf(path) as pdf:
        return [pdf.text(index) for index in range(pdf.page_count)]
