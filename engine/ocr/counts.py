"""The counts that a comparison gives, and the accuracies that follow from them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields


@dataclass(frozen=True)
class Counts:
    truth_chars: int = 0
    char_errors: int = 0
    truth_words: int = 0
    word_errors: int = 0
    # The strategy's formula subtracts errors, but its prose counts the words aligned unchanged.
    correct_words: int = 0

    @property
    def char_accuracy(self) -> float | None:
        return accuracy(self.truth_chars, self.char_errors)

    @property
    def word_accuracy(self) -> float | None:
        return accuracy(self.truth_words, self.word_errors)

    def as_record(self) -> dict[str, float | None]:
        accuracies = {"char_accuracy": self.char_accuracy, "word_accuracy": self.word_accuracy}
        return asdict(self) | accuracies


COUNT_NAMES = tuple(field.name for field in fields(Counts))


def accuracy(truth: int, errors: int) -> float | None:
    """Negative when errors outnumber the truth, and undefined for an empty truth."""
    return (truth - errors) / truth if truth else None


def total(pages: Iterable[Counts]) -> Counts:
    """A run's figure is summed errors over summed length, never a mean of page rates."""
    pages = list(pages)
    return Counts(*(sum(getattr(page, name) for page in pages) for name in COUNT_NAMES))


def format_accuracy(value: float | None) -> str:
    if value is None:
        return "undefined"
    if value < 0:
        return "<0"
    # One error in a book must not be rounded away.
    return f"{value if value == 1 else min(value, 0.9999):.2%}"
