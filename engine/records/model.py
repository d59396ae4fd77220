"""The model: mined wording, and a forest each for titles and authors."""

import math
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Self

from engine.learning.model_file import ModelFile
from engine.learning.trees import Trees
from engine.patterns.elements import Element, Kind
from engine.records.authors import Name, name_candidates, name_measures
from engine.records.calibration import Calibration
from engine.records.front import Front
from engine.records.lines import value_at
from engine.records.opening import GENRE_FORMS, Opening, is_same_text
from engine.records.suggestion import SEPARATOR, Value
from engine.records.titles import Title, title_candidates, title_measures, with_subtitle
from engine.records.wording import Wording

ANALYSIS = "record"
METHOD = "title-page"
# Raise this whenever the same file would give other measures.
EXTRACTOR_VERSION = 2
# Models from this version on still read them.
OLDEST_EXTRACTOR = 1

SAME_NAME_RATIO = 85


@dataclass(frozen=True)
class Caution:
    """The shares of a forest's votes below which a title, or the surest author, is left empty."""

    title: float
    author: float
    # Whether the title must be on the first page with text, and the authors beside it.
    first_page_only: bool


# The forests learned from books, articles, theses and reports. Other genres have no title page to
# look for, and the names on them are as often those of a chairman, a street or a dish.
WITH_TITLE_PAGE = Caution(title=0.25, author=0.35, first_page_only=False)
OFTEN_SIGNED = Caution(title=0.35, author=0.7, first_page_only=True)
SELDOM_SIGNED = Caution(title=0.35, author=0.95, first_page_only=True)
# Minutes name those present just where a paper names its authors, however sure the forest is.
NEVER_SIGNED = Caution(title=0.35, author=math.inf, first_page_only=True)
CAUTION_BY_GENRE: dict[str | None, Caution] = {
    None: WITH_TITLE_PAGE,
    **{genre: WITH_TITLE_PAGE for form in GENRE_FORMS for genre in form},
    **dict.fromkeys(("slides", "fact-sheet", "guideline", "business-report"), OFTEN_SIGNED),
    "job-course-project-description": OFTEN_SIGNED,
    "minutes": NEVER_SIGNED,
}


@dataclass(frozen=True)
class RecordModel:
    wording: Wording
    titles: Trees
    authors: Trees
    # Without one, a title's confidence is its share of the votes.
    calibration: Calibration | None = None

    def title_and_authors(self, front: Front, genre: str | None) -> dict[str, Value]:
        if not front.pages:
            return {}
        caution = CAUTION_BY_GENRE.get(genre, SELDOM_SIGNED)
        opening = Opening(front, self.wording, genre)
        if caution.first_page_only:
            opening.lines = [line for line in opening.lines if line.page == front.lines[0].page]
        titles = title_candidates(opening)
        if not titles:
            return {}
        votes = self.titles.predict(title_measures(titles, opening))
        title = with_subtitle(titles[votes.argmax()], opening)
        values = {}
        if (share := votes.max()) >= caution.title:
            confidence = self.calibration.confidence(share, genre) if self.calibration else share
            values["title"] = value_at(title.text, confidence, title.lines)
        authors = self._likeliest_authors(title, opening)
        if max(authors.values(), default=0) >= caution.author:
            text = SEPARATOR.join(name.text for name in authors)
            lines = [name.line for name in authors]
            values["authors"] = value_at(text, fmean(authors.values()), lines)
        return values

    def _likeliest_authors(self, title: Title, opening: Opening) -> dict[Name, float]:
        """The surest name and its fellows on that page, in their printed order."""
        names = name_candidates(opening, title)
        if not names:
            return {}
        votes = self.authors.predict(name_measures(names, title, opening))
        surest = names[votes.argmax()].line
        authors: dict[Name, float] = {}
        for name, share in zip(names, votes, strict=True):
            # Co-authors are set in one type, so a name in the surest one's needs fewer votes.
            alike = name.line.has_type_of(surest) and name.line.font == surest.font
            if (
                share >= votes.max() * (0.45 if alike else 0.8)
                and name.line.page == surest.page
                and not any(is_same_text(name.text, one.text, SAME_NAME_RATIO) for one in authors)
            ):
                authors[name] = share
        return authors

    def to_file(self, training: dict[str, Any], scores: dict[str, Any]) -> ModelFile:
        wording = self.wording
        arrays = {"weights": wording.weights, "intercepts": wording.intercepts}
        arrays |= self.titles.to_arrays("titles_") | self.authors.to_arrays("authors_")
        parameters = {
            "patterns": wording.patterns,
            "common_words": sorted(wording.common_words),
            "calibration": asdict(self.calibration) if self.calibration else None,
        }
        return ModelFile(ANALYSIS, METHOD, EXTRACTOR_VERSION, arrays, parameters, training, scores)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        file.require_extractor(EXTRACTOR_VERSION, OLDEST_EXTRACTOR)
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
            Calibration(**curve) if (curve := parameters.get("calibration")) else None,
        )
