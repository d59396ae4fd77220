"""The names in a document's opening, and the measures that tell which are its authors'."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import regex

from engine.records import cues
from engine.records.dates import dates_in
from engine.records.lines import Line, label_of
from engine.records.names import (
    INITIAL,
    has_name_sign,
    is_name,
    looks_like_a_name,
    names_in,
    parts_of,
)
from engine.records.opening import FAR, Opening, cue_flags, is_prose, is_same_text
from engine.records.titles import Title

# Lines above a name in which a heading such as "Committee" still governs it.
HEADING_REACH = 4
LIST_REACH = 20
SAME_NAME_RATIO = 85
# The least share of the votes for a name that follows "Author" or "Prepared by".
CALLED_AUTHOR = 0.55
# The last word of a line, and any initials after it.
LAST_WORD = regex.compile(r"(?<=[,;&] ?| and )\p{Lu}[\p{L}'’.-]*(?: \p{L}[\p{L}.'’-]*)*$")
NUMERAL = regex.compile(r"[IVX]+\. ")
CASELESS = regex.compile(r"\p{Lo}")
# Two or three words and any initials. A longer one may be two names, or a name and a post.
USUAL_SHAPE = regex.compile(
    r"(?:\p{Lu}[\p{LC}'’-]+,?(?: |$)(?:\p{Ll}+ )*){2,3}|.*\p{Lu}\..*|\p{Han}{2,3}"
)
DOUBT = 0.75
OTHER_SCRIPT = regex.compile(r"[\p{Lo}\p{Cyrillic}]")


@dataclass(frozen=True)
class Name:
    text: str
    line: Line
    # The line's text before the name, and how much of the line is names.
    before: str
    share_of_line: float


def name_candidates(opening: Opening, title: Title) -> list[Name]:
    lines = (line for line in opening.lines if not _is_deep_in_prose(line, opening))
    names = (name for line in lines for name in _names_in(line))
    parts = (title.text.casefold(), title.subtitle.casefold())
    return [name for name in names if name.text.casefold() not in parts]


def _is_deep_in_prose(line: Line, opening: Opening) -> bool:
    if not is_prose(line) or opening.prose_above(line) < 2:
        return False
    words = line.text.split()
    return sum(map(str.islower, words)) > len(words) / 2 and not cues.RIGHTS.is_in(line.text)


def weighed(names: list[Name], votes: np.ndarray, title: Title, opening: Opening) -> np.ndarray:
    """The forest's votes, and what a cataloguer knows that its few examples do not show."""
    page = title.lines[0].page
    # Minutes name those present, and a letter its addressee, just where a paper names its authors.
    needs_label = (
        opening.genre == "minutes"
        or cues.MINUTES.is_in(title.text)
        or any(
            len(one.text) < 50
            and cues.SALUTATION.starts(one.text)
            and one.text.endswith((",", ":", "!"))
            for one in opening.pages[page]
        )
    )

    def weight(name: Name, vote: float) -> float:
        is_near = abs(name.line.page - page) <= 1
        if is_near and is_called_author(name, opening):
            return max(vote, CALLED_AUTHOR) if name.share_of_line > 0.5 else vote
        if needs_label or _is_bystander(name) or cues.CONTRIBUTED.ends(name.before):
            return 0
        # Without capitals, any two words have the shape of a name.
        if CASELESS.match(name.text) and not any(map(has_name_sign, names_in(name.line.text))):
            return (
                vote / 2
                if opening.prose_above(name.line) or name.line.above not in title.lines
                else vote
            )
        is_heading = NUMERAL.match(name.text) and not opening.is_a_publication
        return vote if is_near and not is_heading else vote / 2

    return np.array(list(map(weight, names, votes)))


