"""Finds the year in a date as catalogues and spreadsheets write it."""

import re

from engine.errors import InputError

# "1712 [i.e. 1721]" and "1399 [1979]": the cataloguer's year, for a misprint or another calendar's.
CORRECTION = re.compile(r"\bi\.\s?e\.|(?<=[^\s\[])\s*\[(?=\d{4})", re.IGNORECASE)
# Any later one is of another calendar.
LATEST = 2200
# A spreadsheet's number, perhaps with its thousands parted or with empty decimals.
NUMBER = re.compile(r"(\d{1,4}|\d[,.\s'’]\d{3})(?:[.,]0{1,2})?")
COMPACT_DATE = re.compile(r"(\d{4})(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
FOUR_DIGITS = re.compile(r"(?<!\d)\d{4}(?!\d)")
# What may stand around a year of three digits or in Roman numerals.
SURROUNDINGS = re.compile(r"(?i)^[\[(]?(?:(?:ca?|circa|anno)\b\.?\s*)?|[.?\])]+$")
ROMAN = re.compile(r"M{1,2}(?:CM|CD|D?C{0,4})(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})")
ROMAN_VALUES = {"M": 1000, "D": 500, "C": 100, "L": 50, "X": 10, "V": 5, "I": 1}


def from_roman(numeral: str) -> int:
    values = [ROMAN_VALUES[letter] for letter in numeral]
    return sum(
        -one if one < after else one for one, after in zip(values, [*values[1:], 0], strict=True)
    )


def year_in(date: str) -> int:
    """Of "c. 1900", "[1712]", "3.1.1878" or "MDCCXII". Of a range, the first."""
    text = CORRECTION.split(date)[-1].strip()
    bare = SURROUNDINGS.sub("", text)
    numeral = re.sub(r"[.\s]", "", bare.upper())
    year = 0
    if number := NUMBER.fullmatch(bare) or COMPACT_DATE.fullmatch(bare):
        digits = re.sub(r"\D", "", number[1])
        # Two digits are more likely a year without its century than one of antiquity.
        year = int(digits) if len(digits) > 2 else 0
    elif found := FOUR_DIGITS.search(text):
        year = int(found[0])
    elif len(numeral) > 1 and ROMAN.fullmatch(numeral):
        year = from_roman(numeral)
    if not 0 < year <= LATEST:
        raise InputError(f"“{date}” gives no year. Write it in full, such as 1987.")
    return year
