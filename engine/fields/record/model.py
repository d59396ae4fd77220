"""The model: mined wording, and a forest each for titles and authors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from engine.fields.elements import Element, Kind
from engine.fields.record.authors import Name, name_candidates, name_measures
from engine.fields.record.front import Front
from engine.fields.record.lines import value_at
from engine.fields.record.opening import Opening, is_same_text
from engine.fields.record.suggestion import SEPARATOR, Value
from engine.fields.record.titles import Title, title_candidates, title_measures
from engine.fields.record.wording import Wording
from engine.learning.model_file import ModelFile
from engine.learning.trees import Trees

ANALYSIS = "record"
METHOD = "title-page"
# Raise this whenever the same file would give other measures.
EXTRACTOR_VERSION = 1

# The share of a forest's votes below which a value is left empty.
MIN_TITLE_VOTES = 0.15
MIN_AUTHOR_VOTES = 0.35
SAME_NAME_RATIO = 85


@dataclass(frozen=True)
class RecordModel:
    wording: Wording
    titles: Trees
    authors: Trees

    def title_and_authors(self, front: Front, genre: str | None) -> dict[str, Value]:
        if not front.pages:
            return {}
        opening = Opening(front, self.wording, genre)
        titles = title_candidates(opening)
        if not titles:
            return {}
        votes = self.titles.predict(title_measures(titles, opening))
        title = titles[votes.argmax()].with_subtitle()
        values = {}
        if votes.max() >= MIN_TITLE_VOTES:
            values["title"] = value_at(title.text, votes.max(), title.lines)
        if authors := self._authors(title, opening):
            text = SEPARATOR.join(name.text for name in authors)
            lines = [name.line for name in authors]
            values["authors"] = value_at(text, np.mean(list(authors.values())), lines)
        return values

    def _authors(self, title: Title, opening: Opening) -> dict[Name, float]:
        """The authors on the page of the surest one, in their printed order."""
        names = name_candidates(opening)
        if not names:
            return {}
        votes = self.authors.predict(name_measures(names, title, opening))
        surest = names[votes.argmax()]
        authors: dict[Name, float] = {}
        for name, share in zip(names, votes, strict=True):
            # Names that share a line with a sure author need less of their own.
            needed = MIN_AUTHOR_VOTES * (0.7 if name.line is surest.line else 1)
            if (
                votes.max() >= MIN_AUTHOR_VOTES
                and share >= max(needed, votes.max() / 2)
                and name.line.page == surest.line.page
                and not any(is_same_text(name.text, one.text, SAME_NAME_RATIO) for one in authors)
            ):
                authors[name] = share
        return authors

    def to_file(self, training: dict[str, Any], scores: dict[str, Any]) -> ModelFile:
        wording = self.wording
        arrays = {"weights": wording.weights, "intercepts": wording.intercepts}
        arrays |= self.titles.to_arrays("titles_") | self.authors.to_arrays("authors_")
        parameters = {"patterns": wording.patterns, "common_words": sorted(wording.common_words)}
        return ModelFile(ANALYSIS, METHOD, EXTRACTOR_VERSION, arrays, parameters, training, scores)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        file.require_extractor(EXTRACTOR_VERSION)
        arrays, parameters = file.arrays, file.parameters
        patterns = [
            tuple(Element(Kind(kind), value) for kind, value in pattern)
            for pattern in parameters["patterns"]
        ]
        words = frozenset(parameters["common_words"])
        return cls(
            Wording(patterns, arrays["weights"], arrays["intercepts"], words),
            Trees.from_arrays(arrays, "titles_"),
            Trees.from_arrays(arrays, "authors_"),
        )
