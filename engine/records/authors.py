"""The names in a document's opening, and the measures that tell which are its authors'."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import regex

from engine.records import cues
from engine.records.lines import Line
from engine.records.opening import FAR, Opening, cue_flags
from engine.records.titles import Title

PARTICLE = r"(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|e|bin|ibn|al|el|ter|ten)"
NAME_WORD = r"(?:(?:d['’]|al-|el-)?[\p{Lu}\p{Lo}][\p{L}\p{M}\ufffd.'’‐-]*)"
SUFFIX = r"(?:Jr|Sr|JR|SR|II|III)\b\.?"
NAME = regex.compile(rf"{NAME_WORD}(?: (?:{PARTICLE} )*{NAME_WORD}){{1,4}}(?:, {SUFFIX})?")
BETWEEN_NAMES = regex.compile(
    rf",(?! ?{SUFFIX})|[;:&·•|()\[\]<>©/\d!?”\"°®]|\s[-–—]\s|(?<!\.)\s{{2,}}(?=\S+\s+\S)"
    r"|(?i:(?<![\w-])(?:and|und|by|with|copyright)(?![\w-]))|^(?i:von|par|por)\s"
)
HONORIFIC = regex.compile(r"^(?:(?i:dr|prof|mr|mrs|ms|rev|ing|bc|mgr|ven)\b\.?\s+|Professor )+")
QUALIFICATION = regex.compile(r"\s+(?:Ph\.? ?D|M\.D|[BM]\.? ?Sc|M\.A)\.?$")
INITIAL = regex.compile(r"\b\p{Lu}\b")
# Lines above a name in which a heading such as "Committee" still governs it.
HEADING_REACH = 4


@dataclass(frozen=True)
class Name:
    text: str
    line: Line
    # The line's text before the name, and how much of the line is names.
    before: str
    share_of_line: float


def name_candidates(opening: Opening, title: Title) -> list[Name]:
    names = (name for line in opening.lines for name in _names_in(line))
    return [name for name in names if name.text.casefold() not in title.text.casefold().split(": ")]


def name_measures(names: list[Name], title: Title, opening: Opening) -> np.ndarray:
    roles = opening.wording.roles([name.text for name in names])
    rows = [_of_name(name, opening) + _to_title(name, title, opening) for name in names]
    return np.c_[roles, rows].astype(np.float32)


def _names_in(line: Line) -> Iterator[Name]:
    parts = [" ".join(part.split()) for part in BETWEEN_NAMES.split(line.text)]
    parts = [QUALIFICATION.sub("", HONORIFIC.sub("", part)) for part in parts]
    parts = [regex.sub(r"(?<=\p{L}{3})[.'’]+$", "", part) for part in parts if len(part) > 2]
    names = list(filter(_is_name, parts))
    for name in names:
        before = line.text[: max(0, line.text.find(name.split()[0]))]
        yield Name(name, line, before, sum(map(len, names)) / sum(map(len, parts)))


def _is_name(text: str) -> bool:
    has_word = regex.search(r"\p{L}{2}", text) and not regex.match(r"(?:An?|AN|I) \w+$", text)
    return bool(NAME.fullmatch(text) and has_word and not cues.NOT_A_PERSON.search(text))


def _of_name(name: Name, opening: Opening) -> list[float]:
    line, text = name.line, name.text
    above, below = line.above, line.below
    anywhere = [one for one in opening.front.lines if text.lower() in one.text.lower()]
    surname = text.split()[-1].lower()
    return [
        *opening.measures([line]),
        *opening.roles(line),
        *opening.wording.commonness(text, opening.front),
        opening.wording.commonness(surname, opening.front)[-1],
        opening.wording.commonness(line.text, opening.front)[-1],
        *cue_flags(line.text),
        any(cue_flags(text)),
        len(text.split()),
        text.isupper(),
        bool(INITIAL.search(text)),
        name.share_of_line,
        bool(name.before),
        _follows_by(name),
        _has_other_role(name),
        bool(above and cues.INSTITUTION.search(above.text)),
        bool(below and (cues.INSTITUTION.search(below.text) or "@" in below.text)),
        min(opening.pages_with(text), 3),
        any(cues.RIGHTS.search(one.text) or cues.BY.match(one.text) for one in anywhere),
        any("@" in one.text and surname in one.text for one in opening.pages[line.page]),
    ]


def _follows_by(name: Name) -> bool:
    lead = name.before if name.before.strip() or not name.line.above else name.line.above.text
    return bool(cues.ENDS_WITH_BY.search(lead) or cues.BY.match(name.line.text))


def _has_other_role(name: Name) -> float:
    """From 1 for a role such as supervisor in the name's own line, to 0 for none near it."""
    line: Line | None = name.line
    for step in range(HEADING_REACH):
        if line is None:
            break
        if cues.OTHER_ROLE.search(line.text):
            return 1 - step / HEADING_REACH
        line = line.above
    return 0


def _to_title(name: Name, title: Title, opening: Opening) -> list[float]:
    line, first, last = name.line, title.lines[0], title.lines[-1]
    same_page = line.page == first.page
    top, bottom = sorted((last.box.y1, line.box.y0))
    between = [one for one in opening.pages[line.page] if top < one.box.y1 < bottom]
    others = [one for one in between if one not in title.lines and one is not line]
    return [
        same_page,
        name.text.lower() in title.text.lower(),
        line.box.y0 - last.box.y1 if same_page else 1,
        min(len(others), FAR) if same_page else FAR,
        min(sum(not one.has_type_of(line) for one in others), FAR) if same_page else FAR,
        max(
            (opening.role(one, "author") for one in others if not one.has_type_of(line)), default=0
        ),
        min(line.size / first.size, 1.5),
    ]
