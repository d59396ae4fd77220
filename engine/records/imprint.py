"""The year, the institution and the degree that a title page states."""

from collections.abc import Sequence

import regex

from engine.records import cues
from engine.records.front import Front
from engine.records.lines import Line, value_at
from engine.records.suggestion import LIKELY, SURE, Value

YEAR = regex.compile(cues.YEAR)
PAST_DEGREE = regex.compile(
    r"^\W*(?:[BMS]\. ?[A-Z][a-z]{0,3}[.,]|A\. ?[BM][.,]|Ph\. ?D\.,|(?:BS|MS|BA|MA|[BM]Sc),)"
)
NOT_OF_ISSUE = regex.compile(
    r"(?i)\b(?:download|access|retriev|receiv|digiti[sz]|scann|born|died|expir|deadline|due\b|since)"
    r"|https?:|\bgrant\b|\bact\b|\bbox\b|\bno\. \d{4}|\butc\b"
)
PUBLISHED = regex.compile(r"(?i)^\W*(?:first |date )?(?:published|publication date|issued)\b")
COPYRIGHT = regex.compile(
    rf"(?i)(?:©|\(c\)|\bcopyright\b)\W{{0,5}}{cues.YEAR}|^\W*(?:©|copyright ©).{{0,60}}{cues.YEAR}"
)
CITATION = regex.compile(
    rf"(?i)\b(?:vol|volume|journal|proceedings|issue|no)\b|\({cues.YEAR}\)|\d[,:] \d+[-–]\d+"
)
MAX_DATE_WORDS = 8

_WORD = r"(?!(?i:of|the|at|in|to|by|for|and|from|submitted|presented)\b)\p{Lu}[\p{L}.'’&-]*"
_PLACE = rf"(?:(?i:the) )?{_WORD}(?: (?:de |do |& )?{_WORD}){{0,3}}"
UNIVERSITY = regex.compile(
    rf"(?:{_WORD} ){{0,3}}"
    r"(?:(?i:university|institute|universidade?|universit[éàa]|universiteit)"
    rf" (?i:of|de|di|van) {_PLACE}"
    rf"(?: (?i:at) {_PLACE})?|(?i:universität|hochschule) {_PLACE})"
    rf"|(?:{_WORD} ){{1,4}}(?i:university|univerzita|universitet)\b"
)
OTHER_INSTITUTION = regex.compile(
    rf"(?:{_WORD} ){{1,4}}(?=\p{{Lu}})(?i:college|institute|laboratory|laboratories|academy)\b"
    rf"(?: (?i:of|for) {_PLACE})?"
)
NOT_AN_INSTITUTION = regex.compile(
    r"(?i)\b(?:press|microfilms|librar\w+|download\w*|graduate college)\b"
)
GENRES_WITH_INSTITUTION = frozenset(
    {"thesis", "technical-report", "scientific-article", "other-research-article", "slides", None}
    | {"academic-book", "job-course-project-description"}
)
MAX_INSTITUTION_LINE_WORDS = 20

DEGREE = regex.compile(
    r"(?i)\b(?:doctor|master|bachelor)(?:['’]?s)? (?:of|in) "
    r"(?:(?:applied|fine|business|public|city|urban|computer|civil|electrical|mechanical|musical"
    r"|landscape|social|library) )?\p{L}{3,}"
)
DEGREE_BY_KIND = regex.compile(
    r"(?i)\b(?:(?:ph\.? ?d\.?|doctoral|master(?:['’]?s)?|bachelor(?:['’]?s)?|[bm]\.?sc\.?|diploma"
    r"|honou?rs) (?:thesis|dissertation)|(?:diplom|master|bachelor|magister)arbeit)"
)
SUBMISSION = regex.compile(r"(?i)\b(?:thesis|dissertation|fulfil+ment|\w+arbeit)\b")


