"""The runs of lines that could be the title, and their measures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex

from engine.records import cues
from engine.records.lines import Line, joined
from engine.records.opening import Opening, cue_flags
from engine.records.wording import ROLES, in_latin_shapes
from engine.text.choice import sound_share

MAX_TITLE_LINES, MAX_SUBTITLE_LINES = 6, 3
MAX_TITLE_CHARACTERS = 300
# In type sizes. Typed theses are double-spaced.
MAX_GAP = 2.2
LABEL = regex.compile(
    r"(?i)^(?:title ?:|(?:the )?(?:project gutenberg(?:['’]s)? )?e-?(?:text|book),? of) *"
)
# What follows a title in the same type, and is no part of it.
AFTER_TITLE = regex.compile(
    r"(?i)©|\bcopyright \d|\b(?:technical report|working paper|version|no\.) \S*\d|@|www\.|https?:"
)
# In a text as short as a title, a colon and a comma would pass for garbled letters.
PUNCTUATION = regex.compile(r"\p{P}+")
BYLINE = regex.compile(r"(?:^|,? )(?:[bB]y|\|) ((?:\p{Lu}[\p{L}.'’-]* ?){2,4})$")


@dataclass(frozen=True)
class Title:
    lines: tuple[Line, ...]
    text: str

    @classmethod
    def of(cls, lines: Sequence[Line], opening: Opening) -> Self:
        text = LABEL.sub("", joined(lines))
        byline = BYLINE.search(text) if len(lines) == 1 else None
        # "Othello by William Shakespeare" names its author; "Proof by Induction Rules" does not.
        if byline and opening.wording.commonness(byline[1], opening.front)[-1] <= 0.5:
            text = text[: byline.start()]
        return cls(tuple(lines), regex.sub(r"(?<=\w\w)\.$", "", text).strip(" :;,-–—"))


def with_subtitle(title: Title, opening: Opening) -> Title:
    """A title that ends in a colon goes on in the lines below, whatever their type."""
    last = title.lines[-1]
    if last.text.endswith(":") and last.below and last.gap_to(last.below) < MAX_GAP:
        rest = [last.below]
        while (line := _next_line(rest[-1])) and rest[-1].gap_to(line) < 1:
            rest.append(line)
        if len(rest) <= MAX_SUBTITLE_LINES:
            return Title.of([*title.lines, *rest], opening)
    return title


def title_candidates(opening: Opening) -> list[Title]:
    titles = (Title.of(run, opening) for line in opening.lines for run in _runs_from(line))
    return [title for title in titles if _could_be_title(title.text)]


def _could_be_title(text: str) -> bool:
    if cues.HEADING.match(text) or BYLINE.match(text) or cues.FOLIO.search(text):
        return False
    return bool(regex.search(r"\p{L}.*\p{L}", text))


def title_measures(titles: list[Title], opening: Opening) -> np.ndarray:
    return np.array([_measures(title, opening) for title in titles], np.float32)


def _runs_from(first: Line) -> Iterator[list[Line]]:
    lines = [first]
    while len(lines) <= MAX_TITLE_LINES and sum(len(x.text) for x in lines) < MAX_TITLE_CHARACTERS:
        following = _next_line(lines[-1])
        if not (following and _is_mid_paragraph(lines[-1], following)):
            yield lines.copy()
        if not following or (first.above and _is_mid_paragraph(first.above, first)):
            return
        lines.append(following)


def _is_mid_paragraph(upper: Line, lower: Line) -> bool:
    close = _next_line(upper) is lower and upper.gap_to(lower) < 0.6
    return (
        close and len(upper.text) > 35 and lower.text[0].islower() and not cues.BY.match(lower.text)
    )


def _next_line(line: Line) -> Line | None:
    below = line.below
    if below is None or line.gap_to(below) > MAX_GAP or BYLINE.fullmatch(below.text):
        return None
    if AFTER_TITLE.search(below.text) and not cues.UNFINISHED.search(line.text):
        return None
    # Display type often sets the small words of a title in another size.
    linked = cues.UNFINISHED.search(line.text) or regex.match(
        r"(?i)(of|and|for|to|in)\b", below.text
    )
    return below if line.has_type_of(below) or (linked and line.gap_to(below) < 1.2) else None


def _measures(title: Title, opening: Opening) -> list[float]:
    lines, text = title.lines, title.text
    first, last = lines[0], lines[-1]
    above, below = first.above, last.below
    before = above if above and _next_line(above) is first else None
    after = _next_line(last)
    inner = [line.gap_to(line.below) for line in lines[:-1] if line.below]
    roles = np.array([opening.roles(line) for line in lines])
    words = in_latin_shapes(text).split()
    return [
        *opening.measures(lines),
        *roles.mean(axis=0),
        *roles.max(axis=0),
        *opening.wording.commonness(text, opening.front),
        *map(any, zip(*(cue_flags(line.text) for line in lines), strict=True)),
        len(lines),
        min(len(words), 20),
        text.isupper(),
        text[0].islower(),
        text[0].isdigit(),
        sum(word[0].isupper() for word in words) / len(words),
        sum(map(str.isdigit, text)) / len(text),
        sound_share(PUNCTUATION.sub(" ", text)),
        last.text.endswith("."),
        last.text.endswith((":", "?")),
        bool(cues.UNFINISHED.search(last.text)),
        min(opening.pages_with(text), 3),
        "|" in first.text,
        # Whether its last line is another thing than its first.
        roles[-1, ROLES.index("author")] - roles[0, ROLES.index("author")],
        len(lines) > 1 and any(cue_flags(last.text)),
        max(inner, default=0),
        len({(line.font, line.text.isupper()) for line in lines}) > 1,
        # Whether it is only part of a block in one type.
        before is not None and before.gap_to(first) < 1,
        after is not None and last.gap_to(after) < 1,
        bool(after and last.gap_to(after) < 1 and opening.role(after, "author") < 0.5),
        bool(before and cues.UNFINISHED.search(before.text)),
        bool(above and (cues.ENDS_WITH_BY.search(above.text))),
        bool(above and regex.fullmatch(r"(?i)title:?", above.text))
        or bool(LABEL.match(first.text)),
        bool(BYLINE.search(last.text) or (below and cues.BY.match(below.text))),
        _author_below(last, opening),
    ]


def _author_below(line: Line, opening: Opening) -> float:
    likelihoods = [0.0]
    while line.below and len(likelihoods) <= 3:
        line = line.below
        likelihoods.append(1 if cues.BY.match(line.text) else opening.role(line, "author"))
    return max(likelihoods)
