"""The dates that a document prints, and the signs that one is its own."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from engine.records import cues
from engine.records.choosing import as_rows
from engine.records.dates import Form, PrintedDate, dates_in, weekdays, without_dates
from engine.records.front import Front
from engine.records.lines import Line, label_of
from engine.records.opening import is_prose
from engine.records.phrases import folded

# The log odds that a cataloguer would give each sign. Training starts from these, and a sign that
# no example shows keeps its own.
SIGNS = {
    "any": -3.0,
    "has a day": 1.5,
    "has a month": 1.0,
    "short year": -1.0,
    "span": -1.0,
    "Hijri": -1.0,
    "alone": 3.0,
    "few words": 1.5,
    "in prose": -1.5,
    "dateline": 3.0,
    "starts its line": 0.7,
    "opens the text": 2.0,
    "in the title": 2.5,
    "by the title": 1.0,
    "on a bare title page": 1.5,
    "large": 0.5,
    "published": 4.0,
    "online": -2.5,
    "this edition": 4.0,
    "earlier edition": -1.5,
    "dated": 2.0,
    "copyright": 5.0,
    "not the last of its line": -2.5,
    "own citation": 8.0,
    "running head or foot": 1.5,
    "to cite": 6.0,
    "margin stamp": 3.0,
    "accepted": -1.5,
    "received": -4.0,
    "not of issue": -7.0,
    "earlier degree": -6.0,
    "of a cited text": -2.0,
    "on a cover sheet": -1.5,
    "after the title page": -1.5,
    "deep inside": -1.5,
    "at the end": 0.0,
    "many dates on its page": -1.0,
    "latest": 1.0,
    "years before the latest": -0.7,
    "first full date": 1.0,
}
PAGES_AFTER_TITLE = 3
MAX_MENTIONS = 80
BARE_PAGE_LINES = 25
# So many characters before a date may say what it dates.
LEAD = 45
PAST_DEGREE = regex.compile(
    r"^\W*(?:[BMS]\. ?[A-Z][a-z]{0,3}[.,]|A\. ?[BM][.,]|Ph\. ?D\.,|(?:BS|MS|BA|MA|[BM]Sc),)"
)
# As in "Toulouse, le" and "Singapore,".
DATELINE = regex.compile(
    r"^(?:\p{Ll}\. ?)?(?P<place>\p{Lu}[\p{L}.'’-]+(?: [\p{L}.'’-]+){0,3}?)"
    r"(?:,(?: \p{Ll}{1,3}\.?){0,2}| [–—-]) *$"
)
NUMBERS_OF_ISSUE = regex.compile(
    r"\d ?\((?:19|20)\d\d\)|\d{4}\) ?,? ?\d|\d[,:] ?\d+ ?[-–] ?\d|№|\d\(\d+\)"
)


@dataclass(frozen=True)
class Mention:
    date: PrintedDate
    line: Line
    # The words since the line's last date, or else its label.
    lead: str

    @property
    def is_unclear(self) -> bool:
        """Whether it could itself mean another year."""
        return self.date.form in (Form.SPAN, Form.HIJRI, Form.SHORT_YEAR)

    @property
    def may_date_it(self) -> bool:
        """A step in an article's history, or the end of a report's period, gives only a year."""
        return not (cues.ACCEPTED | cues.RECEIVED | cues.ONLINE | cues.PERIOD).is_in(self.lead)

    @property
    def place(self) -> str:
        """Of a dateline."""
        found = DATELINE.match(self.line.text[: self.date.start])
        name = found["place"] if found else ""
        is_other = (cues.DATED | cues.PUBLISHED | cues.SERIAL | cues.KIND | cues.RIGHTS).is_in(name)
        is_other |= any(folded(word.strip(".-")) in weekdays() for word in name.split())
        return "" if is_other or cues.names_a_body(name) else name


def mentions_in(front: Front, title_page: int) -> list[Mention]:
    pages = [page for page in front.pages if page[0].page <= title_page + PAGES_AFTER_TITLE]
    last = front.back or front.pages[-1]
    mentions: dict[tuple[str, int], Mention] = {}
    for page in (front.stamps, *pages, last):
        for mention in _mentions_on(page):
            # A running head counts once.
            mentions.setdefault((mention.line.text, mention.date.start), mention)
    return list(mentions.values())[:MAX_MENTIONS]


def _mentions_on(page: Sequence[Line]) -> Iterator[Mention]:
    for line in page:
        if cues.REFERENCES.is_all(line.text) and line.box.y0 > 0.05 and line.page > 1:
            return
        start, lead = 0, ""
        for date in dates_in(line.text):
            words = line.text[max(start, date.start - LEAD) : date.start]
            if regex.search(r"[\p{L}©]", words):
                lead = words
            elif not start:
                label = label_of(line, page)
                lead = "" if dates_in(label) else label
            yield Mention(date, line, lead)
            start = date.end


def mention_measures(
    mentions: Sequence[Mention], front: Front, title: Sequence[Line]
) -> np.ndarray:
    """`title` is the title's lines, or else the document's first."""
    on_page = Counter(mention.line.page for mention in mentions)
    plausible = [one for one in mentions if not (cues.NOT_OF_ISSUE | cues.RECEIVED).is_in(one.lead)]
    # Running text looks ahead to years that have not come.
    stated = [one for one in plausible if not is_prose(one.line) and one.date.form != Form.SPAN]
    latest = max((one.date.year for one in stated), default=0)
    first_full = next((one for one in plausible if one.date.day), None)
    # A cover or a title page, where a date is seldom another thing's.
    is_bare = sum(line.page == title[0].page for line in front.lines) < BARE_PAGE_LINES
    last_page = (front.back or front.pages[-1])[0].page

    def signs(mention: Mention) -> dict[str, float]:
        line, year = mention.line, mention.date.year
        after = line.page - title[0].page
        is_near = title[0].box.y0 - 0.1 < line.box.y0 < title[-1].box.y1 + 0.15
        return _signs_of_wording(mention) | {
            "in the title": line in title,
            "by the title": after == 0 and is_near,
            "on a bare title page": after == 0 and is_bare and len(line.text) < 40,
            "large": line.size > 1.15 * front.body_size,
            "margin stamp": line in front.stamps,
            "opens the text": after == 0 and mention is first_full and _is_in_first_lines(line),
            "on a cover sheet": line.page in front.cover_sheets,
            "after the title page": after > 0,
            "deep inside": after > 1 and line.page != last_page,
            "at the end": after > 0 and line.page == last_page,
            "many dates on its page": np.log(max(1, on_page[line.page] / 3)),
            "latest": year == latest,
            "years before the latest": np.log(max(1, latest - year)),
            "first full date": mention is first_full,
        }

    return as_rows(map(signs, mentions), SIGNS)


def is_contested(chosen: Mention, mentions: Sequence[Mention], rows: np.ndarray) -> bool:
    """Whether cataloguers could differ: another year is as plainly put."""

    def has(*names: str) -> np.ndarray:
        return np.asarray(rows[:, [list(SIGNS).index(name) for name in names]].any(axis=1))

    is_plain = has("alone", "dateline", "in the title", "published", "copyright", "own citation")
    is_explained = has("not of issue", "received", "accepted", "earlier degree", "earlier edition")
    is_explained |= has("deep inside", "on a cover sheet", "online", "not the last of its line")
    rivals = (one for one, counts in zip(mentions, is_plain & ~is_explained, strict=True) if counts)
    return any(one.date.year != chosen.date.year for one in rivals)


def _signs_of_wording(mention: Mention) -> dict[str, float]:
    date, line, lead = mention.date, mention.line, mention.lead
    text, rest = line.text, without_dates(line.text)
    words = cues.word_count(regex.sub(r"[^\p{L}\p{M}]+|\b\p{LC}{1,2}\b", " ", rest))
    above = line.above if line.above and line.above.gap_to(line) < 0.6 else None
    is_run_on = bool(above and is_prose(above) and above.has_type_of(line))
    is_copyright = cues.COPYRIGHT.is_in(text[: date.end]) or "(c)" in lead.lower()
    is_copyright |= cues.RIGHTS_RESERVED.is_in(text)
    is_earlier = cues.EARLIER_EDITION.is_in(lead)
    is_stated = is_copyright or (cues.PUBLISHED | cues.EDITION | cues.ACCEPTED).is_in(lead)
    at_edge = is_at_edge(line) and not is_run_on
    is_citation = at_edge and date.form != Form.SPAN and is_citation_line(text)
    is_dateline, to_cite = (
        bool(DATELINE.match(text[: date.start])) and not is_run_on,
        is_how_to_cite(line),
    )
    later = [one for one in dates_in(text) if one.year > date.year and one.form != Form.SPAN]
    return {
        "any": 1,
        "has a day": bool(date.day),
        "has a month": bool(date.month),
        "short year": date.form == Form.SHORT_YEAR,
        "span": date.form == Form.SPAN,
        "Hijri": date.form == Form.HIJRI,
        "alone": words <= 1 and not is_run_on,
        "few words": 1 < words <= 5 and not is_run_on,
        "in prose": (is_run_on or words > 7)
        and not (is_stated or is_citation or is_dateline or to_cite),
        "dateline": is_dateline,
        "starts its line": bool(date.day) and date.start < 12 and not is_run_on,
        "published": cues.PUBLISHED.is_in(lead)
        and (not is_run_on or bool(cues.PUBLISHED.starts(text))),
        "online": cues.ONLINE.is_in(lead),
        "this edition": cues.EDITION.is_in(lead) and not is_earlier and words <= 10,
        "earlier edition": is_earlier,
        "dated": cues.DATED.is_in(lead),
        "copyright": is_copyright,
        "not the last of its line": bool(later) and not is_citation,
        "own citation": is_citation and not cues.NOT_OF_ISSUE.is_in(text),
        "running head or foot": at_edge,
        "to cite": to_cite,
        "accepted": cues.ACCEPTED.is_in(lead),
        "received": cues.RECEIVED.is_in(lead),
        "not of issue": cues.NOT_OF_ISSUE.is_in(lead) or bool(cues.NOT_OF_ISSUE.starts(text)),
        "earlier degree": bool(PAST_DEGREE.match(text)),
        "of a cited text": words > 5
        and not is_citation
        and (cues.KIND.is_in(lead) or lead.endswith("(")),
    }


def is_at_edge(line: Line) -> bool:
    is_outermost = (line.box.y1 < 0.2 and not line.above) or (line.box.y0 > 0.7 and not line.below)
    return line.box.y1 < 0.1 or line.box.y0 > 0.9 or is_outermost


def is_citation_line(text: str) -> bool:
    """Whether it reads as a journal's name and numbers."""
    if (cues.OTHER_WORK | cues.ADDRESS).is_in(text) or regex.match(r"\d+ ?\p{Lu}\p{Ll}+, ", text):
        return False
    has_journal = cues.JOURNAL.is_in(text) and not any(date.day for date in dates_in(text))
    return has_journal or cues.VOLUME.is_in(text) or bool(NUMBERS_OF_ISSUE.search(text))


def is_how_to_cite(first: Line) -> bool:
    line: Line | None = first
    for _ in range(5):
        if line is None or (line.below and line is not first and line.gap_to(line.below) > 1.5):
            break
        if cues.CITATION.starts(line.text):
            return True
        line = line.above
    return False


def _is_in_first_lines(first: Line) -> bool:
    """Whether it is among the first two lines of running text."""
    line, prose = first, 0
    while line.above and prose < 2:
        line = line.above
        prose += is_prose(line)
    return is_prose(first) and prose < 2
