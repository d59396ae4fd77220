"""Reads a transcript: a file of ground truth, or an OCR engine's output."""

from engine.errors import InputError
from engine.reading.text import decode
from engine.reading.transcripts.formats import PLAIN_TEXT, container_format, text_format
from engine.reading.transcripts.model import Region, Transcript, TranscriptPage

__all__ = ["Region", "Transcript", "TranscriptPage", "parse_transcript"]


def parse_transcript(data: bytes) -> Transcript:
    """The text of a file. Any other format is refused, lest its tags be scored as text."""
    if container := container_format(data):
        raise _not_plain_text(container)
    decoded = decode(data)
    if (found := text_format(decoded.text)) != PLAIN_TEXT:
        raise _not_plain_text(found)
    return Transcript(PLAIN_TEXT, decoded.encoding, [TranscriptPage(decoded.text)])


def _not_plain_text(found: str) -> InputError:
    return InputError(
        f"This is {found}, and only plain text can be scored. Save or export it as plain text."
    )
