"""Learns the wording of lines from labelled fragments, then title pages from whole documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import regex
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.trees import Trees
from engine.patterns.elements import Kind
from engine.patterns.mining import mine
from engine.patterns.patterns import Pattern
from engine.patterns.selection import Correlations
from engine.patterns.settings import Settings
from engine.records import organisations, subtitles, title_measures, years
from engine.records.choosing import Candidates, fit_weights
from engine.records.examples import Example, Truth
from engine.records.front import WORD, Front, small_words
from engine.records.lines import Line, link
from engine.records.model import RecordModel
from engine.records.opening import Opening
from engine.records.reading import Measured, Reading
from engine.records.wording import ROLES, Wording
from engine.text.fragments import Fragment

# The fragment sets' labels as roles. Any other label is "other".
ROLE_OF_LABEL = {
    "title": "title",
    "author": "author",
    "advisor": "author",
    "university": "institution",
    "affiliation": "institution",
    "degree": "degree",
    "abstract": "prose",
    "intro": "prose",
}
# A word that this many sources print in small letters is no one's name.
MIN_SOURCES = 3
MIN_SUPPORT = 8
PATTERNS_PER_ROLE = 120
TREES = 150
# How firmly weights are held to their priors. A few hundred titles cannot move 150 weights far.
PULL, TITLE_SIGN_PULL, TITLE_PULL = 3, 20, 15
DESCENDER = regex.compile(r"[gjpqyуруфдц,;(]")
SCANNED_PAGES = 3
LITERAL_KINDS = (Kind.WORD, Kind.LITERAL)


def common_words(fragments: Sequence[Fragment], other_texts: Iterable[str]) -> frozenset[str]:
    """Words that sources print in small letters, three times as often as in an author's name."""
    small: dict[str, set[str]] = defaultdict(set)
    named: dict[str, set[str]] = defaultdict(set)
    for fragment in fragments:
        small[fragment.document] |= small_words(fragment.text)
        if ROLE_OF_LABEL.get(fragment.label) == "author":
            named[fragment.document] |= set(WORD.findall(fragment.text.lower()))
    sources = [*small.values(), *map(small_words, other_texts)]
    counts = Counter(word for words in sources for word in words)
    in_names = Counter(word for words in named.values() for word in words)
    return frozenset(
        word for word, count in counts.items() if count >= max(MIN_SOURCES, 3 * in_names[word])
    )


def learn_wording(fragments: Sequence[Fragment], words: frozenset[str]) -> Wording:
    # Title pages set any line in capitals, so that capitals must not speak for one role.
    fragments = [*fragments, *(replace(one, text=one.text.upper()) for one in fragments[::4])]
    roles = np.array([ROLES.index(ROLE_OF_LABEL.get(one.label, "other")) for one in fragments])
    mined = mine(fragments, Settings(min_support=MIN_SUPPORT, max_tokens=3)).distinct()
    allowed = np.flatnonzero([_has_only(words, pattern) for pattern in mined.patterns])
    correlations = Correlations(mined.matched[:, allowed], roles)
    relevant = [
        np.argsort(-correlations.relevance(role), kind="stable")[:PATTERNS_PER_ROLE]
        for role in range(len(ROLES))
    ]
    chosen = allowed[np.unique(np.concatenate([correlations.select_per_label(), *relevant]))]
    regression = LogisticRegression(C=0.3, max_iter=300)
    regression.fit(mined.matched[:, chosen].tocsr().astype(float), roles)
    return Wording(
        [mined.patterns[column] for column in chosen],
        regression.coef_.T.astype(np.float32),
        regression.intercept_.astype(np.float32),
        words,
    )


def _has_only(words: frozenset[str], pattern: Pattern) -> bool:
    literals = (element.value for element in pattern if element.kind in LITERAL_KINDS)
    return all(literal in words or literal == "a" for literal in literals)


@dataclass(frozen=True)
class Lesson:
    example: Example
    # None for a document without text.
    reading: Reading | None
    # By field.
    candidates: dict[str, Candidates]

    def only(self, *fields: str) -> "Lesson":
        return replace(
            self, candidates={k: one for k, one in self.candidates.items() if k in fields}
        )


