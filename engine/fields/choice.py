"""Chooses a model's patterns: the mined ones that selection keeps, and a team's own regexes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from engine.fields.fusion import fuse
from engine.patterns.elements import Element, Kind
from engine.patterns.features import Feature, at_offset, offsets, subject_at
from engine.patterns.growth import document_numbers
from engine.patterns.matches import NONE, Indexes, find, true_rows
from engine.patterns.mining import MinedPatterns
from engine.patterns.patterns import Pattern, in_words
from engine.patterns.selection import Correlations
from engine.patterns.settings import Selection, Settings
from engine.text.fragments import Fragment

# A feature can make thousands redundant. It names the most relevant of them.
REDUNDANT_SHOWN = 8


@dataclass(frozen=True)
class Lesson:
    """Fragments to learn from, with their labels as numbers."""

    fragments: Sequence[Fragment]
    labels: list[str]
    # NONE where a fragment has no label.
    targets: Indexes

    @classmethod
    def of(cls, fragments: Sequence[Fragment]) -> "Lesson":
        labels = sorted({one.label for one in fragments} - {""})
        numbers = {label: number for number, label in enumerate(labels)}
        return cls(fragments, labels, np.array([numbers.get(one.label, NONE) for one in fragments]))

    @property
    def labelled(self) -> Indexes:
        return np.flatnonzero(self.targets != NONE)


def mined_features(lesson: Lesson, mined: MinedPatterns, settings: Settings) -> list[Feature]:
    candidates = _Candidates(lesson, mined.distinct(), settings.neighbours)
    correlations = candidates.correlations
    plain = settings.selection == Selection.PLAIN
    columns = correlations.select_plain() if plain else correlations.select_per_label()
    features = candidates.features(correlations.top(columns, settings.top_n))
    return fuse(features, lesson.fragments) if settings.fusion and features else features


def own_features(lesson: Lesson, settings: Settings) -> list[Feature]:
    """Every one of a team's regexes, at every offset: they are not put to selection."""
    if not settings.own_regexes:
        return []
    patterns: list[Pattern] = [(Element(Kind.REGEX, one),) for one in settings.own_regexes]
    matched = find(patterns, [one.text for one in lesson.fragments])
    documents = document_numbers(lesson.fragments)
    support = [len(set(documents[true_rows(matched, one)])) for one in range(len(patterns))]
    own = MinedPatterns(patterns, np.array(support), matched)
    columns = np.arange(len(patterns) * len(offsets(settings.neighbours)))
    return _Candidates(lesson, own, settings.neighbours).features(columns)


class _Candidates:
    """Each pattern at each offset, as a column."""

    def __init__(self, lesson: Lesson, mined: MinedPatterns, neighbours: int) -> None:
        self._labels, self._mined, self._offsets = lesson.labels, mined, offsets(neighbours)
        matrix = sparse.hstack(
            [at_offset(mined.matched, lesson.fragments, one) for one in self._offsets], format="csc"
        )
        if len(lesson.labelled) < len(lesson.fragments):
            matrix = matrix[lesson.labelled]
        self.correlations = Correlations(matrix, lesson.targets[lesson.labelled])

    def features(self, columns: Indexes) -> list[Feature]:
        features = []
        verdicts = zip(columns.tolist(), *self.correlations.speaks_for(columns), strict=True)
        for column, label, relevance, favours in verdicts:
            block, pattern = divmod(column, len(self._mined.patterns))
            redundant = self.correlations.made_redundant(column, columns)[:REDUNDANT_SHOWN]
            features.append(
                Feature(
                    self._mined.patterns[pattern],
                    self._offsets[block],
                    int(self._mined.support[pattern]),
                    self._labels[label],
                    float(relevance),
                    bool(favours),
                    tuple(map(self._description, redundant)),
                )
            )
        return features

    def _description(self, column: int) -> str:
        block, pattern = divmod(column, len(self._mined.patterns))
        return f"{subject_at(self._offsets[block])} {in_words(self._mined.patterns[pattern])}"
