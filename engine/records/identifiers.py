"""A document's own DOI and ISBN, as against those that it cites."""

import regex

from engine.records.front import Front
from engine.records.isbn import has_valid_check_digit
from engine.records.lines import Line, value_at
from engine.records.suggestion import LIKELY, SURE, Value

DOI = regex.compile(r"\b10\.\d{4,9}/[!-~]+")
ISBN = regex.compile(
    r"(?i)ISBN(?:[- ]?1[03](?!\d))?[^\d\n]{0,25}"
    r"(97[89](?:[ \p{Pd}]?\d){10}|\d(?:[ \p{Pd}]?\d){8}[ \p{Pd}]?[\dX])(?!\d)"
)
REFERENCES = regex.compile(r"(?i)^\W*(references|bibliography|literature cited|sources)\W*$")
# More than this many belong to a list of other works. A book has an ISBN for each binding.
MAX_DOIS, MAX_ISBNS = 2, 4
# A reading list or a review gives ISBNs too, so only these genres are taken to have their own.
GENRES_WITH_ISBN = frozenset(
    {"academic-book", "fiction", "other-book", "thesis", "technical-report", "business-report"}
    | {"guideline", "fact-sheet", "scientific-article", "other-research-article", None}
)


def find_doi(front: Front, title_page: int) -> Value | None:
    """On or before the title page, or on a page with a copyright line just after it."""
    found: dict[str, Line] = {}
    for page in front.pages:
        is_imprint = page[0].page == title_page + 1 and any("©" in line.text for line in page)
        if page[0].page <= title_page or is_imprint:
            for line in _before_references(page):
                if doi := _doi_in(line):
                    found.setdefault(doi, line)
    if not 0 < len(found) <= MAX_DOIS:
        return None
    doi, line = next(iter(found.items()))
    return value_at(doi, SURE if len(found) == 1 else LIKELY, [line])


def find_isbn(front: Front, genre: str | None) -> Value | None:
    """The first whose check digit is right, without its hyphens."""
    found: dict[str, Line] = {}
    for line in _before_references(front.lines):
        for printed in ISBN.findall(line.text):
            if has_valid_check_digit(isbn := regex.sub(r"[^\dX]", "", printed.upper())):
                found.setdefault(isbn, line)
    if genre not in GENRES_WITH_ISBN or not 0 < len(found) <= MAX_ISBNS:
        return None
    isbn, line = next(iter(found.items()))
    return value_at(isbn, SURE if len(found) == 1 else LIKELY, [line])


def _doi_in(line: Line) -> str:
    text = line.text
    if text.endswith(("/", "-")) and line.below:
        text += line.below.text
    found = DOI.search(text)
    doi = found[0].rstrip(".,;]>\"'") if found else ""
    return doi.removesuffix(")") if doi.count(")") > doi.count("(") else doi


def _before_references(lines: list[Line]) -> list[Line]:
    ends = (place for place, line in enumerate(lines) if REFERENCES.match(line.text))
    return lines[: next(ends, None)]
