"""Scores the model's fields on groups that it never saw, and the rules for the other fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from rapidfuzz import fuzz

from engine.learning.folds import Fold, grouped_folds
from engine.records.calibration import Calibration
from engine.records.examples import EXACT, Example, LabelledPage
from engine.records.model import LEAST_SCORES, RecordModel
from engine.records.opening import is_same_text, letters_and_digits
from engine.records.sections import without_heading
from engine.records.suggest import find_details
from engine.records.suggestion import NEEDS_NO_REVIEW, SEPARATOR, Value
from engine.records.training import Lesson, train
from engine.records.wording import Wording

# The fragment sets' label for each field that they can measure.
THESIS_LABELS = {"institution": "university", "degree": "degree"}
HEADER_LABELS = {"keywords": "keyword", "abstract": "abstract"}
LEAST_RATIO = 90


@dataclass(frozen=True)
class Outcome:
    example: Example
    values: Mapping[str, Value]

    def text(self, name: str) -> str:
        return self.values[name].text if name in self.values else ""

    def is_right(self, name: str) -> bool:
        truth, text = self.example.truth, self.text(name)
        return bool(text) and (
            truth.has_title(text) if name == "title" else truth.agrees(name, text)
        )

    def can_judge(self, name: str) -> bool:
        """Some documents that print a date are labelled with no year, so those do not count."""
        texts = self.example.truth.texts
        return name in self.values and (bool(texts.get(name)) if name == "year" else name in texts)

    def is_sure(self, name: str) -> bool:
        return name in self.values and self.values[name].confidence >= NEEDS_NO_REVIEW

    def calibrated(self, curves: Mapping[str, Calibration]) -> "Outcome":
        values = {
            name: replace(value, confidence=curves[name].confidence(value.confidence))
            for name, value in self.values.items()
            if name in curves
        }
        return Outcome(self.example, values)

    @property
    def names(self) -> list[str]:
        return list(filter(None, self.text("authors").split(SEPARATOR)))


def outcomes_of(model: RecordModel, lessons: Iterable[Lesson]) -> list[Outcome]:
    """With raw scores."""
    return [
        Outcome(one.example, model.raw_answer(one.reading).values if one.reading else {})
        for one in lessons
    ]


def folds_of(examples: Sequence[Example], seed: int) -> list[Fold]:
    return grouped_folds(
        [one.source for one in examples], [one.group for one in examples], seed=seed
    )


def cross_validate(
    lessons: Sequence[Lesson], other_lessons: Sequence[Lesson], wording: Wording, seed: int
) -> list[Outcome]:
    """An outcome for each lesson, from a model that saw none from its group."""
    outcomes = []
    for fold in folds_of([lesson.example for lesson in lessons], seed):
        model = train([*(lessons[row] for row in fold.train), *other_lessons], wording, seed)
        outcomes += outcomes_of(model, (lessons[row] for row in fold.test))
    return outcomes


def without_language(
    lessons: Sequence[Lesson], other_lessons: Sequence[Lesson], wording: Wording, language: str
) -> list[Outcome]:
    """From a model that saw no group with a document in that language. Its phrases stay."""
    unseen = [lesson for lesson in lessons if lesson.example.language == language]
    groups = {lesson.example.group for lesson in unseen}
    seen = [lesson for lesson in lessons if lesson.example.group not in groups]
    return outcomes_of(train([*seen, *other_lessons], wording), unseen)


def calibrate(outcomes: Sequence[Outcome]) -> dict[str, Calibration]:
    """From held-out outcomes with raw scores."""
    curves = {}
    for name in LEAST_SCORES:
        judged = [one for one in outcomes if one.can_judge(name)]
        curves[name] = Calibration.fit(
            [one.values[name].confidence for one in judged],
            [one.is_right(name) for one in judged],
            [one.example.source for one in judged],
        )
    return curves


def calibrated_apart(runs: Sequence[Sequence[Outcome]]) -> list[list[Outcome]]:
    """Each run's outcomes, with the confidence that other groups' outcomes give them."""
    calibrated = []
    for seed, run in enumerate(runs):
        outcomes = []
        for fold in folds_of([one.example for one in run], seed):
            unseen = {run[row].example.group for row in fold.test}
            curves = calibrate(
                [one for other in runs for one in other if one.example.group not in unseen]
            )
            outcomes += [run[row].calibrated(curves) for row in fold.test]
        calibrated.append(outcomes)
    return calibrated


def score_values(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """An empty value is not right. Names are pooled over the documents."""
    if not outcomes:
        return {}
    found = sum(one.example.truth.authors_found(one.names) for one in outcomes)
    given = sum(len(one.names) for one in outcomes)
    wanted = sum(len(one.example.truth.authors) for one in outcomes)
    titles = [(one.example.truth, one.text("title")) for one in outcomes]
    scores = {
        "title right": fmean(one.is_right("title") for one in outcomes),
        "title exact": fmean(truth.has_title(text, EXACT) for truth, text in titles),
        "title right, without its subtitle": fmean(
            truth.agrees("title", text) for truth, text in titles
        ),
        "authors F1": 2 * found / max(1, given + wanted),
        "authors precision": found / max(1, given),
        "authors recall": found / max(1, wanted),
    }
    for name in ("year", "subtitle", "organisation"):
        labelled = [one for one in outcomes if one.example.truth.texts.get(name)]
        blank = [one for one in outcomes if one.example.truth.texts.get(name) == ""]
        if labelled:
            scores[f"{name} right"] = right = fmean(one.is_right(name) for one in labelled)
            scores[f"{name} wrong"] = fmean(name in one.values for one in labelled) - right
        if blank:
            scores[f"{name} given where none is labelled"] = fmean(
                name in one.values for one in blank
            )
    return scores


def score_confidence(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """For each field, the share of values that need no review, and of those that are right."""
    scores = {}
    for name in LEAST_SCORES:
        judged = [one for one in outcomes if one.can_judge(name)]
        if sure := [one for one in judged if one.is_sure(name)]:
            scores[f"{name} needs no review, and is right"] = fmean(
                one.is_right(name) for one in sure
            )
        if judged:
            scores[f"{name} needs no review"] = len(sure) / len(judged)
    return scores


def score_rules(
    pages: Sequence[LabelledPage], labels: Mapping[str, str], genre: str
) -> dict[str, float]:
    """Of the pages that have each field, the shares whose value is right, empty and sure."""
    details = [(page, find_details(page.front, None, genre)) for page in pages]
    scores = {}
    for field, label in labels.items():
        pairs = [
            (found.get(field), page.text(label)) for page, found in details if page.text(label)
        ]
        sure = [
            (value, text) for value, text in pairs if value and value.confidence >= NEEDS_NO_REVIEW
        ]
        if pairs:
            scores[f"{field} right"] = fmean(_agrees(field, *pair) for pair in pairs)
            scores[f"{field} empty"] = fmean(value is None for value, _ in pairs)
            scores[f"{field} needs no review"] = len(sure) / len(pairs)
        if sure:
            scores[f"{field} needs no review, and is right"] = fmean(
                _agrees(field, *one) for one in sure
            )
    return scores


def _agrees(field: str, value: Value | None, labelled: str) -> bool:
    if value is None:
        return False
    if field in HEADER_LABELS:
        return is_same_text(value.text, without_heading(labelled), LEAST_RATIO)
    # These labels cover whole lines, of which the value is a part.
    texts = map(letters_and_digits, (value.text, labelled))
    return fuzz.partial_ratio(*texts) >= LEAST_RATIO
