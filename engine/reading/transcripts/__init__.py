"""Reads a transcript: a file of ground truth, or an OCR engine's output."""

from engine.reading.transcripts.formats import parse_transcript
from engine.reading.transcripts.model import Region, Transcript, TranscriptPage

__all__ = ["Region", "Transcript", "TranscriptPage", "parse_transcript"]
