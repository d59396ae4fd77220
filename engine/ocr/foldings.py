"""Named ways of overlooking a kind of difference. Each applies to truth and output alike."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import regex

from engine.errors import InputError
from engine.text.letter_forms import LINE_END_HYPHEN, TO_MODERN_FORMS

MAX_TABLE_ROWS = 5000
MAX_TABLE_TEXT = 20

# Accents, Hebrew points and Arabic vowel marks. Indian vowel signs are letters, and stay.
DIACRITIC = r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff]|(?=\p{Mn})[\u0591-\u05c7\u064b-\u0670]"
CODE_POINT = r"(?i)\s*U\+(10[0-9a-f]{4}|[0-9a-f]{4,5})\s*"


@dataclass(frozen=True)
class Folding:
    label: str
    description: str
    apply: Callable[[str], str]


def _without(pattern: str) -> Callable[[str], str]:
    return lambda text: regex.sub(pattern, "", text)


# In the order in which they are applied: hyphens go before punctuation does.
FOLDINGS = {
    "hyphens": Folding(
        "Line-end hyphens",
        "Joins a word that is broken at the end of a line, and drops soft hyphens.",
        _without(LINE_END_HYPHEN),
    ),
    "historical": Folding(
        "Historical letters and ligatures",
        "Reads long s as s, a small e above a vowel as an umlaut, and ligatures as their letters.",
        lambda text: text.translate(TO_MODERN_FORMS),
    ),
    "diacritics": Folding(
        "Diacritics",
        "Drops accents, Hebrew points and Arabic vowel marks, but not Indian vowel signs.",
        lambda text: regex.sub(DIACRITIC, "", unicodedata.normalize("NFD", text)),
    ),
    # casefold() would also turn ß, ſ and ligatures into other letters.
    "case": Folding(
        "Case", "Reads capitals as small letters.", lambda text: text.lower().replace("ς", "σ")
    ),
    "punctuation": Folding("Punctuation", "Drops punctuation.", _without(r"\p{P}")),
    "joiners": Folding(
        "Joiners",
        "Drops zero-width joiners and non-joiners.",
        _without("[\u200c\u200d\u2060]"),
    ),
}


def apply_table(text: str, table: Mapping[str, str]) -> str:
    """Replace in one pass, the longest match first."""
    return regex.sub(r"\L<old>", lambda match: table[match[0]], text, old=frozenset(table))


def read_folding_table(data: bytes, encoding: str = "") -> dict[str, str]:
    """A team's own table: columns `from` and `to`, holding text or code points like U+F502."""
    from engine.reading.tables import read_table

    aliases = {"old": "from", "new": "to", "source": "from", "target": "to", "replacement": "to"}
    rows = read_table(data, ["from", "to"], aliases, encoding).rows
    if not 0 < len(rows) <= MAX_TABLE_ROWS:
        raise InputError(f"A folding table needs from 1 to {MAX_TABLE_ROWS:,} rows.")
    table: dict[str, str] = {}
    for row in rows:
        old, new = _spelled_out(row["from"]), _spelled_out(row["to"])
        if not old:
            raise row.error("“from” is empty. For a space, write U+0020.")
        if max(len(old), len(new)) > MAX_TABLE_TEXT or regex.search(r"[\0\p{Cs}]", old + new):
            raise row.error(f"each side must be text of at most {MAX_TABLE_TEXT} characters.")
        if table.setdefault(old, new) != new:
            raise row.error(f"“{row['from']}” already has another replacement. Keep one.")
    return table


def _spelled_out(cell: str) -> str:
    text = regex.sub(CODE_POINT, lambda match: chr(int(match[1], 16)), cell)
    return unicodedata.normalize("NFC", text)
