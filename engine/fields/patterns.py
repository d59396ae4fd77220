"""A pattern is a run of elements. This writes one as a regex, and in plain words."""

from itertools import groupby, pairwise

import regex

from engine.fields.elements import CHARACTER_CLASSES, END, START, Element, Kind

Pattern = tuple[Element, ...]

WORD_KINDS = frozenset({Kind.WORD, Kind.LOOSE_SHAPE, Kind.EXACT_SHAPE})
CLASS_NAMES = {"A": "capital", "a": "small letter", "9": "digit", "x": "caseless letter"}
SHAPE_NAMES = {
    "A": "a word in capitals",
    "a": "a lower-case word",
    "Aa": "a capitalised word",
    "9": "a number",
    "x": "a word in a script without capitals",
}


def as_regex(pattern: Pattern) -> str:
    """A regex, for the `regex` module, that finds just the fragments that the miner finds."""
    parts = [r"\b" if pattern[0].kind in WORD_KINDS else "", _element_regex(pattern[0])]
    for before, element in pairwise(pattern):
        both_words = before.kind in WORD_KINDS and element.kind in WORD_KINDS
        parts += [r"\s+" if both_words else r"\s*", _element_regex(element)]
    return "".join(parts) + (r"\b" if pattern[-1].kind in WORD_KINDS else "")


def _element_regex(element: Element) -> str:
    match element.kind:
        case Kind.START:
            return "^"
        case Kind.END:
            return "$"
        case Kind.SYMBOL:
            return regex.escape(element.value)
        case Kind.WORD if not regex.search(r"\p{Cased}", element.value):
            return element.value
        case Kind.WORD:
            # `(?i)` lets the Turkish dotless ı match I, which the miner counts as an i.
            return f"(?i:{element.value.replace('ı', '(?-i:ı)')})"
        case Kind.LOOSE_SHAPE:
            return "".join(f"{CHARACTER_CLASSES.get(code, code)}+" for code in element.value)
        case Kind.EXACT_SHAPE:
            return "".join(
                CHARACTER_CLASSES.get(code, code) + (f"{{{count}}}" if count > 1 else "")
                for code, count in _runs(element.value)
            )


def in_words(pattern: Pattern) -> str:
    """What a fragment does when it matches: "starts with “phone”, then “:”"."""
    opens, closes = pattern[0] == START, pattern[-1] == END
    tokens = [_element_words(element) for element in pattern if element not in (START, END)]
    if not tokens:
        return "is empty" if opens and closes else "exists"
    verb = ("is just" if closes else "starts with") if opens else "ends with" if closes else "has"
    return f"{verb} {', then '.join(tokens)}"


def _element_words(element: Element) -> str:
    if element.kind == Kind.LOOSE_SHAPE:
        parts = " + ".join(_class_words(code, plural=True) for code in element.value)
        return SHAPE_NAMES.get(element.value, f"a word of {parts}")
    if element.kind == Kind.EXACT_SHAPE:
        return " + ".join(
            f"{count} {_class_words(code, plural=count > 1)}"
            for code, count in _runs(element.value)
        )
    return f"“{element.value}”"


def _class_words(code: str, *, plural: bool) -> str:
    return CLASS_NAMES[code] + "s" * plural if code in CLASS_NAMES else f"“{code}”"


def _runs(shape: str) -> list[tuple[str, int]]:
    return [(code, len(list(run))) for code, run in groupby(shape)]
