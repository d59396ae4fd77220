"""Prepares a text for comparison, and says what its characters and words are."""

import unicodedata

import regex

from engine.errors import InputError
from engine.reading.transcripts import Transcript, parse_transcript

# Aligning two unrelated texts takes time in proportion to the product of their lengths.
MAX_CODE_POINTS = 1_000_000
# Normalising and segmenting take quadratic time in the length of a run of these.
MAX_MARKS_IN_A_ROW = 500

DIRECTION_MARKS = regex.compile("[\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
ENDLESS_MARKS = regex.compile(rf"(?<![\p{{M}}\p{{RI}}])[\p{{M}}\p{{RI}}]{{{MAX_MARKS_IN_A_ROW}}}")
CLUSTER = regex.compile(r"\X")


def read_text(data: bytes) -> Transcript:
    """A truth or output file, with its text normalised."""
    transcript = parse_transcript(data)
    return Transcript(normalise(transcript.text), transcript.encoding)


def normalise(text: str) -> str:
    """NFC without direction marks, and with one space or one newline between words.

    Newlines are kept for showing the text. In every comparison they count as spaces.
    """
    if len(text) > MAX_CODE_POINTS:
        raise InputError(
            f"This text is longer than {MAX_CODE_POINTS:,} characters. Split it by page."
        )
    text = DIRECTION_MARKS.sub("", text)
    if ENDLESS_MARKS.search(text):
        raise InputError(
            f"This text has {MAX_MARKS_IN_A_ROW} or more accents or signs in a row, with no "
            "letter. The file is probably damaged: export it again."
        )
    lines = (" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines())
    return "\n".join(filter(None, lines))


def on_one_line(text: str) -> str:
    """A normalised text as it is compared. Offsets stay the same."""
    return text.replace("\n", " ")


def characters(text: str) -> list[str]:
    """Grapheme clusters: a letter with its accents, or a conjunct with its vowel sign."""
    return CLUSTER.findall(on_one_line(text))


def words(text: str) -> list[str]:
    return text.split()
