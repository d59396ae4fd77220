"""Dates and standard numbers, from the ways in which people and catalogues write them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

from engine.errors import InputError
from engine.reading.dates import LATEST

YEAR_FIRST = re.compile(
    r"(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d\d?)月?(?:[-/. ]?(?P<day>\d\d?)日?)?(?:[T ]\d\d?:.*)?"
)
YEAR_LAST = re.compile(
    r"(?:(?P<day>\d\d?)(?P<mark>[-/.]) ?)?(?P<month>\d\d?)[-/.] ?(?P<year>\d{4})"
)
MONTH_NAMED = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%B %Y", "%b %Y")


def iso_date(typed: str) -> str:
    """YYYY-MM-DD, or YYYY-MM."""
    with suppress(ValueError):
        if (found := _date_parts(_narrow(typed))) and 0 < found[0] <= LATEST:
            year, month, day = found
            return date(year, month, 1 if day is None else day).isoformat()[: 10 if day else 7]
    raise InputError(f"“{typed[:40]}” is not a day or a month. Write it as 1987-03-24 or 1987-03.")


def _date_parts(typed: str) -> tuple[int, int, int | None] | None:
    if parts := YEAR_FIRST.fullmatch(typed) or YEAR_LAST.fullmatch(typed):
        year, month = int(parts["year"]), int(parts["month"])
        day = int(parts["day"]) if parts["day"] else None
        # Only Americans put the month first, and they do not write dots.
        if day and parts.groupdict().get("mark") in ("-", "/") and day != month:
            if day <= 12 and month <= 12:
                raise InputError(
                    f"“{typed}” could be {year}-{month:02}-{day:02} or {year}-{day:02}-{month:02}. "
                    "Write it in that way."
                )
            month, day = sorted((month, day))
        return year, month, day
    plain = " ".join(re.sub(r"(?<=\d)(?:ST|ND|RD|TH)\b|[,.-]", " ", typed).split())
    for form in MONTH_NAMED:
        with suppress(ValueError):
            read = datetime.strptime(plain, form)
            return read.year, read.month, read.day if "%d" in form else None
    return None


def plain_doi(typed: str) -> str:
    doi = re.sub(r"(?i)^((https?://)?(dx\.)?doi\.org/|(info:|urn:)?doi[:/]? ?)", "", typed)
    if not re.fullmatch(r"10\.[\d.]+/\S+", doi):
        raise InputError("A DOI looks like 10.1000/182.")
    return doi


def plain_isbn(typed: str) -> str:
    """Misprinted ones are catalogued too, so the check digit is not checked."""
    isbn = re.sub(r"^(URN:)?ISBN(-1[03])?|\(.*|[.,]0+$|[-‐–: ]", "", _narrow(typed))
    if not re.fullmatch("[0-9]{9}[0-9X]|[0-9]{13}", isbn):
        raise InputError("An ISBN has 10 or 13 digits.")
    return isbn


def _narrow(typed: str) -> str:
    """East Asian keyboards type wide digits."""
    return unicodedata.normalize("NFKC", typed).upper()


def isbn_stem(isbn: str) -> str:
    """What a book's ISBNs of 10 and of 13 digits share."""
    return f"978{isbn[:9]}" if len(isbn) == 10 else isbn[:12]


def plain_issn(typed: str) -> str:
    issn = re.sub(r"^(URN:)?(E-?)?ISSN|\(.*|[-‐–: ]", "", _narrow(typed))
    if not re.fullmatch("[0-9]{7}[0-9X]", issn):
        raise InputError("An ISSN has 8 digits, such as 0317-8471.")
    return f"{issn[:4]}-{issn[4:]}"


def is_valid_issn(issn: str) -> bool:
    digits = [10 if one == "X" else int(one) for one in re.findall("[0-9X]", issn)]
    total = sum(place * digit for place, digit in enumerate(reversed(digits), 1))
    return len(digits) == 8 and total % 11 == 0
