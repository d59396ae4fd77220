"""The measures that tell which run of lines is the title."""

from functools import lru_cache

import numpy as np
import regex

from engine.records import cues
from engine.records.choosing import as_rows
from engine.records.dates import dates_in, without_dates
from engine.records.front import WORD
from engine.records.lines import Line, beside
from engine.records.names import looks_like_a_name
from engine.records.opening import HAS_WORD, Opening, cue_flags, is_prose
from engine.records.titles import BYLINE, Title, goes_on, is_labelled, next_line, opens_subtitle
from engine.records.wording import ROLES, in_latin_shapes
from engine.text.choice import sound_share

# The log odds that a cataloguer would give each sign, from which training starts.
SIGNS = {
    "labelled": 3.0,
    "names a kind": 0.7,
    "starts or ends with a kind": 0.5,
    "only a kind": -0.3,
    "a kind and more": 0.7,
    "first to name a kind": 0.5,
    "banner": -3.5,
    "a body": -1.0,
    "starts or ends with a body": -0.7,
    "a body over a kind": -2.0,
    "journal": -1.0,
    "thesis": -1.5,
    "parties": 3.0,
    "addressed": -2.0,
    "numbered": -1.0,
    "a name": -1.5,
    "takes in a name": -1.5,
    "takes in another thing": -1.0,
    "takes in a subtitle": -2.0,
    "changes case": -0.5,
    "share of dates": -1.5,
    "has a colon": 0.0,
    "sentences": -0.7,
    "commas": -0.5,
    "in brackets": -1.5,
    "unfinished": -2.0,
    "an address": -2.0,
    "garbled": -4.0,
    "length": 0.3,
    "one word": -0.3,
    "very long": -0.5,
    "words recur": 0.5,
    "size among plain lines": 1.0,
    "largest plain line": 0.7,
    "first of its size": 0.7,
    "larger plain lines": -0.1,
    "larger than the text": 0.3,
    "set as text": -1.0,
    "first page": 0.7,
    "on a cover sheet": -0.7,
    "after a cover sheet": 1.0,
    "prose above": -0.5,
    "others in its type": -0.2,
    "others in its type above": -0.3,
    "centred": 0.3,
    "at the edge": -0.3,
    "shares its row": -0.3,
    "lacks its beginning": -1.0,
    "lacks its end": -1.0,
    "small letters follow": -1.0,
    "same font follows": -0.5,
    "same font precedes": -0.5,
    "set apart": 0.5,
    "mixed type": -0.3,
    "under a banner": 1.0,
    "under a body": 0.3,
    "by a salutation": 1.0,
    "over a name": 0.7,
    "over a date": 0.3,
    "over an address": -1.0,
    "over prose": 0.0,
}
# In a text as short as a title, a colon and a comma would pass for garbled letters.
PUNCTUATION = regex.compile(r"\p{P}+")
# What no word has: a sign or a digit among its letters, or many capitals after small letters.
ODD_WORD = regex.compile(
    r"\p{L}[{}|\[\]\\^~#?!_™]\p{L}|\p{Ll}\p{Lu}.*\p{Ll}\p{Lu}|[{}\\^~]|^\p{Ll}\p{Lu}{2}"
)
NUMBERED = regex.compile(r"(?:\d{1,2}|[IVX]+)[.)]?[\d.]* ")
SENTENCES = regex.compile(r"\p{Ll}{3}[.;?!] |[，。]")


def title_measures(titles: list[Title], opening: Opening) -> np.ndarray:
    """The SIGNS come last, so that earlier models can still read the other measures."""
    plain = [line for line in opening.lines if _is_plain(line.text)]
    settings = {
        first: _setting(first, opening, [line for line in plain if line.page == first.page])
        for first in {title.lines[0] for title in titles}
    }
    signs = (
        settings[title.lines[0]] | _wording(title, opening) | _bounds(title) for title in titles
    )
    measures = np.array([_measures(title, opening) for title in titles], np.float32)
    return np.c_[measures, as_rows(signs, SIGNS)]


@lru_cache(maxsize=1024)
def _is_plain(text: str) -> bool:
    """Whether it is none of the things that a page may print larger than its title."""
    is_body = cues.names_a_body(text) and not cues.KIND.is_in(text)
    if is_body or (cues.BANNER.starts(text) and len(text) < 30) or cues.is_heading(text):
        return False
    return (
        len(text) > 1
        and _odd_share(text) < 0.3
        and not looks_like_a_name(text)
        and bool(HAS_WORD.search(without_dates(text)))
    )


