"""Scores the estimator on pages that it has not learned from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.audit.estimates import POOR, Estimate
from engine.audit.estimating.examples import Example
from engine.audit.estimating.judging import judge, reason_to_decline
from engine.audit.estimating.tallies import recall
from engine.audit.estimating.training import Course, View, train, views_of
from engine.audit.estimator import SPAN_PAGES
from engine.learning.folds import grouped_folds

HIGHEST_RATE = 0.5
CLEAN_LIMIT = 0.02
LEAST_VOLUME_PAGES = 5

# By a page's id.
Views = dict[str, View]
Estimates = dict[str, Estimate]


def settings_of(course: Course) -> dict[str, Views]:
    """The company in which a page may come."""
    return {
        "in its volume": {one.example.id: one.in_volume for one in course.lessons},
        "alone": {one.example.id: one.alone for one in course.lessons},
        "among strangers": _among_strangers(course),
    }


def _among_strangers(course: Course) -> Views:
    """No span has two pages of one book, so none has two readings of one page."""
    spans: list[dict[str, int]] = [{} for _ in range(2 * len(course.lessons) // SPAN_PAGES + 1)]
    for at in np.random.default_rng(0).permutation(len(course.lessons)):
        book = course.lessons[at].example.book
        if not (free := [span for span in spans if book not in span]):
            spans += (free := [{}])
        min(free, key=len)[book] = at
    views = {}
    for span in spans:
        lessons = [course.lessons[at] for at in span.values()]
        for lesson, view in zip(lessons, views_of([one.words for one in lessons]), strict=True):
            views[lesson.example.id] = view
            lesson.words.forget()
    return views


def book_folds(examples: Sequence[Example], seed: int) -> list[list[Example]]:
    folds = grouped_folds(
        [one.source for one in examples], [one.book for one in examples], seed=seed
    )
    return [[examples[at] for at in fold.test] for fold in folds]


def groups_of(examples: Iterable[Example], attribute: str) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[getattr(example, attribute)].append(example)
    return groups


def out_of_fold(
    course: Course, folds: Iterable[Sequence[Example]], settings: dict[str, Views], seed: int = 0
) -> dict[str, Estimates]:
    """In each setting. A page that would be declined has its figures, and the reason too."""
    lessons = {lesson.example.id: lesson for lesson in course.lessons}
    estimates: dict[str, Estimates] = {setting: {} for setting in settings}
    for fold in folds:
        held_out = {example.book for example in fold}
        model = train(course, [book for book in course.books if book not in held_out], seed)
        for example in fold:
            lesson, lines = lessons[example.id], example.layer.lines
            recalled = recall(model.words.tallies, lesson.words, lesson.keys)
            for setting, views in settings.items():
                page, rows = views[example.id]
                estimate = judge(model, page, lines, np.hstack([rows, recalled]))
                estimates[setting][example.id] = replace(
                    estimate, reason=reason_to_decline(model, page)
                )
    return estimates


def score_pages(examples: Sequence[Example], estimates: Estimates) -> dict[str, float]:
    from scipy.stats import spearmanr
    from sklearn.metrics import roc_auc_score

    found = [estimates[example.id] for example in examples]
    rates, lows, highs = np.array([(one.cer, one.low, one.high) for one in found]).T
    truths = np.array([example.cer for example in examples])
    is_clean = np.array([example.clean for example in examples])
    misses = 100 * (np.minimum(rates, HIGHEST_RATE) - np.minimum(truths, HIGHEST_RATE))
    volumes = defaultdict(list)
    for example, miss in zip(examples, misses, strict=True):
        if not example.clean:
            volumes[example.volume].append(miss)
    whole = [abs(np.mean(own)) for own in volumes.values() if len(own) >= LEAST_VOLUME_PAGES]
    return {
        "Spearman": spearmanr(rates, truths).statistic,
        "Error a page, points": np.abs(misses).mean(),
        "Error a volume, points": float(np.mean(whole)),
        "AUC for above 5%": roc_auc_score(truths > POOR, rates),
        "Clean pages above 2%, %": 100 * (rates[is_clean] > CLEAN_LIMIT).mean(),
        "Ranges that hold, %": 100 * ((lows <= truths) & (truths <= highs)).mean(),
        "Pages it would decline": sum(bool(one.reason) for one in found),
    }
