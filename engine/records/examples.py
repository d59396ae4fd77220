"""Documents whose records are known, and how an answer is scored against them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz import fuzz

from engine.errors import InputError
from engine.geometry import Box
from engine.reading.tables import read_table
from engine.reading.text import read_bytes
from engine.records import cues
from engine.records.dates import dates_in
from engine.records.front import WORD, Front
from engine.records.lines import Line, joined, link
from engine.records.opening import is_same_text
from engine.records.suggestion import SEPARATOR
from engine.records.titles import COLON
from engine.text.fragments import Fragment

TITLE_RATIO, NAME_RATIO = 90, 85
# Every letter and digit is right.
EXACT = 100
TRUTH_COLUMNS = ("title", "subtitle", "authors", "organisation", "year")
# OCR spoils a letter or two of a university's name.
SAME_PLACE_RATIO = 75
OF_ANY_UNIVERSITY = {"university", "institute", "technology", "polytechnic", "state", "graduate"}


@dataclass(frozen=True)
class Truth:
    # By field, as a Value's text: absent if it was not labelled, and empty if there is none.
    texts: Mapping[str, str]

    @property
    def authors(self) -> list[str]:
        return list(filter(None, self.texts.get("authors", "").split(SEPARATOR)))

    def agrees(self, name: str, text: str, least_ratio: float = TITLE_RATIO) -> bool:
        """Whether the whole value is right."""
        if name == "authors":
            names = text.split(SEPARATOR)
            return self.authors_found(names) == len(names) == len(self.authors)
        return is_same_text(text, self.texts[name], EXACT if name == "year" else least_ratio)

    def has_title(self, text: str, least_ratio: float = TITLE_RATIO) -> bool:
        """With or without its subtitle."""
        whole = f"{self.texts['title']} {self.texts.get('subtitle', '')}"
        return self.agrees("title", text, least_ratio) or is_same_text(text, whole, least_ratio)

    def authors_found(self, names: Sequence[str], least_ratio: float = NAME_RATIO) -> int:
        """How many of the names are authors', each author counting once."""
        left = self.authors
        for name in names:
            if found := next((one for one in left if is_same_text(name, one, least_ratio)), None):
                left.remove(found)
        return len(self.authors) - len(left)


def read_truths(table: Path) -> dict[Path, Truth]:
    """From a table with the columns file, title and authors, and any others of TRUTH_COLUMNS."""
    try:
        rows = read_table(read_bytes(table), ("file", "title", "authors")).rows
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    columns = [name for name in TRUTH_COLUMNS if any(row[name] for row in rows)]
    truths = {}
    for row in rows:
        authors = SEPARATOR.join(name.strip() for name in row["authors"].split("|") if name.strip())
        truths[table.parent / row["file"]] = Truth(
            {name: row[name] for name in columns} | {"authors": authors}
        )
    return truths


@dataclass(frozen=True)
class Example:
    front: Front
    truth: Truth
    # The publisher, series, template or university. Cross-validation keeps a group together.
    group: str
    # The set that it comes from. Each is scored apart.
    source: str = ""
    language: str = ""


@dataclass(frozen=True)
class LabelledPage:
    """A document of a fragment set, as the front of a PDF would be read."""

    front: Front
    # The lines of each label.
    labelled: dict[str, list[Line]] = field(default_factory=dict)

    def text(self, label: str) -> str:
        return joined(self.labelled.get(label, []))

    def as_thesis(self, group: str, source: str = "") -> Example:
        author = self.text("author")
        by = cues.BY.starts(author)
        texts = {
            "title": COLON.split(self.text("title"))[0],
            "authors": author[by.end if by else 0 :].strip(" :"),
        }
        if dates := dates_in(self.text("year")):
            texts["year"] = str(dates[-1].year)
        return Example(self.front, Truth(texts), group, source)


def labelled_pages(fragments: Sequence[Fragment]) -> dict[str, LabelledPage]:
    by_document = defaultdict(list)
    for fragment in fragments:
        by_document[fragment.document].append(fragment)
    return {document: _page(members) for document, members in by_document.items()}


def universities(pages: Mapping[str, LabelledPage], common_words: frozenset[str]) -> dict[str, str]:
    """For each thesis, the commonest proper word in its university's name, however OCR spelt it."""

    def proper_words(text: str) -> set[str]:
        words = set(WORD.findall(text.lower())) - common_words
        return {word for word in words if len(word) > 3 and not _is_like(word, OF_ANY_UNIVERSITY)}

    named = {name: proper_words(page.text("university")) for name, page in pages.items()}
    counts = Counter(word for words in named.values() for word in sorted(words))
    known = [word for word, count in counts.most_common() if count > 1]

    def university(name: str) -> str:
        for words in (named[name], proper_words(pages[name].front.text)):
            if found := next((word for word in known if _is_like(word, words)), None):
                return found
        return "unknown"

    return {name: university(name) for name in pages}


def _is_like(word: str, others: set[str]) -> bool:
    return any(fuzz.ratio(word, other) >= SAME_PLACE_RATIO for other in others)


def _page(fragments: Sequence[Fragment]) -> LabelledPage:
    lines, labelled = [], defaultdict(list)
    for row, fragment in enumerate(fragments):
        # Fragments without boxes are set evenly, one under another.
        box = fragment.box or Box(0.1, row / len(fragments), 0.9, (row + 0.8) / len(fragments))
        if fragment.text.strip() and box.height > 0:
            lines.append(Line(fragment.text.strip(), 1, box, box.height))
            labelled[fragment.label].append(lines[-1])
    return LabelledPage(Front([link(lines)]), dict(labelled))
