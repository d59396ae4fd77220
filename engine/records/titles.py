"""The runs of lines that could be the title."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import regex

from engine.records import cues
from engine.records.dates import dates_in, without_dates
from engine.records.front import WORD
from engine.records.lines import Line, joined, label_of
from engine.records.opening import HAS_WORD, Opening

MAX_TITLE_LINES, MAX_SUBTITLE_LINES = 6, 3
MAX_TITLE_CHARACTERS = 300
# In type sizes. Typed theses are double-spaced.
MAX_GAP = 2.2
ETEXT = regex.compile(r"(?i)^(?:the )?(?:\w+ \w+(?:['’]s)? )?e-?(?:text|book),? of *")
# What follows a title in the same type, and is no part of it.
AFTER_TITLE = regex.compile(
    r"(?i)©|\bcopyright \d|\b(?:technical report|working paper|version|no\.) \S*\d|@|www\.|https?:"
)
BYLINE = regex.compile(
    r"(?:^|,? )(?:[bB]y|\|) ((?:\p{Lu}[\p{L}.'’-]* ?){2,4}|(?<=, by )\p{Lu}\p{L}+)$"
)
COLON = regex.compile(r"(?<!(?i:\bin re)) ?(?::(?: |$)|：|——)")
DASH = regex.compile(r" [-–—] |—")
RULE = regex.compile(r"[-–—]{4,}")
QUOTED = regex.compile(r"[\"“”„«《「]([^\"“”„«»《》「」]+)[\"“”»》」]")
LAST_MARK = regex.compile(r"(?<=\w\w)\.$|(?<=\p{L}{3})[¹²³]$")
DEFINED_TERM = regex.compile(r" \((?:the )?[\"“][^()]+[\"”]\)$")
# A line such as "Present: the chair" goes on with nothing.
LABEL_OF_ITS_OWN = cues.ATTENDEES | cues.DATED | cues.AUTHOR | cues.ADDRESSEE
LONGEST_WORD = 20
LEADING_PROSE = 5


@dataclass(frozen=True)
class Title:
    lines: tuple[Line, ...]
    text: str
    # What follows its colon.
    subtitle: str = ""

    @classmethod
    def of(cls, lines: Sequence[Line], opening: Opening) -> Self:
        text = ETEXT.sub("", joined(lines, opening.is_word))
        if any(line.is_spaced_out for line in lines):
            text = WORD.sub(lambda found: _parted(found[0], opening.is_word), text)
        text = (cues.SUBJECT | cues.BANNER).after_label(text) or text
        text = _without_notes(text)
        byline = BYLINE.search(text) if len(lines) == 1 or ", by " in text else None
        # "Othello by William Shakespeare" names its author; "Proof by Induction Rules" does not.
        if byline and opening.wording.commonness(byline[1], opening.front)[-1] <= 0.5:
            text = text[: byline.start()]
        parts = COLON.split(_unquoted(text), maxsplit=1)
        if (
            not parts[1:]
            and (dashed := DASH.split(text, maxsplit=1))[1:]
            and opens_subtitle(dashed[1])
        ):
            parts = dashed
        return cls(tuple(lines), *map(tidied, parts))


def opens_subtitle(text: str) -> bool:
    """As "An Essay" does. In small letters, only "or" before a capital."""
    word = cues.SUBTITLE_WORD.starts(text)
    if word is None or not text[word.end :].startswith((" ", ",")):
        return False
    return text[0].isupper() or bool(regex.match(r"or,? \p{Lu}", text))


def _without_notes(text: str) -> str:
    """A word such as "Draft" after a dash, and a contract's name for itself, are no part of it."""
    banner = cues.BANNER.ends(text)
    if banner and (dash := regex.search(r" [-–—(] ?$", text[: banner.start])):
        return text[: dash.start()]
    return RULE.split(DEFINED_TERM.sub("", text))[0] or text


def tidied(text: str) -> str:
    return _unquoted(LAST_MARK.sub("", text).strip(" :;,-–—|"))


def _unquoted(text: str) -> str:
    return found[1].strip() if (found := QUOTED.fullmatch(text)) else text


def _parted(letters: str, is_word: Callable[[str], bool]) -> str:
    """Put back the spaces that letter-spacing hid, if most of it then reads as known words."""
    if len(letters) < 8 or is_word(letters):
        return letters
    # For each beginning: its cheapest parting, where an unknown stretch costs by the letter.
    best: list[tuple[float, list[str]]] = [(0, [])]
    for end in range(1, len(letters) + 1):
        parts = ((start, letters[start:end]) for start in range(max(0, end - LONGEST_WORD), end))
        best.append(
            min(
                (
                    best[start][0] + 1 + (0 if is_word(part) else 1 + len(part) / 2),
                    [*best[start][1], part],
                )
                for start, part in parts
            )
        )
    known = sum(len(part) for part in best[-1][1] if is_word(part))
    # A letter left over is an ending that the known word lacks.
    text = regex.sub(r" (\p{L})\b", r"\1", " ".join(best[-1][1]))
    reads_well = known >= 0.6 * len(letters) and len(letters) >= 3.5 * len(text.split())
    return text if reads_well else letters