def _odd_share(text: str) -> float:
    words = text.split()
    return sum(bool(ODD_WORD.search(word)) for word in words) / max(1, len(words))


def _measures(title: Title, opening: Opening) -> list[float]:
    lines, text = title.lines, f"{title.text} {title.subtitle}".strip()
    first, last = lines[0], lines[-1]
    above, below = first.above, last.below
    before = above if above and next_line(above) is first else None
    after = next_line(last)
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
        min(cues.word_count(text), 20),
        text.isupper(),
        text[0].islower(),
        text[0].isdigit(),
        sum(word[0].isupper() for word in words) / len(words),
        sum(map(str.isdigit, text)) / len(text),
        sound_share(PUNCTUATION.sub(" ", text)),
        last.text.endswith((".", "。", "।")),
        last.text.endswith((":", "?")),
        cues.is_unfinished(last.text),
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
        bool(before and cues.is_unfinished(before.text)),
        bool(above and cues.BY.ends(above.text)),
        is_labelled(first, opening),
        bool(BYLINE.search(last.text) or (below and cues.starts_with_by(below.text))),
        _author_below(last, opening),
    ]


def _author_below(line: Line, opening: Opening) -> float:
    likelihoods = [0.0]
    while line.below and len(likelihoods) <= 3:
        line = line.below
        likelihoods.append(1 if cues.starts_with_by(line.text) else opening.role(line, "author"))
    return max(likelihoods)


def _wording(title: Title, opening: Opening) -> dict[str, float]:
    text, first, last = title.text, title.lines[0].text, title.lines[-1].text
    is_banner = cues.word_count(text) < 8 and cues.BANNER.is_in(text)
    has_kind, is_several = cues.KIND.is_in(text) and not is_banner, len(title.lines) > 1
    words, length = [w for w in WORD.findall(text.lower()) if len(w) > 3], cues.word_count(text)
    starts_with_kind = has_kind and bool(cues.KIND.starts(text))
    is_body = cues.names_a_body(text) and not has_kind
    starts_anew = is_several and not (last[0].islower() or cues.is_unfinished(title.lines[-2].text))
    return {
        "names a kind": has_kind,
        "starts or ends with a kind": starts_with_kind or (has_kind and bool(cues.KIND.ends(text))),
        "only a kind": cues.KIND.is_all(text),
        "a kind and more": starts_with_kind and length > 2,
        "banner": is_banner,
        "a body": is_body,
        "starts or ends with a body": is_body
        and bool(
            cues.ANY_BODY.starts(text) or cues.ANY_BODY.ends(text) or cues.has_legal_form(text)
        ),
        "a body over a kind": has_kind
        and cues.names_a_body(first)
        and not (cues.KIND.is_in(first) or is_prose(title.lines[0])),
        "journal": (length < 8 and cues.JOURNAL.is_in(text)) or cues.SERIAL.is_in(text),
        "thesis": cues.THESIS.is_in(text) or (length < 6 and cues.SCHOLARLY.is_in(text)),
        "parties": opening.is_of_a_court and any(at.start for at in cues.VERSUS.all_in(text)),
        "addressed": length < 6 and bool((cues.SALUTATION | cues.ADDRESSEE).starts(text)),
        "numbered": cues.is_numbered(text) or bool(NUMBERED.match(text)),
        "a name": looks_like_a_name(first),
        "takes in a name": starts_anew and looks_like_a_name(last),
        "takes in another thing": starts_anew and not (_is_plain(last) and last[0].isalnum()),
        "takes in a subtitle": not title.subtitle
        and any(map(_is_subtitle_break, title.lines[:-1])),
        "changes case": starts_anew and first.isupper() != last.isupper() and not title.subtitle,
        "share of dates": sum(date.end - date.start for date in dates_in(text)) / len(text),
        "has a colon": bool(title.subtitle) or last.endswith((":", "：")),
        "sentences": bool(SENTENCES.search(text)),
        "commas": text.count(",") / (1 + length),
        "in brackets": text.count("(") != text.count(")") or text.startswith(("(", "[")),
        "unfinished": (cues.is_unfinished(last) and not title.subtitle)
        or text.count("“") > text.count("”"),
        "an address": cues.is_address(text) or bool(cues.LINK.search(text)),
        "garbled": _odd_share(text),
        "length": np.log1p(min(length, 8)),
        "one word": length < 2,
        "very long": length > 25,
        "words recur": sum(opening.front.words[word] > 1 for word in words) / max(1, len(words)),
    }


