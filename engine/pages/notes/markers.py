"""The series in which notes are marked, and what OCR makes of their markers."""

import unicodedata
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
    ("*", "**", "***", "****", "†", "††", "†††"),
)
UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN_SERIES = tuple("x" * tens + unit for tens in range(4) for unit in UNITS)[1:]
# Old printers had no j, v or w among their markers.
LETTER_SERIES = ("ik", "uw", "ux", "tv", "za", "ρσ")

# What Tesseract reads, and the raised characters that it commonly stands for.
MISREADINGS = {
    **dict.fromkeys("'‘’!|lIi`", ("1",)),
    **dict.fromkeys('"“”', ("11", "*")),
    **{"?": ("2",), "*": ("2", "3", "4"), ">": ("3", "5"), "S": ("5", "8"), "©": ("6",)},
    **{"°": ("0", "3", "5", "6", "9"), "®": ("6", "8"), "§": ("5", "8"), "7": ("2",)},
    **dict.fromkeys("+tfT", ("†", "‡")),
    **dict.fromkeys("{}£[J", ("‡",)),
    **{"¢": ("†", "‡", "4"), "#": ("*", "4"), "x": ("*",), "q": ("¶",)},
}
# What can stand where a marker was.
SCRAP = r"[*'‘’\"“”?!|`°®©™%>+†‡§¶^~#¢£{}\d]"
# Of each character that is misread as it commonly is, and of a marker that is not or is lost.
COMMON_COST, RARE_COST, LOST_COST = 0.8, 2.5, 3.0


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


@lru_cache(maxsize=4096)
def readings(scrap: str) -> dict[str, float]:
    """The markers that OCR commonly reads so, each with how unlikely that is."""
    choices = [[(one, 0.0), *((o, COMMON_COST) for o in MISREADINGS.get(one, ()))] for one in scrap]
    read = (("".join(c for c, _ in way), sum(cost for _, cost in way)) for way in product(*choices))
    return {
        marker: cost
        for marker, cost in sorted(read, key=lambda pair: -pair[1])
        if regex.fullmatch(rf"(?!0){NUMBER}|({SYMBOL})\1*", marker)
    }


def misreading_cost(scrap: str, marker: str) -> float:
    return readings(scrap).get(marker, RARE_COST) if scrap else LOST_COST
