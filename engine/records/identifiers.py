"""A document's own DOI, ISBN and ISSN, as against those that it cites."""

from collections.abc import Sequence

import regex

from engine.records import cues
from engine.records.front import Front
from engine.records.isbn import has_valid_check_digit
from engine.records.lines import Line, beside, value_at
from engine.records.suggestion import LIKELY, SURE, Value
from engine.records.years import is_at_edge, is_how_to_cite

DOI = regex.compile(r"\b10\.\d{4,9}/(?:\(\p{Han}\)|[!-~])+")
OPEN_DOI = regex.compile(r"(?i:doi\S*\s*10\.\d*|\b10\.\d{4,9}/\S*)$")
DASH = regex.compile(r"[\p{Pd}−\xad]")
# What a web address adds after a DOI.
PAGE_OF_SITE = regex.compile(r"(?:/-/|[?#&]).*|(?:/full|/abstract|/pdf|\.pdf)$")
ISBN = regex.compile(
    r"(?<![\d-])(97[89](?:[ \p{Pd}]?\d){10}|\d(?:[ \p{Pd}]?\d){8}[ \p{Pd}]?[\dXx])(?!\d)"
)
ISBN_LENGTH = regex.compile(r"^[- ]?1[03](?!\d)")
ISSN = regex.compile(r"(?i)ISSN[^\d\n]{0,20}(\d{4}) ?\p{Pd}? ?(\d{3}[\dX])(?!\d)")
# More than this many belong to a list of other works. A book has an ISBN for each binding.
MAX_DOIS, MAX_ISBNS, MAX_ISSNS = 2, 4, 2
# With more words than this, a line is a sentence or a reference.
MAX_LABEL_WORDS = 5
# A reading list or a review gives ISBNs too, so these genres are taken to have none of their own.
GENRES_WITHOUT_ISBN = frozenset(
    {"job-course-project-description", "list", "slides", "newsletter", "periodical", "minutes"}
    | {"magazine-article", "product-description", "form", "letter", "press-release", "exam"}
    | {"agenda", "poster"}
)


def find_doi(front: Front, title_page: int) -> Value | None:
    """On or before the title page, or just after it on an imprint or behind a cover sheet."""
    found: dict[str, tuple[Line, ...]] = {}
    for page in front.pages:
        number = page[0].page
        is_next = number == title_page + 1 and (
            title_page in front.cover_sheets or any("©" in line.text for line in page)
        )
        for line in _before_references(page) if number <= title_page or is_next else ():
            doi, lines = _doi_in(line)
            if doi and _is_own(line, front):
                found.setdefault(doi, lines)
    # A publisher's address for an article goes on after its DOI.
    own = [doi for doi in found if not any(doi.startswith(f"{other}/") for other in found)]
    if not 0 < len(own) <= MAX_DOIS:
        return None
    is_plain = len(own) == 1 and not cues.NOT_OF_ISSUE.starts(found[own[0]][0].text)
    return value_at(own[0], SURE if is_plain else LIKELY, found[own[0]])


def _doi_in(line: Line) -> tuple[str, tuple[Line, ...]]:
    if "10." not in line.text:
        return "", ()
    text, lines = DASH.sub("-", line.text), (line,)
    if line.below and OPEN_DOI.search(text) and (rest := _rest_of_doi(line, line.below)):
        text, lines = text + rest, (line, line.below)  # type: ignore[assignment]
    found = DOI.search(text)
    doi = PAGE_OF_SITE.sub("", found[0].rstrip(".,;]>\"'")) if found else ""
    return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi, lines


def _rest_of_doi(line: Line, below: Line) -> str:
    first, *others = DASH.sub("-", below.text).split()
    if line.gap_to(below) > 1.5 or cues.LINK.search(first) or DOI.search(first):
        return ""
    if line.text.endswith(("/", "-", "_", "10.")):
        return first
    # After a full stop, or none, the next line may as well be a year or a numbered heading.
    is_code = regex.fullmatch(r"(?=.*\d)[a-z\d./()_-]{3,}", first) and line.has_size_of(below)
    is_plain_number = regex.fullmatch(r"\(?(?:19|20)\d\d\W*|\d\.\d\.?|[\d-]+-\d+", first)
    has_parts = regex.search(r"[./]\w", first)
    goes_on = has_parts or (line.text.endswith(".") and not others)
    return first if is_code and goes_on and not is_plain_number else ""


def _is_own(line: Line, front: Front) -> bool:
    above = line.above if line.above and line.above.gap_to(line) < 0.5 else None
    # A reference may leave only its DOI for the last line.
    runs_on = above is not None and above.has_type_of(line) and above.box.width > 0.35
    lead = line.text.partition("10.")[0]
    if cues.OTHER_WORK.is_in(lead) or (
        above and runs_on and cues.OTHER_WORK.starts(above.text.lstrip("0123456789"))
    ):
        return False
    if line.page in front.cover_sheets or is_how_to_cite(line):
        return True
    is_note = bool(regex.match(r"\[?\d{1,2}\]? ?\p{Lu}", line.text)) and line.box.y0 > 0.5
    return not is_note and (
        is_at_edge(line) or cues.word_count(lead) <= MAX_LABEL_WORDS or "©" in lead
    )


def find_isbn(front: Front, genre: str | None) -> Value | None:
    """The first of this edition whose check digit is right, without its hyphens."""
    found: dict[str, Line] = {}
    for line in _before_references(front.lines) if genre not in GENRES_WITHOUT_ISBN else ():
        has_number = any(one and ISBN.search(one.text) for one in (line, line.below))
        for label in cues.ISBN.all_in(line.text) if has_number or len(line.text) < 50 else ():
            if cues.EARLIER_EDITION.is_in(line.text[: label.start]):
                continue
            rest, holder = ISBN_LENGTH.sub("", line.text[label.end :]), line
            if not regex.search(r"\d{3}", rest):
                page = next(page for page in front.pages if page[0].page == line.page)
                holder = beside(line, page) or line.below or line
                rest = holder.text
            printed = ISBN.search(rest[:60])
            isbn = regex.sub(r"[^\dX]", "", printed[0].upper()) if printed else ""
            if isbn and has_valid_check_digit(isbn):
                found.setdefault(isbn, holder)
    # The forms with 10 and with 13 digits are one number.
    return _first(found, len({isbn[-10:-1] for isbn in found}), MAX_ISBNS)


def find_issn(front: Front) -> Value | None:
    found: dict[str, Line] = {}
    for line in _before_references(front.lines):
        for start, end in ISSN.findall(line.text):
            if has_valid_check_digit(start + end.upper()):
                found.setdefault(f"{start}-{end.upper()}", line)
    return _first(found, len(found), MAX_ISSNS)


def _first(found: dict[str, Line], count: int, most: int) -> Value | None:
    if not 0 < count <= most:
        return None
    number, line = next(iter(found.items()))
    return value_at(number, SURE if count == 1 else LIKELY, [line])


def _before_references(lines: Sequence[Line]) -> Sequence[Line]:
    ends = (
        at
        for at, line in enumerate(lines)
        if len(line.text) < 30 and cues.REFERENCES.is_all(line.text)
    )
    return lines[: next(ends, None)]
