"""The series in which notes are marked, and what OCR makes of their markers."""

import unicodedata
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from itertools import pairwise, product

import regex

UNREADABLE = "?"
STAR = r"[*∗⋆⁎＊★☆✩\uf02a]"
SYMBOL = rf"(?:{STAR}|[†‡§‖∥¶])"
# Japanese and Chinese have ※1, 注1 and ①.
ENCLOSED = r"[①-⒇㉑-㉟❶-➓]"
NUMBER = r"\d{1,3}(?!\d)"
SIGN = rf"[*＊※注]{NUMBER}(?= |\p{{Han}})|{STAR}{{1,4}}|†{{1,3}}|‡{{1,3}}|{SYMBOL}|※|{ENCLOSED}"
ROMAN = r"(?=[ivx]{2})x{0,3}(?:ix|iv|v?i{0,3})"
# Any of these is a marker if it is raised.
ANY_MARKER = rf"{SIGN}|\d{{1,4}}[a-z]?(?![\da-z])|\d{{1,4}}|{ROMAN}|[\p{{Ll}}\p{{Lo}}#]"
SAME_SIGN = str.maketrans("∗⋆⁎＊\uf02a∥", "*****‖")
SYMBOL_SERIES = (
    ("*", "†", "‡", "§", "‖", "¶", "**", "††", "‡‡"),
    ("§", "¶"),
    ("***", "†"),
    ("*", "**", "***", "****", "†", "††", "†††"),
)
COMMON_SYMBOLS = ("*", "**", "***", "†", "‡", "§")
UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN_SERIES = tuple("x" * tens + unit for tens in range(4) for unit in UNITS)[1:]
# Old printers had no j, v or w among their markers.
LETTER_SERIES = ("ik", "uw", "ux", "tv", "za", "ρσ")

# What Tesseract makes of each raised character: often, and now and then.
MISREADINGS = {
    "0": ("°", "®”oO"),
    "1": ("'‘!|lI", "’it`T"),
    "2": ("?", "”“*>’"),
    "3": ("", ">*°?®’"),
    "4": ("", "*“+#¢"),
    "5": (">°", "S”®§"),
    "6": ("®©", "°S§%"),
    "7": ("", "’”?"),
    "8": ("®", "*§S"),
    "9": ("°", "?’®"),
    "*": ("", '“”"x#%'),
    "†": ("+t", "f‘'!T{¢"),
    "‡": ("t{}", "~#*!+£fJ["),
    "§": ("", "8®S$"),
    "¶": ("q", "{‘"),
}
# Each of these can stand for two digits.
RUN_TOGETHER = '”“"™%*'
# What can stand where a marker was.
SCRAP = r"[*'‘’\"“”?!|`°®©™%>+†‡§¶^~#¢£{}\d]"
# Roughly minus the log odds of each misreading, of any other, and of a marker that leaves nothing.
# The last is so high because a note's second paragraph looks the same.
COMMON_COST, OCCASIONAL_COST, RARE_COST, LOST_COST = 0.6, 1.4, 3.0, 7.0


class Series(Enum):
    NUMBERS, LETTERS, SYMBOLS = range(3)


def standard(marker: str) -> str:
    return marker.translate(SAME_SIGN).replace(" ", "")


def series_of(marker: str) -> Series:
    if value_of(marker) is not None:
        return Series.NUMBERS
    return Series.LETTERS if marker.isalpha() else Series.SYMBOLS


@lru_cache(maxsize=4096)
def value_of(marker: str) -> int | None:
    """In the digits of any script."""
    if digits := regex.search(r"\d+", marker):
        return int(digits[0])
    return round(unicodedata.numeric(marker)) if regex.fullmatch(ENCLOSED, marker) else None


def key_of(marker: str) -> str:
    """Equal for a note and its call, which may be set in other digits."""
    value = value_of(marker)
    return marker if value is None else f"{value}{regex.sub('[^a-z]', '', marker)}"


def is_first(marker: str) -> bool:
    return key_of(marker) in ("1", "*", "a", "i", "α", "а", "א")


@lru_cache(maxsize=4096)
def successors(marker: str) -> frozenset[str]:
    """The keys of those that can come next."""
    if (value := value_of(marker)) is not None:
        return frozenset({str(value + 1), f"{value}a"})
    series = (*SYMBOL_SERIES, ROMAN_SERIES, *LETTER_SERIES)
    listed = {b for one in series for a, b in pairwise(one) if a == marker}
    return frozenset(
        listed | {chr(ord(marker) + 1)} if regex.fullmatch(r"\p{L}", marker) else listed
    )


def _printed_as(read: str) -> Iterator[tuple[str, float]]:
    yield read, 0.0
    for printed, (common, occasional) in MISREADINGS.items():
        if read in common + occasional:
            yield printed, COMMON_COST if read in common else OCCASIONAL_COST


@lru_cache(maxsize=4096)
def readings(scrap: str) -> dict[str, float]:
    """The markers that OCR is known to read so, the likeliest first, each with its cost."""
    ways = product(*map(_printed_as, scrap))
    costs = sorted((sum(cost for _, cost in way), "".join(c for c, _ in way)) for way in ways)
    found: dict[str, float] = {}
    for cost, marker in costs:
        if regex.fullmatch(rf"(?!0){NUMBER}|({SYMBOL})\1*", marker):
            found.setdefault(marker, cost)
    return found


def misreading_cost(scrap: str, marker: str) -> float:
    if not scrap:
        return LOST_COST
    known = readings(scrap)
    if marker not in known and marker.isdigit() and len(marker) == len(scrap) + 1:
        # One digit was lost, or two were read as one mark.
        costs = [known[one] for one in (marker[1:], marker[:-1]) if one in known]
        return min(
            [
                RARE_COST,
                *(OCCASIONAL_COST + cost for cost in costs),
                *[2.0] * (scrap in RUN_TOGETHER),
            ]
        )
    # Figures are seldom made of something else.
    return known.get(marker, RARE_COST + 2 * scrap.isdigit())
