"""Documents whose title and authors are known, and how an answer is scored against them."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.fields.record.front import Front
from engine.fields.record.opening import is_same_text

TITLE_RATIO, NAME_RATIO = 90, 85


@dataclass(frozen=True)
class Truth:
    title: str
    subtitle: str
    authors: tuple[str, ...]

    def has_title(self, text: str) -> bool:
        forms = (self.title, f"{self.title} {self.subtitle}")
        return any(is_same_text(text, form, TITLE_RATIO) for form in forms)

    def authors_found(self, names: Sequence[str]) -> int:
        """How many of the names are authors', each author counting once."""
        left = list(self.authors)
        for name in names:
            if found := next((one for one in left if is_same_text(name, one, NAME_RATIO)), None):
                left.remove(found)
        return len(self.authors) - len(left)


@dataclass(frozen=True)
class Example:
    front: Front
    truth: Truth
    genre: str
    # The publisher, series or template. Cross-validation keeps a group together.
    group: str