def likeliest_authors(names: list[Name], votes: np.ndarray, title: Title) -> dict[Name, float]:
    """The surest name and its fellows on that page, in their printed order."""
    surest, top = names[votes.argmax()].line, votes.max()
    shares = {
        name: share
        for name, share in zip(names, votes, strict=True)
        if name.line.page == surest.page
    }
    kept = set()
    for name, share in shares.items():
        # Co-authors are set in one type, so a name in the surest one's needs fewer votes.
        alike = name.line.has_type_of(surest) and name.line.font == surest.font
        is_plain = has_name_sign(name.text) and not _is_under(cues.OTHER_ROLE, name.line)
        is_listed = name.share_of_line > 0.7 or name.line is surest
        if share >= top * (0.8 if not (alike and is_listed) else 0.3 if is_plain else 0.5):
            kept.add(name)
    # A line that is a list of names is all authors or none.
    bylines = {name.line for name in kept if name.share_of_line == 1}
    kept |= {
        name
        for name, share in shares.items()
        if name.line in bylines and (share >= top / 4 or _is_hard_to_judge(name))
    }
    # Names in another script than the title's repeat those in its own.
    kept = {name for name in kept if _has_script_of(name, title)} or kept
    authors: dict[Name, float] = {}
    for name in filter(kept.__contains__, shares):
        if not any(is_same_text(_sorted(name), _sorted(one), SAME_NAME_RATIO) for one in authors):
            authors[name] = shares[name]
    return authors


def surety(authors: dict[Name, float], rival: float, title: Title, opening: Opening) -> float:
    """How likely the whole list is. `rival` is the most votes that a name left out of it has."""
    first = next(iter(authors))
    doubts = (
        # What is left of a line may be a name that was not understood.
        any(name.share_of_line < 1 for name in authors),
        any(not USUAL_SHAPE.fullmatch(name.text) for name in authors),
        first.line.page != title.lines[0].page,
        not first.line.font,
        # On an invoice or a poster, a name under the title is as often someone else's.
        not (opening.is_a_publication or _follows_by(first, opening)),
    )
    return min(authors.values()) * (1 - rival) * DOUBT ** sum(doubts)


def _is_hard_to_judge(name: Name) -> bool:
    """The forest has seen few names of one word, or without capitals."""
    return " " not in name.text or bool(CASELESS.match(name.text))


def _sorted(name: Name) -> str:
    return " ".join(sorted(name.text.lower().split()))


def _has_script_of(name: Name, title: Title) -> bool:
    return bool(OTHER_SCRIPT.search(name.text)) == bool(OTHER_SCRIPT.search(title.text))


def _is_bystander(name: Name) -> bool:
    """Whether it is in a list of those present, or of those to write to."""
    line: Line | None = name.line
    for _ in range(LIST_REACH):
        if line is None or cues.AUTHOR.starts(line.text):
            break
        is_label = len(line.text) < 50 and (
            line.text.endswith((":", "：")) or len(line.text.split()) < 3
        )
        listing = cues.ATTENDEES | cues.CONTACT
        if (
            line is not name.line
            and is_label
            and (listing.is_in(line.text) or cues.ADDRESSEE.is_all(line.text))
        ):
            return True
        if (listing | cues.ADDRESSEE).after_label(line.text):
            return line is name.line or line is name.line.above
        line = line.above if line is name.line or names_in(line.text) else None
    return False


def signatory(opening: Opening) -> Name | None:
    """Who signed a letter: the first name under its closing words."""
    for closing in (*opening.front.lines, *opening.front.back):
        if len(closing.text) < 50 and cues.CLOSING.starts(closing.text):
            under = [closing.below, closing.below and closing.below.below]
            for line in filter(None, under):
                if looks_like_a_name(line.text):
                    return next(_names_in(line), None)
    return None


def name_measures(names: list[Name], title: Title, opening: Opening) -> np.ndarray:
    """New measures go at the end, so that earlier models can still read the others."""
    roles = opening.wording.roles([name.text for name in names])
    rows = [
        _of_name(name, opening) + _to_title(name, title, opening) + _setting(name, title, opening)
        for name in names
    ]
    return np.c_[roles, rows].astype(np.float32)


def _names_in(line: Line) -> Iterator[Name]:
    text = line.text.removesuffix(_carried(line))
    if line.above and line.above.below is line:
        text = f"{_carried(line.above)} {text}".strip()
    names = names_in(text) if text else []
    for name in names:
        before = text[: max(0, text.find(name.split()[0]))]
        yield Name(name, line, before, sum(map(len, names)) / sum(map(len, parts_of(text))))


