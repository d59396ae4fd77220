"""Reads dates as people print them. The names of months are the Unicode CLDR's, from Babel."""

import datetime
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from engine.reading.dates import from_roman
from engine.records.phrases import folded

# Where two languages give one name to different months, the earlier counts.
MONTH_LOCALES = (
    "en de de_AT fr es pt it nl ru hi ar ar_SY ar_DZ ca sv no da fi pl cs hu ro tr id el uk he"
)
# Of these, short forms are read too. Those of all would match many ordinary words.
SHORT_MONTH_LOCALES = "en en_GB de fr es pt it nl ru"
# A book that is printed in autumn may bear the next year. Later ones are plans and deadlines.
EARLIEST_YEAR, LATEST_YEAR = 1500, datetime.date.today().year + 1
# The year before the first of each Japanese era, and of the Republic of China.
ERAS = {"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018}
ERAS |= {"民国": 1911, "民國": 1911}
HAN_DIGITS = str.maketrans("〇○零元一二三四五六七八九", "0001123456789")

_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)(?!\d)"
_DAY = r"(?P<day>[0-3]?\d)(?!\d)(?:\.?[º°ª]|st|nd|rd|th|er|\.)?"
_MONTH = r"(?<![\p{L}\p{M}])(?P<name>\p{L}[\p{L}\p{M}]{2,}+(?: ال\p{L}+)?)\.?"
# As in "3 de mayo de 2016" and "3rd day of May".
_LINK = r"(?:[ ,/-]*+(?:(?:day )?of |del? |d['’])?)"
_HAN = "[\\d〇○零元一二三四五六七八九十]"
_ALONE = r"(?<![\d/.]|\d[,-])"
IN_HAN = regex.compile(
    rf"(?P<era>{'|'.join(ERAS)})? *(?P<year>{_HAN}{{1,4}}) *年"
    rf"(?: *(?P<month>{_HAN}{{1,2}}) *月(?: *(?P<day>{_HAN}{{1,3}}) *日)?)?"
)
YEAR_FIRST = regex.compile(rf"{_ALONE}{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)")
YEAR_LAST = regex.compile(
    rf"{_ALONE}(?P<day>\d\d?) ?(?P<mark>[-/.]) ?(?P<month>\d\d?) ?(?P=mark) ?{_YEAR}"
)
SHORT_YEAR = regex.compile(
    rf"{_ALONE}(?P<day>\d\d|\d(?=/))(?P<mark>[-/.])(?P<month>\d\d|\d(?=/))(?P=mark)"
    r"(?P<year>\d\d)(?![-/.]?\d)"
)
MONTH_FIRST = regex.compile(rf"{_MONTH} *{_DAY}(?: ?[-–] ?\d\d?)?(?:,|\s)+{_YEAR}")
# The day is not taken from "no. 1, May 2005", nor from the end of "8-9 May 2005".
DAY_FIRST = regex.compile(
    rf"(?i)(?:(?<!\d|\d ?[-–] ?){_DAY}(?!(?<=\d),){_LINK})?{_MONTH}{_LINK}{_YEAR}"
)
HIJRI = regex.compile(r"(?<!\d)(?P<year>1[34]\d\d) ?ه(?!\p{Lo})")
SPAN = regex.compile(rf"{_ALONE}{_YEAR} ?[-–/] ?(?P<last>(?:19|20)?\d\d)(?![-/]?\d)")
MONTH_AND_YEAR = regex.compile(rf"{_ALONE}(?P<month>0?[1-9]|1[0-2])[/.]{_YEAR}")
YEAR = regex.compile(rf"(?<![\d/#№]|\d[.-]|[\p{{Latin}}]-?){_YEAR}(?![.,/]\d|-\d{{3}}|\p{{Latin}})")
IN_ROMAN = regex.compile(r"\bM(?:DC{0,3}|CM|M)(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=\w{5})\b")
# Four digits in these are no year.
IDENTIFIER = regex.compile(
    r"(?i)https?:\S+|www\.\S+|\b10\.\d{4,}/\S+|is[sb]n\W*[\d -]+|arxiv:\S+|\S+@\S+"
    r"|\b(?:no|nr|n[º°]|iso|din|rfc)\.? ?\d{4}\b|\b(?:iso|iec|din) ?[\d-]+: ?\d{4}"
)
MAY_HOLD_DATE = regex.compile(r"\d{4}|\d[-/.]\d\d?[-/.]\d|年|\bM[DCM][CLXVI]{3}")
OTHER_DIGIT = regex.compile(r"(?![0-9])\d")


class Form(Enum):
    DATE = auto()
    # As 3/4/2021, where the day and the month could be either way round.
    EITHER_ORDER = auto()
    SHORT_YEAR = auto()
    SPAN = auto()
    YEAR = auto()
    # A year of the Hijra lies in two of ours.
    HIJRI = auto()


