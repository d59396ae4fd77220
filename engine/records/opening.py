"""The lines in which a title or an author may stand, and the measures that both searches use."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import regex
from rapidfuzz import fuzz

from engine.records import cues
from engine.records.front import Front
from engine.records.lines import SAME_HEIGHT, SAME_SIZE, Line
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


def letters_and_digits(text: str) -> str:
    return regex.sub(r"[^\p{L}\p{N}]+", "", text.casefold())


def is_same_text(one: str, other: str, least_ratio: float) -> bool:
    return fuzz.ratio(letters_and_digits(one), letters_and_digits(other)) >= least_ratio


@lru_cache(maxsize=1024)
def cue_flags(text: str) -> tuple[bool, ...]:
    return tuple(bool(cue.search(text)) for cue in cues.ALL)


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
        worded = [line for line in self.lines if regex.search(r"\p{L}{3}", line.text)]
        self._sizes = {
            number: sorted({line.size for line in worded if line.page == number}) or [page[0].size]
            for number, page in self.pages.items()
        }
        self._columns = {
            number: np.array([(line.size, line.bold, line.box.y1) for line in page]).T
            for number, page in self.pages.items()
        }
        self._page_measures = {number: self._measure_page(number) for number in self.pages}

    def roles(self, line: Line | None) -> list[float]:
        return self._roles[line] if line in self._roles else [0.0] * len(ROLES)

    def role(self, line: Line | None, role: str) -> float:
        return self.roles(line)[ROLES.index(role)]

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
    top = sorted(page, key=lambda line: line.box.y0)[:TOP_LINES]
    large = sorted(page, key=lambda line: -line.size)[:LARGE_LINES]
    chosen = {*top, *large}
    return [line for line in page if line in chosen]
