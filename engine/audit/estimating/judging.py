"""Turns the model's answers for a page into an estimate, or declines to."""

from collections.abc import Sequence

import numpy as np
import regex

from engine.audit.estimates import Doubt, Estimate, LineEstimate
from engine.audit.estimating.model import Model, summary
from engine.audit.estimating.pages import Page
from engine.audit.estimating.rules import overrule
from engine.audit.estimating.words import Kind, Words
from engine.text.languages import language_label, tesseract_code_of
from engine.text.layer import Line

LEAST_CHARACTERS = 20
# Its lexicon is of today's spelling, and good pages of old books were rated poor.
MISJUDGED = ("ta",)
CHUNK = regex.compile(r"[^\s\x1c-\x1f]+")
FIRST_TO_LAST_LETTER = regex.compile(r"[^\p{P}].*(?<!\p{P})")


def reason_to_decline(page: Page) -> str:
    words = page.words
    if words.is_counted.sum() < LEAST_CHARACTERS:
        return "Too little text"
    if page.lexicons and page.language not in MISJUDGED:
        return ""
    if not page.language:
        return "Its language cannot be told"
    return f"{language_label(tesseract_code_of(page.language))} cannot be judged"


def judge(model: Model, page: Page, lines: Sequence[Line], rows: np.ndarray) -> Estimate:
    words, answers = page.words, overrule(page.words, model.words.predict(rows))
    (rate,) = model.pages.predict(summary(words, rows, answers)[None])
    characters = _characters(words)
    shares = np.bincount(words.lines, (answers[:, 0] / words.sizes)[words.tokens], len(lines))
    errors = shares * (rate.cer * characters.sum() / shares.sum())
    doubts = _doubts(words, lines, answers[:, 1] > 0.5)
    by_line = map(LineEstimate, characters.tolist(), errors.tolist(), doubts)
    return Estimate(_language(page), tuple(by_line), *rate)


def declined(page: Page, reason: str) -> Estimate:
    lines = tuple(LineEstimate(count, 0.0) for count in _characters(page.words).tolist())
    return Estimate(_language(page), lines, reason=reason)


def _language(page: Page) -> str:
    return page.language and tesseract_code_of(page.language)


def _characters(words: Words) -> np.ndarray:
    """Of each line, as it is counted on its own."""
    counted = words.lines[words.is_counted & (words.kinds != Kind.NEWLINE)]
    return np.bincount(counted, minlength=len(words.chunk_counts))


def _doubts(words: Words, lines: Sequence[Line], is_doubted: np.ndarray) -> list[tuple[Doubt, ...]]:
    chunks, firsts = np.unique(words.chunks[is_doubted[words.tokens]], return_index=True)
    line_of = words.lines[is_doubted[words.tokens]][firsts]
    places = chunks - (np.cumsum(words.chunk_counts) - words.chunk_counts)[line_of]
    doubts: list[list[Doubt]] = [[] for _ in lines]
    spans = {line: list(CHUNK.finditer(lines[line].text)) for line in set(line_of.tolist())}
    for line, place in zip(line_of.tolist(), places.tolist(), strict=True):
        chunk = spans[line][place]
        word = FIRST_TO_LAST_LETTER.search(lines[line].text, *chunk.span())
        doubts[line].append(Doubt(*(word or chunk).span()))
    return [tuple(line) for line in doubts]
