"""One document's candidates for each learned field, measured once however many models ask."""

from collections.abc import Sequence
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from engine.records.authors import Name, name_candidates, name_measures
from engine.records.lines import Line
from engine.records.opening import Opening
from engine.records.organisations import Body, body_candidates, body_measures
from engine.records.subtitles import subtitle_candidates, subtitle_measures
from engine.records.title_measures import title_measures
from engine.records.titles import Title, title_candidates
from engine.records.years import Mention, mention_measures, mentions_in

Candidate = TypeVar("Candidate")
NO_ROWS = np.zeros((0, 0), np.float32)


class Measured(NamedTuple, Generic[Candidate]):
    candidates: list[Candidate]
    rows: np.ndarray


class Reading:
    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self._by_title: dict[Title | None, AroundTitle] = {}

    @cached_property
    def titles(self) -> Measured[Title]:
        found = title_candidates(self.opening)
        return Measured(found, title_measures(found, self.opening) if found else NO_ROWS)

    def around(self, title: Title | None) -> "AroundTitle":
        return self._by_title.setdefault(title, AroundTitle(self.opening, title))


class AroundTitle:
    """The other fields are sought by where they stand to the title."""

    def __init__(self, opening: Opening, title: Title | None) -> None:
        self.opening, self.title = opening, title
        self._lines: Sequence[Line] = title.lines if title else opening.front.lines[:1]

    @cached_property
    def subtitles(self) -> Measured[Title]:
        if not self.title:
            return Measured([], NO_ROWS)
        found = subtitle_candidates(self.title, self.opening)
        return Measured(found, subtitle_measures(found, self.title, self.opening))

    @cached_property
    def names(self) -> Measured[Name]:
        if not (self.title and (found := name_candidates(self.opening, self.title))):
            return Measured([], NO_ROWS)
        return Measured(found, name_measures(found, self.title, self.opening))

    @cached_property
    def bodies(self) -> Measured[Body]:
        found = body_candidates(self.opening.front, self._lines[0].page)
        return Measured(found, body_measures(found, self.opening.front, self._lines))

    @cached_property
    def dates(self) -> Measured[Mention]:
        found = mentions_in(self.opening.front, self._lines[0].page)
        return Measured(found, mention_measures(found, self.opening.front, self._lines))
