"""The model: mined wording, a forest for authors, and weights for the other learned fields."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np

from engine.learning.model_file import ModelFile
from engine.learning.trees import Trees
from engine.patterns.elements import Element, Kind
from engine.records.authors import likeliest_authors, signatory, surety, weighed
from engine.records.calibration import Calibration
from engine.records.choosing import chances
from engine.records.lines import value_at
from engine.records.opening import letters_and_digits
from engine.records.reading import AroundTitle, Candidate, Measured, Reading
from engine.records.suggestion import SEPARATOR, Value
from engine.records.titles import Title
from engine.records.wording import Wording
from engine.records.years import Mention, is_contested

ANALYSIS = "record"
METHOD = "title-page"
# Raise this whenever the same file would give other measures.
EXTRACTOR_VERSION = 3
# Models from this version on still read them.
OLDEST_EXTRACTOR = 1

# The fields that it learns, and the raw score below which each is left empty.
LEAST_SCORES = {"title": 0.1, "subtitle": 0.4, "authors": 0.42, "organisation": 0.3, "year": 0.45}
# What OCR reads has no fonts and only rough sizes, so its titles have weights of their own.
WEIGHED_FIELDS = ("title", "scanned_title", "subtitle", "organisation", "year")
# The raw score of a letter's signature, which no example has taught.
SIGNED = 0.5
# What is left of the score of a year that has a rival, since weights overstate a narrow lead.
CONTESTED = 0.75
# And of one that is a span or lacks its century, which is to await review.
UNCLEAR = 0.3


@dataclass(frozen=True)
class Answer:
    values: dict[str, Value]
    # The mention that gave the year.
    dated: Mention | None = None


@dataclass(frozen=True)
class RecordModel:
    wording: Wording
    # For each of WEIGHED_FIELDS. A title's last is its intercept.
    weights: Mapping[str, np.ndarray]
    authors: Trees
    # By field. Without one, a field's values all await review.
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    # What chose the title in models of release 0.1.0.
    title_forest: Trees | None = None

    def answer(self, reading: Reading) -> Answer:
        raw = self.raw_answer(reading)
        values = {name: self.calibrated(name, value) for name, value in raw.values.items()}
        return Answer(values, raw.dated)

    def calibrated(self, name: str, value: Value) -> Value:
        # No set labels dates, whose scores are those of years less their rivals in that year.
        curve = self.calibrations.get("year" if name == "date" else name, Calibration())
        confidence = curve.confidence(value.confidence)
        return replace(value, confidence=round(confidence, 3))

    def raw_answer(self, reading: Reading) -> Answer:
        """Each confidence is a raw score."""
        title, score = self._title(reading.titles)
        around = reading.around(title)
        values = {}
        if title:
            values["title"] = value_at(title.text, score, title.lines)
        subtitle, share = self._best("subtitle", around.subtitles, _letters)
        if subtitle:
            values["subtitle"] = value_at(subtitle.text, share * score, subtitle.lines)
        if authors := self._authors(around):
            values["authors"] = authors
        body, share = self._best("organisation", around.bodies, _letters)
        if body:
            values["organisation"] = value_at(body.text, share, body.lines)
        dated, share = self._best("year", around.dates, lambda mention: mention.date.year)
        if dated:
            trust = CONTESTED if is_contested(dated, *around.dates) else 1
            trust *= UNCLEAR if dated.is_unclear else 1
            values["year"] = value_at(str(dated.date.year), share * trust, [dated.line])
            if dated.date.month and dated.may_date_it:
                values["date"] = self._date(dated, around.dates, trust)
        return Answer(values, dated)

    def _date(self, dated: Mention, mentions: Measured[Mention], trust: float) -> Value:
        iso, shares = dated.date.iso, chances(mentions.rows, self.weights["year"])
        agree = [iso.startswith(mention.date.iso) for mention in mentions.candidates]
        return value_at(iso, shares[agree].sum() * trust, [dated.line])

    def _title(self, titles: Measured[Title]) -> tuple[Title | None, float]:
        if not titles.candidates:
            return None, 0
        if self.title_forest:
            votes = self.title_forest.predict(titles.rows)
            is_enough = votes.max() >= 2 * LEAST_SCORES["title"]
            return titles.candidates[votes.argmax()] if is_enough else None, votes.max()
        rows = np.c_[titles.rows, np.ones(len(titles.rows))]
        weights = "title" if titles.candidates[0].lines[0].font else "scanned_title"
        return self._best("title", Measured(titles.candidates, rows), _letters, weights)

    def _best(
        self,
        name: str,
        measured: Measured[Candidate],
        key: Callable[[Candidate], Hashable],
        weights: str = "",
    ) -> tuple[Candidate | None, float]:
        """Candidates that say the same pool their chances."""
        if not measured.candidates:
            return None, 0
        shares = chances(measured.rows, self.weights[weights or name])
        pools = defaultdict(list)
        for row, candidate in enumerate(measured.candidates):
            pools[key(candidate)].append(row)
        rows = max(pools.values(), key=lambda rows: shares[rows].sum())
        best, score = rows[shares[rows].argmax()], float(shares[rows].sum())
        return measured.candidates[best] if score >= LEAST_SCORES[name] else None, score

    def _authors(self, around: AroundTitle) -> Value | None:
        (names, rows), opening = around.names, around.opening
        title, votes = around.title, np.zeros(0)
        if title and names:
            votes = weighed(names, self.authors.predict(rows), title, opening)
        if not title or votes.max(initial=0) < LEAST_SCORES["authors"]:
            signed = signatory(opening)
            return value_at(signed.text, SIGNED, [signed.line]) if signed else None
        authors = likeliest_authors(names, votes, title)
        taken = set(map(_letters, authors))
        others = (
            vote for name, vote in zip(names, votes, strict=True) if _letters(name) not in taken
        )
        score = surety(authors, max(others, default=0), title, opening)
        text = SEPARATOR.join(name.text for name in authors)
        return value_at(text, score, [name.line for name in authors])

    def to_file(self, training: dict[str, Any], scores: dict[str, Any]) -> ModelFile:
        wording = self.wording
        arrays = {"weights": wording.weights, "intercepts": wording.intercepts}
        arrays |= {f"{name}_weights": weights for name, weights in self.weights.items()}
        arrays |= self.authors.to_arrays("authors_")
        parameters = {
            "patterns": wording.patterns,
            "common_words": sorted(wording.common_words),
            "calibrations": {name: asdict(curve) for name, curve in self.calibrations.items()},
        }
        return ModelFile(ANALYSIS, METHOD, EXTRACTOR_VERSION, arrays, parameters, training, scores)

    @classmethod
    def from_file(cls, file: ModelFile, shipped: Callable[[], "RecordModel"] | None = None) -> Self:
        """A model of 0.1.0 knows only titles and authors. It takes the rest from the `shipped`."""
        file.require_extractor(EXTRACTOR_VERSION, OLDEST_EXTRACTOR if shipped else None)
        arrays, parameters = file.arrays, file.parameters
        patterns = [
            tuple(Element(Kind(kind), value) for kind, value in pattern)
            for pattern in parameters["patterns"]
        ]
        words = frozenset(parameters["common_words"])
        wording = Wording(patterns, arrays["weights"], arrays["intercepts"], words)
        authors = Trees.from_arrays(arrays, "authors_")
        if shipped and "titles_roots" in arrays:
            # Its own fields stay uncalibrated, since it now chooses among other candidates.
            borrowed = {name: shipped().calibrations[name] for name in ("organisation", "year")}
            titles = Trees.from_arrays(arrays, "titles_")
            return cls(wording, shipped().weights, authors, borrowed, titles)
        weights = {name: arrays[f"{name}_weights"] for name in WEIGHED_FIELDS}
        curves = {name: Calibration(**one) for name, one in parameters["calibrations"].items()}
        return cls(wording, weights, authors, curves)


def _letters(candidate: Any) -> str:
    return letters_and_digits(candidate.text)
