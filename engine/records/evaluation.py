"""Scores the model's titles and authors, and the rules for the other fields."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from rapidfuzz import fuzz
from sklearn.linear_model import LogisticRegression

from engine.learning.folds import grouped_folds
from engine.records.calibration import MEASURED_GENRES, Calibration
from engine.records.examples import EXACT, Example, LabelledPage
from engine.records.imprint import YEAR
from engine.records.model import RecordModel
from engine.records.opening import is_same_text, letters_and_digits
from engine.records.sections import ABSTRACT, KEYWORDS
from engine.records.suggest import find_details
from engine.records.suggestion import SEPARATOR, Value
from engine.records.training import Lesson, train
from engine.records.wording import Wording

# The fragment sets' label for each field that they can measure.
THESIS_LABELS = {"year": "year", "institution": "university", "degree": "degree"}
HEADER_LABELS = {"keywords": "keyword", "abstract": "abstract"}
LEAST_RATIO = 90
CONFIDENCE_BARS = (0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Answer:
    example: Example
    values: Mapping[str, Value]

    @property
    def has_right_title(self) -> bool:
        return "title" in self.values and self.example.truth.has_title(self.values["title"].text)

    @property
    def has_exact_title(self) -> bool:
        title = self.values.get("title")
        return title is not None and self.example.truth.has_title(title.text, EXACT)

    @property
    def names(self) -> list[str]:
        return self.values["authors"].text.split(SEPARATOR) if "authors" in self.values else []


def answers_of(model: RecordModel, examples: Iterable[Example]) -> list[Answer]:
    return [Answer(one, model.title_and_authors(one.front, one.genre)) for one in examples]


def cross_validate(
    examples: Sequence[Example],
    lessons: Sequence[Lesson | None],
    other_lessons: Sequence[Lesson],
    wording: Wording,
    seed: int,
) -> list[Answer]:
    """An answer for each example, from forests that saw no lesson from its group."""
    answers = []
    genres, groups = [one.genre for one in examples], [one.group for one in examples]
    for fold in grouped_folds(genres, groups, seed=seed):
        seen = [lesson for row in fold.train if (lesson := lessons[row])]
        model = train([*seen, *other_lessons], wording, seed)
        answers += answers_of(model, (examples[row] for row in fold.test))
    return answers


def score_answers(answers: Sequence[Answer]) -> dict[str, float]:
    """An empty title counts as wrong. Names are pooled over the documents."""
    found = sum(one.example.truth.authors_found(one.names) for one in answers)
    exact = sum(one.example.truth.authors_found(one.names, EXACT) for one in answers)
    given = sum(len(one.names) for one in answers)
    wanted = sum(len(one.example.truth.authors) for one in answers)
    return {
        "titles right": fmean(one.has_right_title for one in answers),
        "titles exact": fmean(one.has_exact_title for one in answers),
        "titles empty": fmean("title" not in one.values for one in answers),
        "authors F1": 2 * found / max(1, given + wanted),
        "authors F1, exact": 2 * exact / max(1, given + wanted),
        "authors precision": found / max(1, given),
        "authors recall": found / max(1, wanted),
    }


def calibrate(answers: Sequence[Answer]) -> Calibration | None:
    """Platt's scaling, from the held-out answers of a model that has no calibration."""
    given = [
        one for one in answers if "title" in one.values and one.example.genre in MEASURED_GENRES
    ]
    if not given:
        return None
    shares = [[one.values["title"].confidence] for one in given]
    right = np.array([one.has_right_title for one in given])
    # Targets short of 1 and 0, so that a few answers cannot teach certainty.
    targets = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((~right).sum() + 2))
    curve = LogisticRegression(C=1000).fit(
        shares * 2, np.repeat([True, False], len(given)), np.r_[targets, 1 - targets]
    )
    return Calibration(curve.coef_.item(), curve.intercept_.item())


def score_confidence(answers: Sequence[Answer], seed: int) -> dict[str, float]:
    """How many titles reach each bar, and are right, when other groups calibrate them."""
    judged = []
    groups = [one.example.group for one in answers]
    for fold in grouped_folds([one.example.genre for one in answers], groups, seed=seed):
        calibration = calibrate([answers[row] for row in fold.train])
        for one in (answers[row] for row in fold.test):
            if calibration and (title := one.values.get("title")):
                confidence = calibration.confidence(title.confidence, one.example.genre)
                judged.append((confidence, one))
    scores = {}
    for bar in CONFIDENCE_BARS:
        sure = [one for confidence, one in judged if confidence >= bar]
        count = max(1, len(sure))
        scores[f"titles at {bar}"] = len(sure) / len(answers)
        scores[f"titles at {bar}, right"] = sum(one.has_right_title for one in sure) / count
        scores[f"titles at {bar}, exact"] = sum(one.has_exact_title for one in sure) / count
    return scores


def score_rules(
    pages: Sequence[LabelledPage], labels: Mapping[str, str], genre: str
) -> dict[str, float]:
    """Of the pages that have each field, the shares whose value is near, exact and empty."""
    details = [(page, find_details(page.front, None, genre)) for page in pages]
    scores = {}
    for field, label in labels.items():
        pairs = [
            (found.get(field), page.text(label)) for page, found in details if page.text(label)
        ]
        if pairs:
            scores[f"{field} right"] = fmean(_agrees(field, *pair) for pair in pairs)
            scores[f"{field} exact"] = fmean(_is_exact(field, *pair) for pair in pairs)
            scores[f"{field} empty"] = fmean(value is None for value, _ in pairs)
    return scores


def _agrees(field: str, value: Value | None, labelled: str) -> bool:
    if value is None:
        return False
    if field in HEADER_LABELS:
        return is_same_text(value.text, _without_heading(labelled), LEAST_RATIO)
    # These labels cover whole lines, of which the value is a part.
    texts = map(letters_and_digits, (value.text, labelled))
    return fuzz.partial_ratio(*texts) >= LEAST_RATIO


def _is_exact(field: str, value: Value | None, labelled: str) -> bool:
    """But for a year it must be all of its labelled lines, so a right value can fail."""
    if value is None:
        return False
    if field == "year":
        return value.text in YEAR.findall(labelled)
    return is_same_text(value.text, _without_heading(labelled), EXACT)


def _without_heading(labelled: str) -> str:
    return KEYWORDS.sub("", ABSTRACT.sub("", labelled))
