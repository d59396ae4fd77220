"""The institution and the degree that a title page states."""

from collections.abc import Sequence

import regex

from engine.records import cues
from engine.records.dates import dates_in
from engine.records.front import Front
from engine.records.lines import Line, joined, value_at
from engine.records.opening import is_same_text
from engine.records.organisations import BETWEEN_PARTS, names_of_bodies, trimmed
from engine.records.suggestion import LIKELY, SURE, Value
from engine.records.years import PAST_DEGREE

GENRES_WITH_INSTITUTION = frozenset(
    {"thesis", "technical-report", "scientific-article", "other-research-article", "slides", None}
    | {"academic-book", "job-course-project-description", "exam", "poster"}
)
MAX_INSTITUTION_LINE_WORDS = 20
MOST_ON_TITLE_PAGE = 1500
SAME_NAME_RATIO = 80
NEXT_WORD = regex.compile(r"[ -]\p{L}{3,}")


def find_institution(page: Sequence[Line], genre: str | None) -> Value | None:
    """The first university that the title page names outside its prose, or else an institute."""
    is_thesis = _is_submission(page)
    if genre not in GENRES_WITH_INSTITUTION and not is_thesis:
        return None
    for cue in (cues.UNIVERSITY, cues.INSTITUTION):
        names = [found for line in page if _may_name_one(line) for found in _named(line, cue)]
        if names:
            # An earlier degree has its year beside or under its university.
            name, lines = min(names, key=lambda found: _is_dated(found[1][-1]))
            is_alone = all(
                other in name or is_same_text(name, other, SAME_NAME_RATIO) for other, _ in names
            )
            # Only theses have been measured, and an article's authors may each have their own.
            is_sure = is_thesis and cue is cues.UNIVERSITY and is_alone and not _is_dated(lines[-1])
            return value_at(name, SURE if is_sure else LIKELY, lines)
    return None


def _is_dated(line: Line) -> bool:
    is_under_degree = line.above and (
        PAST_DEGREE.match(line.above.text)
        or regex.match(r"\(\d{4}", line.below.text if line.below else "")
    )
    return bool(is_under_degree or any(not date.month for date in dates_in(line.text)))


def _named(line: Line, cue: cues.Cue) -> list[tuple[str, list[Line]]]:
    wraps = cues.is_unfinished(line.text.rstrip(",")) or (
        line.below
        and cues.INSTITUTION.is_in(line.text)
        and (
            cues.SMALL_WORD.starts(line.below.text)
            and cue.is_in(joined([line, line.below]))
            and not cue.is_in(line.text)
        )
    )
    wraps = wraps or (
        line.below and cue.starts(line.below.text) and cue.is_all(line.below.text.split(" in ")[0])
    )
    printed = [line, line.below] if wraps and line.below else [line]
    found = []
    for part in filter(cue.is_in, BETWEEN_PARTS.split(joined(printed))):
        # Only some scripts and languages give each word of a name a capital.
        is_capitalised = regex.match(r"\P{L}*\p{Latin}", part)
        for name in names_of_bodies(part, cue, _ends_name) if is_capitalised else [part]:
            if not cue.is_all(name := trimmed(name)) and not cues.THESIS.is_in(name):
                found.append((name, [line] if name in joined([line]) else printed))
    return [(name, lines) for name, lines in found if name.split()[0] in line.text]


def _ends_name(word: str) -> bool:
    return word.lower() in ("in", "for", "to", "by", "on", "with")


def _may_name_one(line: Line) -> bool:
    words = line.text.split()
    is_other = cues.PUBLISHER | cues.COVER_SHEET | cues.NOT_OF_ISSUE | cues.RIGHTS
    return (
        cues.word_count(line.text) <= MAX_INSTITUTION_LINE_WORDS
        and sum(word.islower() and word.isascii() and len(word) > 3 for word in words) <= 3
        and not (PAST_DEGREE.match(line.text) or is_other.is_in(line.text))
    )


def find_degree(front: Front, title_page: int, genre: str | None) -> Value | None:
    pages = [page for page in front.pages if page[0].page <= title_page + 1]
    lines = [line for page in pages if genre == "thesis" or _is_submission(page) for line in page]
    # An author's earlier degrees stand above the one sought.
    sought = [line for line in lines if line.above and cues.SUBMISSION.is_in(line.above.text)]
    sought += [line for line in lines if cues.SUBMISSION.is_in(line.text)]
    for cue, confidence in ((cues.DEGREE, SURE), (cues.THESIS_FOR_DEGREE, LIKELY)):
        for line in [*sought, *lines]:
            printed = [line, line.below] if line.below else [line]
            text, length = joined(printed), len(joined([line]))
            for start, end in cue.all_in(text):
                end = _end_of_subject(text, end) if cue is cues.DEGREE else end
                if end and start < length:
                    return value_at(
                        text[start:end], confidence, printed if end > length else [line]
                    )
    return None


def _end_of_subject(text: str, start: int) -> int:
    """Past "Philosophy" or "Civil Engineering". 0 if no word follows."""
    word = NEXT_WORD.match(text, start)
    if word and cues.DEGREE_SUBJECT.is_all(word[0]):
        return _end_of_subject(text, word.end()) or word.end()
    return word.end() if word else 0


def _is_submission(page: Sequence[Line]) -> bool:
    is_sparse = sum(len(line.text) for line in page) < MOST_ON_TITLE_PAGE
    return is_sparse and any(cues.THESIS.is_in(line.text) for line in page)
