"""Learns the wording of lines from labelled fragments, then title pages from whole documents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression

from engine.errors import InputError
from engine.learning.trees import Trees
from engine.patterns.elements import Kind
from engine.patterns.mining import mine
from engine.patterns.patterns import Pattern
from engine.patterns.selection import Correlations
from engine.patterns.settings import Settings
from engine.records.authors import name_candidates, name_measures
from engine.records.examples import Example
from engine.records.front import WORD, small_words
from engine.records.model import RecordModel
from engine.records.opening import Opening
from engine.records.titles import title_candidates, title_measures, with_subtitle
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
# With 120, chance in the votes cost about a point of titles and of authors.
TREES = 300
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
class Candidates:
    """One document's candidates for one field: their measures, and which are right."""

    measures: np.ndarray
    right: list[bool]


@dataclass(frozen=True)
class Lesson:
    titles: Candidates
    authors: Candidates | None


def lesson_from(example: Example, wording: Wording) -> Lesson | None:
    """None for a document whose title is not among its candidates."""
    if not example.front.pages:
        return None
    opening, truth = Opening(example.front, wording, example.genre), example.truth
    titles = title_candidates(opening)
    right = [truth.has_title(title.text) for title in titles]
    if not any(right):
        return None
    found = (title for title, is_right in zip(titles, right, strict=True) if is_right)
    title = max(found, key=lambda one: (one.lines[0].size, len(one.lines)))
    authors = None
    if names := name_candidates(opening, title):
        authors = Candidates(
            name_measures(names, with_subtitle(title, opening), opening),
            [bool(truth.authors_found([name.text])) for name in names],
        )
    return Lesson(Candidates(title_measures(titles, opening), right), authors)


def lessons_from(examples: Iterable[Example], wording: Wording) -> list[Lesson]:
    return [lesson for example in examples if (lesson := lesson_from(example, wording))]


def train(lessons: Sequence[Lesson], wording: Wording, seed: int = 0) -> RecordModel:
    titles = [lesson.titles for lesson in lessons]
    authors = [lesson.authors for lesson in lessons if lesson.authors]
    if not authors:
        raise InputError("No title and author were found as given. Check them against the files.")
    return RecordModel(wording, _forest(titles, seed), _forest(authors, seed))


def _forest(documents: Sequence[Candidates], seed: int) -> Trees:
    forest = ExtraTreesClassifier(TREES, min_samples_leaf=2, max_features=0.3, random_state=seed)
    forest.fit(
        np.concatenate([one.measures for one in documents]),
        np.concatenate([one.right for one in documents]),
    )
    return Trees.from_forest(forest)