class PrintedDate(NamedTuple):
    start: int
    end: int
    form: Form
    year: int
    month: int | None = None
    day: int | None = None

    @property
    def iso(self) -> str:
        parts = (self.year, self.month, self.day)
        return "-".join(f"{part:02}" for part in parts if part)


@lru_cache(maxsize=4096)
def dates_in(text: str) -> tuple[PrintedDate, ...]:
    """From left to right. A span of years gives its last, unless that is still to come."""
    if not MAY_HOLD_DATE.search(text):
        return ()
    text = OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)
    text = IDENTIFIER.sub(lambda found: "_" * len(found[0]), text)
    dates: list[PrintedDate] = []
    for date in _readings(text):
        if _exists(date) and all(date.end <= one.start or one.end <= date.start for one in dates):
            dates.append(date)
    return tuple(sorted(dates, key=lambda date: date.start))


def without_dates(text: str) -> str:
    for date in reversed(dates_in(text)):
        text = f"{text[: date.start]} {text[date.end :]}"
    return text


def _readings(text: str) -> Iterator[PrintedDate]:
    """The fullest forms first."""
    for at in IN_HAN.finditer(text):
        year = _han_number(at["year"]) + ERAS.get(at["era"], 0)
        month, day = (_han_number(at[part]) if at[part] else None for part in ("month", "day"))
        yield PrintedDate(at.start(), at.end(), Form.DATE if month else Form.YEAR, year, month, day)
    for at in YEAR_FIRST.finditer(text):
        year, month, day = map(int, at.group("year", "month", "day"))
        yield PrintedDate(at.start(), at.end(), Form.DATE, year, month, day)
    for at in (*YEAR_LAST.finditer(text), *SHORT_YEAR.finditer(text)):
        yield _in_numbers(at)
    for at in (*MONTH_FIRST.finditer(text), *DAY_FIRST.finditer(text)):
        if month := _months().get(folded(at["name"])):
            day = int(at["day"]) if at["day"] else None
            yield PrintedDate(at.start(), at.end(), Form.DATE, int(at["year"]), month, day)
    for at in HIJRI.finditer(text):
        yield PrintedDate(
            at.start(), at.end(), Form.HIJRI, int(int(at["year"]) * 0.970229 + 622.05)
        )
    for at in SPAN.finditer(text):
        last = int(at["year"][: 4 - len(at["last"])] + at["last"])
        # "2013-09" is a month or an issue.
        first = int(at["year"])
        form = Form.SPAN if last > first else Form.YEAR
        yield PrintedDate(
            at.start(), at.end(), form, last if first < last <= LATEST_YEAR else first
        )
    for at in (*MONTH_AND_YEAR.finditer(text), *YEAR.finditer(text)):
        # "8/2013" is as often the number of an issue or a law as a month.
        yield PrintedDate(at.start(), at.end(), Form.YEAR, int(at["year"]))
    for at in IN_ROMAN.finditer(text):
        yield PrintedDate(at.start(), at.end(), Form.YEAR, from_roman(at[0]))


def _in_numbers(at: regex.Match) -> PrintedDate:
    year, month, day = map(int, at.group("year", "month", "day"))
    is_either = at["mark"] != "." and day != month and max(day, month) <= 12
    if month > 12:
        day, month = month, day
    form = Form.EITHER_ORDER if is_either else Form.DATE
    if year < 100:
        form, year = Form.SHORT_YEAR, year + (2000 if 2000 + year <= LATEST_YEAR else 1900)
    return PrintedDate(at.start(), at.end(), form, year, month, day)


def _han_number(text: str) -> int:
    tens, ten, units = text.translate(HAN_DIGITS).partition("十")
    return 10 * int(tens or 1) + int(units.replace("十", "") or 0) if ten else int(tens)


def _exists(date: PrintedDate) -> bool:
    try:
        datetime.date(date.year, *(1 if part is None else part for part in (date.month, date.day)))
    except ValueError:
        return False
    return EARLIEST_YEAR <= date.year <= LATEST_YEAR


@cache
def weekdays() -> frozenset[str]:
    from babel.dates import get_day_names

    names = (get_day_names("wide", locale=locale).values() for locale in MONTH_LOCALES.split())
    return frozenset(folded(name) for week in names for name in week)


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    months: dict[str, int] = {}
    for width, locales in (("wide", MONTH_LOCALES), ("abbreviated", SHORT_MONTH_LOCALES)):
        for locale in locales.split():
            # Russian, for one, has another form after a day.
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, locale).items():  # type: ignore[arg-type]
                    months.setdefault(folded(regex.sub(r"^d(?:e |’)|\.$", "", name)), number)
    return months
