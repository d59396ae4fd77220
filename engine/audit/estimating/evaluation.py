"""Scores the estimator on pages that it has not learned from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from engine.audit.estimates import POOR, SPAN_PAGES, Estimate
from engine.audit.estimating.examples import Example, groups_of
from engine.audit.estimating.judging import judge, reason_to_decline
from engine.audit.estimating.tallies import recall
from engine.audit.estimating.training import Course, Lesson, View, train, views_of
from engine.learning.folds import grouped_folds

HIGHEST_RATE = 0.5
CLEAN_LIMIT = 0.02
LEAST_VOLUME_PAGES = 5

# By a page's id.
Views = dict[str, View]
Estimates = dict[str, Estimate]


def settings_of(course: Course) -> dict[str, Views]:
    """The company in which a page may come."""
    volumes = defaultdict(list)
    for lesson in course.lessons:
        volumes[lesson.example.volume].append(lesson)
    return {
        "in its volume": _views(volumes.values()),
        "alone": {one.example.id: one.alone for one in course.lessons},
        "among strangers": _views(_strangers(course.lessons)),
    }


def _strangers(lessons: Sequence[Lesson]) -> list[list[Lesson]]:
    """No span has two pages of one book, so none has two readings of one page."""
    spans: list[dict[str, Lesson]] = [{} for _ in range(2 * len(lessons) // SPAN_PAGES + 1)]
    for at in np.random.default_rng(0).permutation(len(lessons)):
        book = lessons[at].example.book
        if not (free := [span for span in spans if book not in span]):
            spans += (free := [{}])
        min(free, key=len)[book] = lessons[at]
    return [list(span.values()) for span in spans]


def _views(spans: Iterable[Sequence[Lesson]]) -> Views:
    """As the estimator has them, which is not told whether pages belong together."""
    views = {}
    for span in spans:
        for lesson, view in zip(span, views_of([one.words for one in span]), strict=True):
            views[lesson.example.id] = view
            lesson.words.forget()
    return views


def book_folds(examples: Sequence[Example], seed: int) -> list[list[Example]]:
    folds = grouped_folds(
        [one.source for one in examples], [one.book for one in examples], seed=seed
    )
    return [[examples[at] for at in fold.test] for fold in folds]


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
                estimates[setting][example.id] = replace(estimate, reason=reason_to_decline(page))
    return estimates


def score(course: Course, estimates: Estimates) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    examples = [lesson.example for lesson in course.lessons]
    read = [example for example in examples if not example.clean]
    found = [estimates[example.id] for example in examples]
    rates, lows, highs = np.array([(one.cer, one.low, one.high) for one in found]).T
    truths = np.array([example.cer for example in examples])
    is_clean = np.array([example.clean for example in examples])
    volumes = [
        pages for pages in groups_of(read, "volume").values() if len(pages) >= LEAST_VOLUME_PAGES
    ]
    holds = (lows <= truths) & (truths <= highs)
    return {
        "Spearman": spearman(examples, estimates),
        "Spearman, OCRed pages only": spearman(read, estimates),
        "Error a page, points": np.abs(misses(examples, estimates)).mean(),
        "Error a page, OCRed pages only": np.abs(misses(read, estimates)).mean(),
        "Error a volume, points": np.abs(
            [misses(pages, estimates).mean() for pages in volumes]
        ).mean(),
        "AUC for above 5%": roc_auc_score(truths > POOR, rates),
        "Clean pages above 2%, %": 100 * (rates[is_clean] > CLEAN_LIMIT).mean(),
        "Ranges that hold, %": 100 * holds.mean(),
        "Ranges that hold, OCRed pages only": 100 * holds[~is_clean].mean(),
        "Median width of a range, points": 100 * float(np.median(highs - lows)),
        "Pages that would be declined": sum(bool(one.reason) for one in found),
    } | _score_lines(course.lessons, found)


def spearman(examples: Sequence[Example], estimates: Estimates) -> float:
    from scipy.stats import spearmanr

    return spearmanr([(estimates[one.id].cer, one.cer) for one in examples]).statistic


def misses(examples: Sequence[Example], estimates: Estimates) -> np.ndarray:
    """In points. An estimate that is too low has a negative one."""
    pairs = np.array([(estimates[one.id].cer, one.cer) for one in examples])
    rates, truths = np.minimum(pairs, HIGHEST_RATE).T
    return 100 * (rates - truths)


def _score_lines(lessons: Sequence[Lesson], estimates: Sequence[Estimate]) -> dict[str, float]:
    from scipy.stats import spearmanr

    doubted, wrong, expected, errors = [], [], [], []
    for lesson, estimate in zip(lessons, estimates, strict=True):
        words, lines = lesson.words, lesson.example.layer.lines
        is_doubted = np.zeros(words.chunk_counts.sum(), bool)
        firsts = words.chunk_counts.cumsum() - words.chunk_counts
        for first, line, found in zip(firsts, lines, estimate.lines, strict=True):
            for doubt in found.doubts:
                is_doubted[first + len(line.text[: doubt.end].split()) - 1] = True
        doubted.append(is_doubted)
        wrong.append(np.bincount(words.chunks, lesson.errors, len(is_doubted)) > 0)
        if len(lines) > 1:
            expected += [line.errors for line in estimate.lines]
            errors += np.bincount(words.lines, lesson.errors, len(lines)).tolist()
    is_doubted, is_wrong = np.concatenate(doubted), np.concatenate(wrong)
    return {
        "Doubted words that are wrong, %": 100 * is_wrong[is_doubted].mean(),
        "Wrong words that are doubted, %": 100 * is_doubted[is_wrong].mean(),
        "Spearman of lines' errors": spearmanr(expected, errors).statistic,
    }
