"""The counts that a comparison gives, and the rates that follow from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

RATE_NAMES = (
    "char_accuracy",
    "word_accuracy",
    "cer",
    "wer",
    "unordered_word_accuracy",
    "akshara_accuracy",
    "conjunct_accuracy",
)


@dataclass(frozen=True)
class Counts:
    """Every count adds up over pages. A rate is None where there is nothing to measure it on."""

    truth_chars: int = 0
    char_errors: int = 0
    truth_words: int = 0
    word_errors: int = 0
    # The strategy's formula subtracts errors, but its prose counts the words aligned unchanged.
    correct_words: int = 0
    # The word errors that no reordering would mend.
    unordered_word_errors: int = 0

    # These three make up char_errors.
    insertions: int = 0
    deletions: int = 0
    substitutions: int = 0
    # Among char_errors: the reject markers, and those that invisible characters alone cause.
    rejects: int = 0
    invisible_errors: int = 0

    # Of the pages whose truth has an Indian script.
    truth_aksharas: int = 0
    akshara_errors: int = 0
    truth_conjuncts: int = 0
    correct_conjuncts: int = 0

    # The truth's text regions, on the pages where both sides have regions.
    truth_regions: int = 0
    regions_found: int = 0
    regions_merged: int = 0
    regions_split: int = 0
    regions_in_order: int = 0

    @property
    def char_accuracy(self) -> float | None:
        return accuracy(self.truth_chars, self.char_errors)

    @property
    def word_accuracy(self) -> float | None:
        return accuracy(self.truth_words, self.word_errors)

    @property
    def cer(self) -> float | None:
        return share(self.char_errors, self.truth_chars)

    @property
    def wer(self) -> float | None:
        return share(self.word_errors, self.truth_words)

    @property
    def unordered_word_accuracy(self) -> float | None:
        return accuracy(self.truth_words, self.unordered_word_errors)

    @property
    def order_errors(self) -> int:
        """The word errors that come of reading right words in the wrong order."""
        return self.word_errors - self.unordered_word_errors

    @property
    def akshara_accuracy(self) -> float | None:
        return accuracy(self.truth_aksharas, self.akshara_errors)

    @property
    def conjunct_accuracy(self) -> float | None:
        return share(self.correct_conjuncts, self.truth_conjuncts)

    def as_record(self) -> dict[str, Any]:
        return vars(self) | {name: getattr(self, name) for name in RATE_NAMES}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Counts":
        return cls(**{name: record[name] for name in COUNT_NAMES if name in record})


COUNT_NAMES = tuple(field.name for field in fields(Counts))


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def accuracy(truth: int, errors: int) -> float | None:
    """Negative when errors outnumber the truth, and undefined for an empty truth."""
    return share(truth - errors, truth)


def total(pages: Iterable[Counts]) -> Counts:
    """A run's figure is summed errors over summed length, never a mean of page rates."""
    return Counts(*map(sum, zip(*(vars(page).values() for page in pages), strict=True)))


def format_accuracy(value: float | None) -> str:
    if value is None:
        return "undefined"
    if value < 0:
        return "<0"
    # One error in a book must not be rounded away.
    return f"{value if value == 1 else min(value, 0.9999):.2%}"