def lesson_from(example: Example, wording: Wording) -> Lesson:
    """No genre is given, so that the model does not lean on one that may be wrong."""
    if not example.front.pages:
        return Lesson(example, None, {})
    reading, truth = Reading(Opening(example.front, wording, None)), example.truth
    titles = reading.titles.candidates
    right = [truth.agrees("title", title.text) for title in titles]
    found = (title for title, is_right in zip(titles, right, strict=True) if is_right)
    title = max(found, key=lambda one: (one.lines[0].size, len(one.lines)), default=None)
    around = reading.around(title)
    candidates = {"scanned_title": _title_candidates(reading, truth)}
    if example.front.lines[0].font:
        scanned = Reading(Opening(as_if_scanned(example.front), wording, None))
        candidates = {
            "title": candidates["scanned_title"],
            "scanned_title": _title_candidates(scanned, truth),
        }

    def add(name: str, measured: Measured, is_right: Callable[[Any], object]) -> None:
        marks = [bool(is_right(candidate)) for candidate in measured.candidates]
        candidates[name] = Candidates(measured.rows, np.array(marks, bool))

    add("authors", around.names, lambda name: truth.authors_found([name.text]))
    if "subtitle" in truth.texts:
        add("subtitle", around.subtitles, lambda one: truth.agrees("subtitle", one.text))
    if "organisation" in truth.texts:
        add("organisation", around.bodies, lambda one: truth.agrees("organisation", one.text))
    if "year" in truth.texts:
        add("year", around.dates, lambda one: str(one.date.year) == truth.texts["year"])
    return Lesson(
        example, reading, {name: one for name, one in candidates.items() if len(one.right)}
    )


def _title_candidates(reading: Reading, truth: Truth) -> Candidates:
    titles, rows = reading.titles
    return Candidates(rows, np.array([truth.agrees("title", one.text) for one in titles], bool))


def as_if_scanned(front: Front) -> Front:
    """As OCR would give it: without fonts, and with each line as high as its letters reach."""

    def scanned(line: Line) -> Line:
        height = line.size * (0.95 if DESCENDER.search(line.text) else 0.72)
        top = (line.box.y0 + line.box.y1) / 2 - 0.45 * line.size
        return Line(line.text, line.page, line.box._replace(y0=top, y1=top + height), height)

    return Front([link(list(map(scanned, page))) for page in front.pages[:SCANNED_PAGES]])


def train(lessons: Sequence[Lesson], wording: Wording, seed: int = 0) -> RecordModel:
    def of(name: str) -> list[Candidates]:
        return [lesson.candidates[name] for lesson in lessons if name in lesson.candidates]

    if not any(one.right.any() for one in of("authors")):
        raise InputError("No title and author were found as given. Check them against the files.")
    weights = {
        name: _title_weights(of(name) or of("scanned_title")) for name in ("title", "scanned_title")
    }
    for name, signs in (
        ("subtitle", subtitles.SIGNS),
        ("organisation", organisations.SIGNS),
        ("year", years.SIGNS),
    ):
        weights[name] = fit_weights(of(name), np.array(list(signs.values())), PULL)
    return RecordModel(wording, weights, _forest(of("authors"), seed))


def _title_weights(documents: Sequence[Candidates]) -> np.ndarray:
    """Fitted to scaled measures, and given back for unscaled ones with an intercept."""
    rows, signs = np.concatenate([one.measures for one in documents]), title_measures.SIGNS
    is_sign = np.arange(rows.shape[1]) >= rows.shape[1] - len(signs)
    mean, scale = rows.mean(axis=0), np.where(is_sign, 1, np.maximum(rows.std(axis=0), 0.25))
    scaled = [
        Candidates(np.c_[(one.measures - mean) / scale, np.ones(len(one.right))], one.right)
        for one in documents
    ]
    prior = np.r_[np.zeros((~is_sign).sum()), list(signs.values()), 0]
    fitted = fit_weights(scaled, prior, np.r_[np.where(is_sign, TITLE_SIGN_PULL, TITLE_PULL), 0.1])
    weights = fitted[:-1] / scale
    return np.r_[weights, fitted[-1] - weights @ mean].astype(np.float32)


def _forest(documents: Sequence[Candidates], seed: int) -> Trees:
    forest = ExtraTreesClassifier(TREES, min_samples_leaf=2, max_features=0.3, random_state=seed)
    forest.fit(
        np.concatenate([one.measures for one in documents]),
        np.concatenate([one.right for one in documents]),
    )
    return Trees.from_forest(forest)