def _carried(line: Line) -> str:
    """The beginning of a name that a list of names breaks at the end of this line."""
    below, tail = line.below, LAST_WORD.search(line.text)
    if not (tail and below and line.has_type_of(below) and line.gap_to(below) < 1.2):
        return ""
    rest = next(iter(parts_of(below.text)), "")
    # Under a whole name, a lone word is more often its affiliation than its end.
    is_odd_word = " " not in rest and bool(names_in(below.text))
    is_broken = not is_name(tail[0]) or tail[0].endswith(".") or is_odd_word
    is_list = sum(map(is_name, parts_of(line.text[: tail.start()]))) >= 2
    goes_on = below.text.startswith(rest) and is_name(f"{tail[0]} {rest}")
    return tail[0] if is_broken and is_list and goes_on else ""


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
        _follows_by(name, opening),
        _is_under(cues.OTHER_ROLE, line),
        bool(above and cues.INSTITUTION.is_in(above.text)),
        bool(below and (cues.INSTITUTION.is_in(below.text) or "@" in below.text)),
        min(opening.pages_with(text), 3),
        any(cues.RIGHTS.is_in(one.text) or cues.starts_with_by(one.text) for one in anywhere),
        any("@" in one.text and surname in one.text for one in opening.pages[line.page]),
    ]


def _lead(name: Name, opening: Opening) -> str:
    if name.before.strip():
        return name.before
    above = name.line.above
    label = label_of(name.line, opening.pages[name.line.page])
    return label if cues.BY.ends(label) or not above else above.text


def _follows_by(name: Name, opening: Opening) -> bool:
    return bool(cues.BY.ends(_lead(name, opening)) or cues.starts_with_by(name.line.text))


def is_called_author(name: Name, opening: Opening) -> bool:
    lead = _lead(name, opening)
    return bool(cues.AUTHOR.ends(lead)) and len(lead) < 50 and not cues.OTHER_ROLE.is_in(lead)


def _is_under(cue: cues.Cue, first: Line) -> float:
    """From 1 for a role such as supervisor in the name's own line, to 0 for none near it."""
    line: Line | None = first
    for step in range(HEADING_REACH):
        if line is None:
            break
        if cue.is_in(line.text):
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
        name.text.lower() in f"{title.text} {title.subtitle}".lower(),
        line.box.y0 - last.box.y1 if same_page else 1,
        min(len(others), FAR) if same_page else FAR,
        min(sum(not one.has_type_of(line) for one in others), FAR) if same_page else FAR,
        max(
            (opening.role(one, "author") for one in others if not one.has_type_of(line)), default=0
        ),
        min(line.size / first.size, 1.5),
    ]


def _setting(name: Name, title: Title, opening: Opening) -> list[float]:
    line, below, lead = name.line, name.line.below, _lead(name, opening)
    fellows = names_in(line.text)
    return [
        has_name_sign(name.text),
        cues.GIVEN_NAME.is_in(name.text) or bool(cues.FAMILY_NAME.starts(name.text)),
        sum(map(has_name_sign, fellows)) / max(1, len(fellows)),
        is_called_author(name, opening),
        lead.rstrip().endswith((":", "：")) and not cues.BY.ends(lead),
        bool(cues.HONORIFIC.ends(name.before)),
        _is_bystander(name),
        _has_script_of(name, title),
        bool(cues.SMALL_WORD.starts(name.text)),
        bool(below and cues.is_address(below.text)),
        bool(below and dates_in(below.text) and not is_prose(below)),
        bool(below and cues.OTHER_ROLE.starts(below.text)),
        is_prose(line) and name.share_of_line < 0.7,
        np.log1p(opening.prose_above(line)),
        bool(cues.KIND.starts(title.text) or cues.KIND.ends(title.text)),
        cues.MINUTES.is_in(title.text),
        line.page in opening.front.cover_sheets,
    ]
