"""What the measures are called, and how their figures are written."""

from unicodedata import category

from engine.ocr.counts import format_accuracy
from engine.ocr.intervals import Interval

RATE_LABELS = {
    "char_accuracy": "Character accuracy",
    "word_accuracy": "Word accuracy",
    "akshara_accuracy": "Akshara accuracy",
    "conjunct_accuracy": "Conjunct accuracy",
    "unordered_word_accuracy": "Word accuracy in any order",
    "cer": "Character error rate (CER)",
    "wer": "Word error rate (WER)",
}
ERROR_RATES = ("cer", "wer")


def rate(value: float | None, name: str = "char_accuracy") -> str:
    if value is not None and name in ERROR_RATES:
        # One error in a book must not be rounded away.
        return f"{value and max(value, 0.0001):.2%}"
    return format_accuracy(value)


def span(interval: Interval | None, name: str = "char_accuracy") -> str:
    return " to ".join(rate(end, name) for end in interval) if interval else "–"


def points(difference: float | None) -> str:
    """A difference of two rates, in percentage points."""
    return "–" if difference is None else signed(100 * difference, ".2f")


def signed(number: float, style: str = ",") -> str:
    return f"{number:+{style}}".replace("-", "−") if number else "0"


def level(required: float) -> str:
    return f"{100 * required:g}%"


def on_circle(character: str) -> str:
    """A sign needs something to stand on."""
    return f"◌{character}" if category(character[0]).startswith("M") else character


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