def find_year(front: Front, title_page: int) -> Value | None:
    """From the surest kind of statement that there is. Of several years, the latest."""
    near = [
        line
        for line in front.lines
        if line.page <= title_page + 2
        and YEAR.search(line.text)
        and not (NOT_OF_ISSUE.search(line.text) or PAST_DEGREE.match(line.text))
    ]
    on_front = [line for line in near if line.page <= title_page]
    statements = (
        ([line for line in near if PUBLISHED.match(line.text)], SURE),
        ([line for line in on_front if _is_date(line)], LIKELY),
        ([line for line in near if COPYRIGHT.search(line.text)], LIKELY),
        ([line for line in on_front if _is_own_citation(line)], LIKELY),
    )
    for lines, confidence in statements:
        years = {year: line for line in reversed(lines) for year in YEAR.findall(line.text)}
        # A page of many dates is a calendar or a list.
        if len(years) > 3:
            return None
        if years:
            return value_at(max(years), confidence, [years[max(years)]])
    return None


def _is_date(line: Line) -> bool:
    is_short = len(line.text.split()) <= MAX_DATE_WORDS and not line.text[0].islower()
    in_prose = line.above and len(line.above.text) > 60 and line.above.gap_to(line) < 0.5
    return bool(is_short and not in_prose and cues.DATE.search(line.text))


def _is_own_citation(line: Line) -> bool:
    """A journal's line at the head or the very foot of the page."""
    at_edge = line.box.y1 < 0.13 or line.box.y0 > 0.91 or (line.box.y1 < 0.25 and not line.above)
    return bool(at_edge and CITATION.search(line.text))


def find_institution(page: Sequence[Line], genre: str | None) -> Value | None:
    """The first university that the title page names outside its prose, or else an institute."""
    if genre not in GENRES_WITH_INSTITUTION and not _is_submission(page):
        return None
    lines = [line for line in page if _may_name_institution(line)]
    for pattern, confidence in ((UNIVERSITY, SURE), (OTHER_INSTITUTION, LIKELY)):
        for line in lines:
            wraps = line.below and regex.search(r"(?i)\b(?:of|at|institute)$", line.text)
            printed = [line, line.below] if wraps and line.below else [line]
            if found := pattern.search(_spaced(printed)):
                used = printed if found.end() > len(line.text) else [line]
                # After "and", what was found may be only the end of a longer name.
                may_be_cut = found.string[: found.start()].lower().endswith(" and ")
                return value_at(found[0].rstrip("."), LIKELY if may_be_cut else confidence, used)
    return None


def _may_name_institution(line: Line) -> bool:
    words = line.text.split()
    return (
        len(words) <= MAX_INSTITUTION_LINE_WORDS
        and sum(word.islower() and len(word) > 3 for word in words) <= 3
        and not (PAST_DEGREE.match(line.text) or NOT_AN_INSTITUTION.search(line.text))
    )


def find_degree(front: Front, title_page: int, genre: str | None) -> Value | None:
    pages = [page for page in front.pages if page[0].page <= title_page + 1]
    lines = [line for page in pages if genre == "thesis" or _is_submission(page) for line in page]
    # An author's earlier degrees stand above the one sought.
    sought = [line for line in lines if line.above and "degree" in line.above.text.lower()]
    sought += [line for line in lines if "degree" in line.text.lower()]
    for pattern, confidence in ((DEGREE, SURE), (DEGREE_BY_KIND, LIKELY)):
        for line in [*sought, *lines]:
            printed = [line, line.below] if line.below else [line]
            found = pattern.search(_spaced(printed))
            if found and found.start() < len(_spaced([line])):
                used = printed if found.end() > len(line.text) else [line]
                return value_at(found[0], confidence, used)
    return None


def _is_submission(page: Sequence[Line]) -> bool:
    text = _spaced(page)
    return len(text) < 1500 and bool(SUBMISSION.search(text))


def _spaced(lines: Sequence[Line]) -> str:
    return " ".join(word for line in lines for word in line.text.split())
