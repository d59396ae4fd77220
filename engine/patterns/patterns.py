"""A pattern is a run of elements. This writes one as a regex, and in plain words."""

from collections.abc import Iterable
from itertools import groupby, pairwise

import regex

from engine.patterns.elements import CHARACTER_CLASSES, END, LEVEL_OF, OR, START, Element, Kind

Pattern = tuple[Element, ...]

LETTER = r"[\p{Lu}\p{Ll}\p{Lo}\p{Lm}\p{M}\u200c\u200d]"
CLASS_NAMES = {"A": "capital", "a": "small letter", "9": "digit", "x": "caseless letter"}
SHAPE_NAMES = {
    "A": "a word in capitals",
    "a": "a lower-case word",
    "Aa": "a capitalised word",
    "9": "a number",
    "x": "a word in a script without capitals",
}


def either(patterns: Iterable[Pattern]) -> Pattern:
    """The pattern that matches wherever one of these does."""
    return tuple(element for pattern in patterns for element in (OR, *pattern))[1:]


def alternatives(pattern: Pattern) -> list[Pattern]:
    """The patterns that `either` was given, or else the pattern itself."""
    return [tuple(run) for is_or, run in groupby(pattern, lambda one: one == OR) if not is_or]


def with_separators(separators: str) -> Pattern:
    """What every pattern that is mined with these separators begins with."""
    return (Element(Kind.SEPARATORS, separators),) if separators else ()


def split_separators(pattern: Pattern) -> tuple[str, Pattern]:
    return (pattern[0].value, pattern[1:]) if pattern[0].kind == Kind.SEPARATORS else ("", pattern)


def as_regex(pattern: Pattern) -> str:
    """A regex, for the `regex` module, that finds just the fragments that the miner finds."""
    if pattern[0].kind == Kind.REGEX:
        return pattern[0].value
    return "|".join(_run_regex(*split_separators(one)) for one in alternatives(pattern))


def _run_regex(separators: str, run: Pattern) -> str:
    gap = rf"[\s{regex.escape(separators)}]" if separators else r"\s"
    letter, opening, closing = r"\w", r"\b", r"\b"
    # To a regex "_" is part of a word, even where it is a separator to us.
    if joiners := "".join(regex.findall(r"\w", separators)):
        letter = rf"[^\W{joiners}]"
        opening, closing = f"(?<!{letter})", f"(?!{letter})"
    parts = [opening if run[0].kind in LEVEL_OF else "", _element_regex(run[0], letter)]
    for before, element in pairwise(run):
        both_words = before.kind in LEVEL_OF and element.kind in LEVEL_OF
        parts += [gap, "+" if both_words else "*", _element_regex(element, letter)]
    return "".join(parts) + (closing if run[-1].kind in LEVEL_OF else "")


def _element_regex(element: Element, letter: str) -> str:
    match element.kind:
        case Kind.START:
            return "^"
        case Kind.END:
            return "$"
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
        case Kind.LETTERS:
            return f"{LETTER}{{{element.value}}}"
        case Kind.LENGTH:
            return f"{letter}{{{element.value}}}"
        case Kind.ANY:
            return f"{letter}+"
    return regex.escape(element.value)


def in_words(pattern: Pattern) -> str:
    """What a fragment does when it matches: "starts with “phone”, then “:”"."""
    if pattern[0].kind == Kind.REGEX:
        return f"matches your regex {pattern[0].value}"
    return "; or ".join(_run_words(split_separators(one)[1]) for one in alternatives(pattern))


def _run_words(pattern: Pattern) -> str:
    opens, closes = pattern[0] == START, pattern[-1] == END
    tokens = [_element_words(element) for element in pattern if element not in (START, END)]
    if not tokens:
        return "is empty" if opens and closes else "exists"
    verb = ("is just" if closes else "starts with") if opens else "ends with" if closes else "has"
    return f"{verb} {', then '.join(tokens)}"


def _element_words(element: Element) -> str:
    match element.kind:
        case Kind.LOOSE_SHAPE:
            parts = " + ".join(_class_words(code, plural=True) for code in element.value)
            return SHAPE_NAMES.get(element.value, f"a word of {parts}")
        case Kind.EXACT_SHAPE:
            return " + ".join(
                f"{count} {_class_words(code, plural=count > 1)}"
                for code, count in _runs(element.value)
            )
        case Kind.LETTERS:
            return f"a {element.value}-letter word"
        case Kind.LENGTH:
            shortest, longest = element.value.split(",")
            return f"a word of {shortest} {f'to {longest}' if longest else 'or more'} characters"
        case Kind.ANY:
            return "any word"
        case Kind.LITERAL:
            return f"exactly “{element.value}”"
    return f"“{element.value}”"


def _class_words(code: str, *, plural: bool) -> str:
    return CLASS_NAMES[code] + "s" * plural if code in CLASS_NAMES else f"“{code}”"


def _runs(shape: str) -> list[tuple[str, int]]:
    return [(code, len(list(run))) for code, run in groupby(shape)]