def title_candidates(opening: Opening) -> list[Title]:
    firsts = (line for line in opening.lines if not _is_in_the_text(line, opening))
    titles = [Title.of(run, opening) for line in firsts for run in runs_from(line)]
    titles += filter(None, map(_after_date, titles.copy()))
    titles += filter(None, (_parties(line) for line in opening.lines))
    return [title for title in titles if _could_be_title(title)]


def is_labelled(line: Line, opening: Opening) -> bool:
    """Whether a word such as "Subject" or "Title" introduces it."""
    if cues.SUBJECT.after_label(line.text) or ETEXT.match(line.text):
        return True
    return cues.SUBJECT.is_all(label_of(line, opening.pages[line.page]))


def _is_in_the_text(line: Line, opening: Opening) -> bool:
    """Passing over what is set as running text, and after some, halves the time taken."""
    is_ordinary = line.size < 1.05 * opening.front.body_size and not (
        line.bold or line.text.isupper()
    )
    is_late = opening.prose_above(line) >= (
        LEADING_PROSE if line.page == opening.front.lines[0].page else 2
    )
    return is_ordinary and is_late and not is_labelled(line, opening)


def _could_be_title(title: Title) -> bool:
    text = title.text
    if cues.is_heading(text) or BYLINE.match(text) or cues.LEADER.search(text):
        return False
    is_label = (cues.SUBJECT | cues.AUTHOR | cues.DATED).is_all(text)
    return bool(HAS_WORD.search(without_dates(text))) and not is_label


def _after_date(title: Title) -> Title | None:
    """A dateline may share the title's line."""
    date = next(iter(dates_in(title.text)), None)
    if not (date and date.day and len(title.text[: date.start].split()) <= 1):
        return None
    rest = tidied(title.text[date.end :])
    return (
        replace(title, text=rest)
        if rest[:1].isupper() and not cues.KIND.is_in(title.text[: date.start])
        else None
    )


def _parties(line: Line) -> Title | None:
    """A decision is called after its parties, which stand above and below a lone "v."."""
    sides = []
    for step in ("above", "below"):
        party = getattr(line, step)
        while party and cues.PARTY.starts(party.text):
            party = getattr(party, step)
        sides.append(party)
    if not (all(sides) and cues.VERSUS.is_all(line.text)):
        return None
    ends = (next(iter(cues.PARTY.all_in(side.text)), None) for side in sides)
    first, second = (
        side.text[: end.start if end else None].strip(" ,;")
        for side, end in zip(sides, ends, strict=True)
    )
    return Title((sides[0], line, sides[1]), f"{first} {line.text} {second}")


def runs_from(first: Line) -> Iterator[list[Line]]:
    lines = [first]
    while len(lines) <= MAX_TITLE_LINES and sum(len(x.text) for x in lines) < MAX_TITLE_CHARACTERS:
        following = next_line(lines[-1])
        if not (following and _is_mid_paragraph(lines[-1], following)):
            yield lines.copy()
        if not following or (first.above and _is_mid_paragraph(first.above, first)):
            return
        lines.append(following)


def _is_mid_paragraph(upper: Line, lower: Line) -> bool:
    if len(upper.text) <= 35 or not lower.text[0].islower() or upper.gap_to(lower) >= 0.6:
        return False
    return (
        upper.has_type_of(lower)
        and next_line(upper) is lower
        and not cues.starts_with_by(lower.text)
    )


def next_line(line: Line) -> Line | None:
    below = line.below
    if below is None or line.gap_to(below) > MAX_GAP or BYLINE.fullmatch(below.text):
        return None
    if AFTER_TITLE.search(below.text) and not cues.is_unfinished(line.text):
        return None
    if LABEL_OF_ITS_OWN.after_label(below.text):
        return None
    if line.has_type_of(below):
        return below
    # Display type often sets the small words of a title, or its kind, in another size.
    linked = (
        cues.is_unfinished(line.text)
        or cues.SMALL_WORD.starts(below.text)
        or cues.KIND.is_all(line.text)
        or cues.KIND.is_all(below.text)
    )
    return below if linked and line.gap_to(below) < 1.2 else None


def goes_on(line: Line) -> Line | None:
    """The next line of its block."""
    below = next_line(line)
    if below is None or line.gap_to(below) >= 1:
        return None
    return below if line.has_size_of(below) or cues.is_unfinished(line.text) else None
