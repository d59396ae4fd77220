"""The lines in which a title or an author may stand, and the measures that both searches use."""

from bisect import bisect
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
import regex
from rapidfuzz import fuzz

from engine.records import cues
from engine.records.dates import dates_in
from engine.records.front import Front
from engine.records.lines import SAME_HEIGHT, SAME_SIZE, Line, beside
from engine.records.wording import ROLES, Wording

TITLE_PAGES = 4
# Of each page, the topmost lines and those in the largest type.
TOP_LINES, LARGE_LINES = 30, 10
# The genres that title pages were learned from, by the form of their front.
GENRE_FORMS = (
    ("academic-book", "fiction", "other-book"),
    ("scientific-article", "other-research-article", "magazine-article"),
    ("thesis",),
    ("technical-report",),
)
FAR = 10.0
# Music fonts give their notes as "œ".
HAS_LONG_WORD = regex.compile(r"(?:(?![œŒ])[\p{L}\p{M}]){3}|\p{Han}{2}")
HAS_WORD = regex.compile(r"(?:(?![œŒ])[\p{L}\p{M}]){2}")
NEITHER = regex.compile(r"[^\p{L}\p{N}]+")
PROSE_WORDS = 9


def letters_and_digits(text: str) -> str:
    return NEITHER.sub("", text.casefold())


def is_same_text(one: str, other: str, least_ratio: float) -> bool:
    return fuzz.ratio(letters_and_digits(one), letters_and_digits(other)) >= least_ratio


@lru_cache(maxsize=1024)
def cue_flags(text: str) -> tuple[bool, ...]:
    return (
        is_dated(text),
        cues.INSTITUTION.is_in(text),
        (cues.ORGANISATION | cues.PUBLISHER | cues.TEAM).is_in(text) or cues.has_legal_form(text),
        cues.is_address(text),
        bool(cues.LINK.search(text)),
        cues.SERIAL.is_in(text),
        cues.SCHOLARLY.is_in(text),
        cues.RIGHTS.is_in(text),
        cues.is_heading(text),
        cues.starts_with_by(text),
        cues.OTHER_ROLE.is_in(text),
    )


def is_dated(text: str) -> bool:
    return any(date.month or date.end - date.start > len(text) - 4 for date in dates_in(text))


def is_prose(line: Line) -> bool:
    return cues.word_count(line.text) >= PROSE_WORDS and not line.text.isupper()


class Opening:
    def __init__(self, front: Front, wording: Wording, genre: str | None) -> None:
        self.front, self.wording, self.genre = front, wording, genre
        self.pages = {page[0].page: page for page in front.pages[:TITLE_PAGES]}
        self.lines = [line for page in self.pages.values() for line in _prominent(page)]
        texts = [line.text for line in self.lines]
        self._roles = dict(zip(self.lines, wording.roles(texts).tolist(), strict=True))
        self._page_letters = [
            letters_and_digits(" ".join(line.text for line in page)) for page in front.pages
        ]
        worded = [line for line in self.lines if HAS_LONG_WORD.search(line.text)]
        self._sizes = {
            number: sorted({line.size for line in worded if line.page == number}) or [page[0].size]
            for number, page in self.pages.items()
        }
        self._columns = {
            number: np.array([(line.size, line.bold, line.box.y1) for line in page]).T
            for number, page in self.pages.items()
        }
        self._prose_bottoms = {
            number: sorted(line.box.y1 for line in page if is_prose(line))
            for number, page in self.pages.items()
        }
        head = front.pages[0][:TOP_LINES]
        self.is_of_a_court = any((cues.COURT | cues.PARTY).is_in(line.text) for line in head)
        self._page_measures = {number: self._measure_page(number) for number in self.pages}

    def roles(self, line: Line | None) -> list[float]:
        return self._roles[line] if line in self._roles else [0.0] * len(ROLES)

    def role(self, line: Line | None, role: str) -> float:
        return self.roles(line)[ROLES.index(role)]

    def is_word(self, text: str) -> bool:
        """Whether it is a common word, or one that this document prints more than once."""
        word = text.lower()
        return word in self.wording.common_words or self.front.words[word] > 1

    @cached_property
    def is_a_publication(self) -> bool:
        """Whether it has the marks of a paper, a thesis or a book."""
        marks = cues.THESIS | cues.UNIVERSITY | cues.ABSTRACT | cues.PUBLISHER | cues.ISBN
        pages = self.front.pages[:2]
        return any(marks.is_in(line.text) for page in pages for line in page[:TOP_LINES])

    def prose_above(self, line: Line) -> int:
        """How many lines of running text its page has above it."""
        return bisect(self._prose_bottoms[line.page], line.box.y0)

    def pages_with(self, text: str) -> int:
        letters = letters_and_digits(text)
        return sum(letters in page for page in self._page_letters)

    def measures(self, lines: Sequence[Line]) -> list[float]:
        """The type, place and surroundings of some lines that stand one under another."""
        first, last = lines[0], lines[-1]
        above, below = first.above, last.below
        size, sizes = max(line.size for line in lines), self._sizes[first.page]
        line_sizes, bold, bottoms = self._columns[first.page]
        tolerance = np.log(SAME_SIZE if first.font else SAME_HEIGHT)
        alike = (np.abs(np.log(line_sizes / first.size)) < tolerance) & (bold == first.bold)
        return [
            *self._page_measures[first.page],
            min(size / sizes[-1], 1.1),
            min(size / max(sizes[-1] for sizes in self._sizes.values()), 1.1),
            min(size / self.front.body_size, 4),
            min(sum(other > 1.05 * size for other in sizes), 4),
            min(int(alike.sum()) - len(lines), 12),
            first.bold,
            first.italic,
            first.box.y0,
            min(int((bottoms < first.box.y0).sum()), 20),
            abs(first.box.x0 + first.box.x1 - 1),
            max(line.box.width for line in lines),
            min(above.gap_to(first) * above.size / size, 4) if above else 4,
            min(last.gap_to(below), 4) if below else 4,
            min(above.size / size, 2) if above else 0,
            min(below.size / size, 2) if below else 0,
            *self.roles(above),
            *self.roles(below),
        ]

    def _measure_page(self, number: int) -> list[float]:
        page = self.pages[number]
        earlier = [line for line in self.front.lines if line.page < number]
        return [
            *(self.genre in form for form in GENRE_FORMS),
            list(self.pages).index(number),
            min(len(page), 60),
            min(sum(len(line.text) for line in earlier), 3000),
            max(self.role(line, "author") for line in page),
        ]


def _prominent(page: Sequence[Line]) -> list[Line]:
    # Line numbers, the scales of a map and the notes of a score would crowd the words out.
    worded = [line for line in page if HAS_WORD.search(line.text)]
    top = sorted(worded, key=lambda line: line.box.y0)[:TOP_LINES]
    large = sorted(worded, key=lambda line: -line.size)[:LARGE_LINES]
    labelled = [
        line for line in page if cues.SUBJECT.starts(line.text) or cues.AUTHOR.starts(line.text)
    ]
    values = [one for line in labelled for one in (line.below, beside(line, page)) if one]
    chosen = {*top, *large, *labelled, *values}
    return [line for line in page if line in chosen]