def _setting(first: Line, opening: Opening, plain: list[Line]) -> dict[str, float]:
    """Of a title's first line. `plain` are the lines of its page that could be a title's."""
    page, size, above = opening.pages[first.page], first.size, first.above
    largest = max((line.size for line in plain), default=size)
    earlier = [line for line in plain if _precedes(line, first) and line.size > 0.97 * size]
    same_type = [one for one in opening.lines if one.font == first.font and one.has_type_of(first)]
    before = above if above and goes_on(above) is first else None
    return {
        "labelled": is_labelled(first, opening),
        "first to name a kind": cues.KIND.is_in(first.text)
        and not any(cues.KIND.is_in(line.text) for line in earlier),
        "size among plain lines": min(size / largest, 1.1),
        "largest plain line": size >= 0.97 * largest,
        "first of its size": not earlier,
        "larger plain lines": min(sum(line.size > 1.05 * size for line in plain), 5),
        "larger than the text": size > 1.1 * opening.front.body_size,
        "set as text": size < 1.05 * opening.front.body_size
        and not (first.bold or first.text.isupper()),
        "first page": first.page == opening.front.lines[0].page,
        "on a cover sheet": first.page in opening.front.cover_sheets,
        "after a cover sheet": first.page - 1 in opening.front.cover_sheets,
        "prose above": np.log1p(opening.prose_above(first)),
        "others in its type": np.log1p(len(same_type)),
        "others in its type above": np.log1p(
            sum(one.page == first.page and one.box.y1 < first.box.y0 for one in same_type)
        ),
        "centred": abs(first.box.x0 + first.box.x1 - 1) < 0.06,
        "at the edge": first.box.y1 < 0.07 or first.box.y0 > 0.9,
        "shares its row": bool(beside(first, page) or beside(first, page, before=True)),
        "lacks its beginning": bool(before and _is_plain(before.text)),
        "same font precedes": bool(before and _is_set_alike(before, first)),
        "under a banner": bool(above and cues.BANNER.is_in(above.text)),
        "under a body": bool(above and cues.names_a_body(above.text)),
    }


def _bounds(title: Title) -> dict[str, float]:
    first, last = title.lines[0], title.lines[-1]
    above, below, after = first.above, last.below, goes_on(last)
    under, following = below.text if below else "", next_line(last)
    inner = max((line.gap_to(line.below) for line in title.lines[:-1] if line.below), default=0.2)
    gap_over = (first.box.y0 - above.box.y1) / first.size if above else 2
    gap_under = last.gap_to(below) if below else 2
    return {
        "lacks its end": bool(after and _is_plain(under))
        and not (title.subtitle or _is_subtitle_break(last)),
        "small letters follow": bool(
            following and under[0].islower() and not cues.BY.starts(under)
        ),
        "same font follows": bool(after and _is_set_alike(last, after)),
        "set apart": max(-1, min(1, min(gap_over, gap_under) - inner)),
        "mixed type": any(not line.has_type_of(first) for line in title.lines),
        "by a salutation": any(cues.SALUTATION.starts(one.text) for one in (above, below) if one),
        "over a name": looks_like_a_name(under),
        "over a date": bool(below and not is_prose(below) and dates_in(under)),
        "over an address": cues.is_address(under),
        "over prose": bool(below and is_prose(below)),
    }


def _is_subtitle_break(line: Line) -> bool:
    if line.below is None or cues.is_unfinished(line.text):
        return False
    return line.text.endswith(("?", "!")) or opens_subtitle(line.below.text)


def _is_set_alike(one: Line, other: Line) -> bool:
    return one.font == other.font and one.text.isupper() == other.text.isupper()


def _precedes(one: Line, other: Line) -> bool:
    is_level = abs(one.box.y0 - other.box.y0) < other.size / 2
    return one.box.x0 < other.box.x0 if is_level else one.box.y0 < other.box.y0
