"""Documents whose title and authors are known, and how an answer is scored against them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import InputError
from engine.geometry import Box
from engine.reading.tables import read_table
from engine.reading.text import read_bytes
from engine.records import cues
from engine.records.front import Front
from engine.records.lines import Line, joined, link
from engine.records.opening import is_same_text
from engine.text.fragments import Fragment

TITLE_RATIO, NAME_RATIO = 90, 85
# Every letter and digit is right.
EXACT = 100


@dataclass(frozen=True)
class Truth:
    title: str
    subtitle: str
    authors: tuple[str, ...]

    def has_title(self, text: str, least_ratio: float = TITLE_RATIO) -> bool:
        forms = (self.title, f"{self.title} {self.subtitle}")
        return any(is_same_text(text, form, least_ratio) for form in forms)

    def authors_found(self, names: Sequence[str], least_ratio: float = NAME_RATIO) -> int:
        """How many of the names are authors', each author counting once."""
        left = list(self.authors)
        for name in names:
            if found := next((one for one in left if is_same_text(name, one, least_ratio)), None):
                left.remove(found)
        return len(self.authors) - len(left)


def read_truths(table: Path) -> dict[Path, Truth]:
    """From a table with the columns file, title and authors, and perhaps subtitle."""
    try:
        rows = read_table(read_bytes(table), ("file", "title", "authors")).rows
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    return {
        table.parent / row["file"]: Truth(
            row["title"],
            row["subtitle"],
            tuple(name.strip() for name in row["authors"].split("|") if name.strip()),
        )
        for row in rows
    }


@dataclass(frozen=True)
class Example:
    front: Front
    truth: Truth
    genre: str
    # The publisher, series or template. Cross-validation keeps a group together.
    group: str


@dataclass(frozen=True)
class LabelledPage:
    """A document of a fragment set, as the front of a PDF would be read."""

    front: Front
    # The lines of each label.
    labelled: dict[str, list[Line]]

    def text(self, label: str) -> str:
        return joined(self.labelled.get(label, []))

    def as_thesis(self, group: str) -> Example:
        author = cues.BY.sub("", self.text("author")).strip()
        truth = Truth(self.text("title"), "", (author,) if author else ())
        return Example(self.front, truth, "thesis", group)


def labelled_pages(fragments: Sequence[Fragment]) -> dict[str, LabelledPage]:
    by_document = defaultdict(list)
    for fragment in fragments:
        by_document[fragment.document].append(fragment)
    return {document: _page(members) for document, members in by_document.items()}


def _page(fragments: Sequence[Fragment]) -> LabelledPage:
    lines, labelled = [], defaultdict(list)
    for row, fragment in enumerate(fragments):
        # Fragments without boxes are set evenly, one under another.
        box = fragment.box or Box(0.1, row / len(fragments), 0.9, (row + 0.8) / len(fragments))
        if fragment.text.strip() and box.height > 0:
            lines.append(Line(fragment.text.strip(), 1, box, box.height))
            labelled[fragment.label].append(lines[-1])
    return LabelledPage(Front([link(lines)]), dict(labelled))
