"""Where a search's words stand in a text, and a snippet around them."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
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
CHUNK = re.compile(r"(\S+)")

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
    runs = ["".join(phrase.words).replace(JOINT, "") for phrase in query.phrases]
    runs += (term.word for term in query.loose if term.halves or is_unspaced(term.word[0]))
    candidates = [_Word(*one) for one in broken_over_foot(text, next_page)]
    marks: list[Mark] = []
    for stretch in _stretches(text, {*runs, *(term.word for term in query.loose)}):
        words = list(_words(text, *stretch))
        halves = [half for word in words for half in _halves(word, text)]
        candidates += words if halves == words else words + halves
        for letters in runs:
            marks += _runs(halves, letters)
    forms = {word.folded for word in candidates}
    sought = {form for form in forms if _is_sought(form, query.loose, within_words)}
    return _joined(marks + [(word.start, word.end) for word in candidates if word.folded in sought])


def _joined(marks: list[Mark]) -> list[Mark]:
    joined: list[Mark] = []
    for start, end in sorted(marks):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _stretches(text: str, sought: set[str]) -> list[Mark]:
    """From space to space, where these letters are. Placing every word takes five times as long."""
    parts = CHUNK.split(LINE_BREAK.sub(lambda one: SOFT_HYPHEN * len(one[0]), text))
    # Most are their own folded form, but for their case.
    each = [
        chunk.lower()
        if chunk.isascii() and chunk.isalpha()
        else "".join(folded_words(chunk)).replace(JOINT, "")
        for chunk in parts[1::2]
    ]
    letters, stretches = "".join(each), []
    places, ends = list(accumulate(map(len, parts))), list(accumulate(map(len, each)))
    for one in sought:
        at = -1
        while (at := letters.find(one, at + 1)) >= 0:
            first, last = bisect(ends, at), bisect(ends, at + len(one) - 1)
            stretches.append((places[2 * first], places[2 * last + 1]))
    return _joined(stretches)


def _words(text: str, start: int, end: int) -> Iterator[_Word]:
    for found in WORD.finditer(text, start, end):
        chunk = LINE_BREAK.sub(SOFT_HYPHEN, found[0]) if "\n" in found[0] else found[0]
        for folded in folded_words(chunk):
            yield _Word(found.start(), found.end(), folded)


def _halves(word: _Word, text: str) -> list[_Word]:
    if JOINT not in word.folded:
        return [word]
    halves = word.folded.split(JOINT)
    places = [one.span() for one in HALF.finditer(text, word.start, word.end)]
    if len(places) != len(halves):
        places = [(word.start, word.end)] * len(halves)
    return [_Word(start, end, half) for (start, end), half in zip(places, halves, strict=True)]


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

    said = [text[first:last].casefold() for first, last in marks]

    def variety(place: int) -> int:
        return len(set(said[place : min(place + 10, bisect(marks, (marks[place][1] + AFTER,)))]))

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
    return re.sub(r"\s+", " ", LINE_BREAK.sub(SOFT_HYPHEN, text))
