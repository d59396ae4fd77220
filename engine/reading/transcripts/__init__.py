"""Reads a transcript: a file of ground truth, or an OCR engine's output."""

from dataclasses import dataclass

from engine.errors import InputError
from engine.reading.text import DecodedText, decode
from engine.reading.transcripts.formats import PLAIN_TEXT, container_format, text_format


@dataclass(frozen=True)
class Transcript:
    text: str
    encoding: str


def parse_transcript(data: bytes) -> Transcript:
    """The text of a file. Any other format is refused, lest its tags be scored as text."""
    if container := container_format(data):
        raise _not_plain_text(container)
    decoded = _decode(data)
    if (found := text_format(decoded.text)) != PLAIN_TEXT:
        raise _not_plain_text(found)
    return Transcript(decoded.text, decoded.encoding)


def _decode(data: bytes) -> DecodedText:
    # Tesseract ends a page with a form feed, and writes nothing else for a blank one. chardet
    # does not count that as ASCII. In UTF-16, which has NULs, the same byte is half a letter.
    if data.isascii() and b"\0" not in data:
        return DecodedText(decode(data.replace(b"\f", b"\n")).text, "ASCII")
    return decode(data)


def _not_plain_text(found: str) -> InputError:
    return InputError(
        f"This is {found}, and only plain text can be scored. Save or export it as plain text."
    )
