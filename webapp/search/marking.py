"""Where a search's words stand in a text, and a snippet around them."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from webapp.search.query import Query, Term
from webapp.search.words import (
    APOSTROPHES,
    JOINT,
    LINE_BREAK,
    LOOSE_ACCENTS,
    SOFT_HYPHEN,
    UNSPACED,
    broken_over_foot,
    endings_of,
    folded_words,
    is_unspaced,
    whole,
)

# In characters: what a snippet shows around its word.
BEFORE, AFTER = 60, 100
LETTERS = rf"[[\p{{L}}\p{{M}}\p{{Cf}}{LOOSE_ACCENTS}]--{UNSPACED}]++"
WORD = regex.compile(
    rf"(?V1)\p{{N}}++|{UNSPACED}|{LETTERS}(?:(?:[{APOSTROPHES}]++|{LINE_BREAK.pattern}){LETTERS})*+"
)
HALF = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{APOSTROPHES}]]+")

# A start and an end in a text.
Mark = tuple[int, int]
# Stretches of plain text, each with whether it was searched for.
Pieces = list[tuple[str, bool]]


class _Word(NamedTuple):
    start: int
    end: int
    folded: str


def marks_in(
    text: str, query: Query, next_page: str = "", *, within_words: bool = False
) -> list[Mark]:
    """In order, with those that touch joined."""
    words = list(_words(text))
    halves = [half for word in words for half in _halves(word, text)]
    candidates = words + halves + [_Word(*one) for one in broken_over_foot(text, next_page)]
    forms = {word.folded for word in candidates}
    sought = {form for form in forms if _is_sought(form, query.loose, within_words)}
    marks = [(word.start, word.end) for word in candidates if word.folded in sought]
    runs = ["".join(phrase.words).replace(JOINT, "") for phrase in query.phrases]
    runs += (term.word for term in query.loose if term.halves or is_unspaced(term.word[0]))
    for letters in runs:
        marks += _runs(halves, letters)
    joined: list[Mark] = []
    for start, end in sorted(marks):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _words(text: str) -> Iterator[_Word]:
    for found in WORD.finditer(text):
        chunk = LINE_BREAK.sub(SOFT_HYPHEN, found[0]) if "\n" in found[0] else found[0]
        yield from (_Word(*found.span(), folded) for folded in folded_words(chunk))


def _halves(word: _Word, text: str) -> list[_Word]:
    if JOINT not in word.folded:
        return [word]
    halves = word.folded.split(JOINT)
    places = [one.span() for one in HALF.finditer(text, word.start, word.end)]
    if len(places) != len(halves):
        places = [(word.start, word.end)] * len(halves)
    return [_Word(*place, half) for place, half in zip(places, halves, strict=True)]


def _is_sought(folded: str, terms: tuple[Term, ...], within_words: bool) -> bool:
    forms = [whole(folded), *(endings_of([folded]) if within_words else ())]
    return any(term.fits(form) for term in terms for form in forms)


def _runs(words: list[_Word], letters: str) -> Iterator[Mark]:
    """Where words that follow each other spell these letters."""
    for first, word in enumerate(words):
        at, last = 0, first
        while last < len(words) and letters.startswith(words[last].folded, at):
            at += len(words[last].folded)
            if at == len(letters):
                yield word.start, words[last].end
                break
            last += 1


def pieces_of(text: str, marks: list[Mark], start: int = 0, end: int | None = None) -> Pieces:
    pieces, end = [], len(text) if end is None else end
    for first, last in marks:
        if start <= first < end:
            pieces += [(text[start:first], False), (text[first:last], True)]
            start = last
    return [*pieces, (text[start:end], False)]


def snippet(text: str, marks: list[Mark]) -> Pieces:
    """Around the place where most of the different words stand together, on one line."""
    if not marks:
        return []

    def variety(place: int) -> int:
        near = (one for one in marks[place : place + 10] if one[0] < marks[place][1] + AFTER)
        return len({text[first:last].casefold() for first, last in near})

    first, last = marks[max(range(len(marks)), key=variety)]
    start, end = max(first - BEFORE, 0), min(last + AFTER, len(text))
    # At spaces, where there are any.
    spaced = text.replace("\n", " ")
    if start:
        start = spaced.find(" ", start, first) + 1 or start
    if end < len(text) and (space := spaced.rfind(" ", last, end + 1)) >= 0:
        end = space
    pieces = [
        (_on_one_line(part), is_sought) for part, is_sought in pieces_of(text, marks, start, end)
    ]
    pieces[0] = ("…" if start else "") + pieces[0][0].lstrip(), False
    pieces[-1] = pieces[-1][0].rstrip() + ("…" if text[end:].strip() else ""), False
    return pieces


def _on_one_line(text: str) -> str:
    return regex.sub(r"\s+", " ", LINE_BREAK.sub(SOFT_HYPHEN, text))
