"""The bodies that a document names, and the signs that one has issued it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from engine.records import cues
from engine.records.choosing import as_rows
from engine.records.dates import dates_in, without_dates
from engine.records.front import Front
from engine.records.lines import Line, joined, label_of
from engine.records.names import looks_like_a_name
from engine.records.opening import is_prose, letters_and_digits
from engine.records.titles import goes_on
from engine.records.years import PAST_DEGREE

# The log odds from which training starts, as for years.
SIGNS = {
    "any": -3.0,
    "organisation": 1.5,
    "legal form": 1.5,
    "university": 0.5,
    "university of a thesis": 3.0,
    "affiliation": -2.0,
    "earlier degree": -5.0,
    "in the title of minutes": 2.5,
    "ordinary words": -0.7,
    "court": 1.5,
    "holds a university": -2.0,
    "part of an institution": -0.5,
    "publisher": -1.0,
    "copyright holder": 2.0,
    "called the issuer": 3.0,
    "whole line": 1.0,
    "several lines": 0.0,
    "part of a block": -1.0,
    "in prose": -1.5,
    "in the title": 0.0,
    "above the title": 1.0,
    "first on its page": 0.7,
    "at the foot": 0.5,
    "another page": -1.5,
    "on a cover sheet": -3.0,
    "over an address": 0.7,
    "addressed": -2.5,
    "kind of document": -3.5,
    "repeated": 0.7,
    "in a web address": 1.0,
    "one word": -1.5,
    "long": -1.0,
    "large": 0.5,
}
MAX_BODIES, MAX_WORDS, MAX_LINES = 40, 14, 3
BETWEEN_PARTS = regex.compile(
    r"\s[-–—/]\s?|[|•·;:：，。]|,(?! ?(?:Inc|Ltd|LLC))|\s{3,}|\.\s(?=\p{Lu}\p{Ll}{3})"
)
CAPITALISED = regex.compile(r"[\"«“]?\p{Lu}\S*|&")
HOST = regex.compile(r"(?:@|www\.|//)([\w.-]+)")
YEARS = regex.compile(r"(?i)\(c\)|[\d,/–-]{4,}|^\W*by\b")


@dataclass(frozen=True)
class Body:
    text: str
    lines: tuple[Line, ...]


def body_candidates(front: Front, title_page: int) -> list[Body]:
    bodies: dict[tuple[str, Line], Body] = {}
    for page in front.pages:
        is_next = page[0].page == title_page + 1
        for line in page if page[0].page <= title_page or is_next else ():
            if not is_next or cues.COPYRIGHT.is_in(line.text) or not is_prose(line):
                for body in _bodies_from(line):
                    bodies.setdefault((body.text, line), body)
    return list(bodies.values())[:MAX_BODIES]


def copyright_holder(text: str) -> str:
    marks = cues.COPYRIGHT.all_in(text)
    if not marks or (not cues.COPYRIGHT.starts(text) and "©" not in text):
        return ""
    rest = text[marks[-1].end :]
    rest = rest[: next((found.start for found in cues.RIGHTS_RESERVED.all_in(rest)), None)]
    holder = BETWEEN_PARTS.split(
        YEARS.sub("", without_dates(rest)).strip(" .,").removeprefix("by ")
    )[0]
    return holder.strip() if holder[:1].isalpha() and not holder[0].islower() else ""


def _bodies_from(line: Line) -> Iterator[Body]:
    if (holder := copyright_holder(line.text)) and not looks_like_a_name(holder):
        yield Body(trimmed(holder), (line,))
    if _is_letterhead(line):
        yield Body(trimmed(BETWEEN_PARTS.split(line.text)[0]), (line,))
    run = [line]
    while cues.names_a_body(line.text) or not is_prose(line):
        parts = BETWEEN_PARTS.split(joined(run))
        for part in filter(cues.names_a_body, parts if len(run) == 1 else parts[:1]):
            for name in dict.fromkeys(map(trimmed, (part, *names_of_bodies(part)))):
                is_new = len(run) == 1 or not any(name in joined([one]) for one in run)
                if is_new and _may_be_name(name):
                    yield Body(name, tuple(run))
        following = goes_on(run[-1])
        if len(run) == MAX_LINES or not following or is_prose(line) or is_prose(following):
            return
        run.append(following)


def _is_letterhead(line: Line) -> bool:
    """The head of a page, over an address, names its sender whatever that is called."""
    is_head = (
        line.box.y1 < 0.2 and not line.above and line.below and cues.is_address(line.below.text)
    )
    is_other = cues.is_address(line.text) or looks_like_a_name(line.text) or dates_in(line.text)
    return bool(is_head and not is_other and _may_be_name(line.text))


def names_of_bodies(
    text: str,
    cue: cues.Cue = cues.ANY_BODY | cues.LEGAL_FORM,
    ends: Callable[[str], bool] = lambda _: False,
) -> Iterator[str]:
    """The capitalised words around each word such as "Council", and the small words among them."""
    words = list(regex.finditer(r"\S+", text))
    kinds = {kind.start for kind in cues.KIND.all_in(text)}
    for found in cue.all_in(text):
        inside = [
            at
            for at, word in enumerate(words)
            if word.end() > found.start and word.start() < found.end
        ]
        first, last = inside[0], inside[-1]
        while first and _is_own_word(words[first - 1][0]) and words[first - 1][0][-1] not in ",:;)":
            first -= 1
        for place in range(last + 1, len(words)):
            word = words[place][0]
            if (
                words[place - 1][0][-1] in ",;:"
                or word[0] == "("
                or ends(word)
                or words[place].start() in kinds
            ):
                break
            if _is_own_word(word) or regex.match(r"[dl]['’]\p{Lu}", word):
                last = place
            elif not cues.SMALL_WORD.is_all(word) or place - last > 2:
                break
        yield text[words[first].start() : words[last].end()]


def _is_own_word(word: str) -> bool:
    is_stock = (cues.SMALL_WORD | cues.KIND | cues.SCHOLARLY).is_all(word)
    return bool(CAPITALISED.fullmatch(word)) and not is_stock


def trimmed(name: str) -> str:
    name = " ".join(name.split()).strip(" ,;:-–")
    if name.count("(") != name.count(")") or name.startswith("("):
        name = name.strip("()")
    if name.startswith(("«", "“", '"')) and name.endswith(("»", "”", '"')):
        name = name[1:-1]
    name = regex.sub(r"(?i)^(?:in|before) the ", "", name)
    return regex.sub(r"(?<=\p{L}{4})\.$", "", name)


def _may_be_name(name: str) -> bool:
    words = name.split()
    small = sum(word.islower() and len(word) > 3 for word in words)
    is_cyrillic = bool(regex.match(r"\p{Cyrillic}", name))
    return (
        bool(regex.match(r"[\p{Lu}\p{Lo}]", name))
        and cues.word_count(name) <= MAX_WORDS
        and (small <= 3 or is_cyrillic)
        and not (cues.is_unfinished(name) or cues.LINK.search(name))
        and not (cues.ANY_BODY | cues.LEGAL_FORM).is_all(name.lower() if len(name) < 14 else "")
    )


def body_measures(bodies: Sequence[Body], front: Front, title: Sequence[Line]) -> np.ndarray:
    """`title` is the title's lines, or else the document's first."""
    pages = {page[0].page: page for page in front.pages}
    is_thesis = any(cues.THESIS.is_in(line.text) for line in pages[title[0].page])
    is_sparse = is_thesis or sum(map(is_prose, pages[title[0].page])) < 3
    is_of_minutes = any(cues.MINUTES.is_in(line.text) for line in title)
    letters = letters_and_digits(front.text)
    hosts = " ".join(HOST.findall(front.text)).lower()
    firsts = {
        body.lines[0].page: body.lines[0]
        for body in sorted(bodies, key=lambda body: -body.lines[0].box.y0)
    }

    def signs(body: Body) -> dict[str, float]:
        text, first, last = body.text, body.lines[0], body.lines[-1]
        above, below, own = first.above, last.below, letters_and_digits(text)
        lead = first.text[: max(0, first.text.find(text[:8]))] or label_of(first, pages[first.page])
        is_academic, same_page = cues.INSTITUTION.is_in(text), first.page == title[0].page
        is_whole = len(own) >= 0.9 * len(letters_and_digits(joined(body.lines)))
        words = [
            word for word in regex.findall(r"\w{5,}", text.lower()) if not cues.names_a_body(word)
        ]
        return {
            "any": 1,
            "organisation": cues.ORGANISATION.is_in(text),
            "legal form": cues.has_legal_form(text),
            "university": cues.UNIVERSITY.is_in(text),
            "university of a thesis": is_thesis and cues.UNIVERSITY.is_in(text),
            "affiliation": is_academic and not is_sparse and first.box.y0 > title[0].box.y0,
            "earlier degree": bool(PAST_DEGREE.match(first.text)),
            "in the title of minutes": is_of_minutes and first in title,
            "ordinary words": bool(words) and front.small_words.issuperset(words),
            "court": cues.COURT.is_in(text),
            "holds a university": is_thesis and len(cues.INSTITUTION.all_in(text)) > 1,
            "part of an institution": is_academic and not cues.UNIVERSITY.is_in(text),
            "publisher": cues.PUBLISHER.is_in(text),
            "copyright holder": cues.COPYRIGHT.is_in(lead),
            "called the issuer": bool((cues.PUBLISHED_BY | cues.AUTHOR).ends(lead)),
            "whole line": is_whole,
            "several lines": len(body.lines) > 1,
            "part of a block": is_whole
            and bool(goes_on(last) or (above and goes_on(above) is first)),
            "in prose": is_prose(first) and not is_whole,
            "in the title": first in title,
            "above the title": same_page and first.box.y0 < title[0].box.y0,
            "first on its page": firsts[first.page] is first,
            "at the foot": first.box.y0 > 0.85,
            "another page": not same_page,
            "on a cover sheet": first.page in front.cover_sheets,
            "over an address": cues.is_address(first.text)
            or bool(below and cues.is_address(below.text)),
            "addressed": bool(
                (cues.ADDRESSEE | cues.OTHER_ROLE).is_in(lead)
                or (above and cues.ADDRESSEE.starts(above.text))
            ),
            "kind of document": (cues.KIND | cues.SCHOLARLY | cues.JOURNAL).is_in(text),
            "repeated": np.log(np.clip(letters.count(own), 1, 6)),
            "in a web address": any(word in hosts for word in words),
            "one word": cues.word_count(text) < 2,
            "long": cues.word_count(text) > 8,
            "large": first.size > 1.1 * front.body_size or first.bold,
        }

    return as_rows(map(signs, bodies), SIGNS)
