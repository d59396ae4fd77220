"""Learns the model from pages with known errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.audit.estimating import model, tallies
from engine.audit.estimating.evidence import (
    CONFIDENCE_COLUMNS,
    LEXICAL_COLUMNS,
    measure,
    vocabularies,
)
from engine.audit.estimating.examples import Example, errors_by_character, groups_of, mended
from engine.audit.estimating.model import Model, PageModel, WordModel
from engine.audit.estimating.network import Network
from engine.audit.estimating.pages import Page, read_pages
from engine.audit.estimating.words import Words
from engine.learning.trees import Trees

STEPS = 1500
# The tallies are of books that a user's page is not from. So each training page is shown
# without those of its book, and now and then of its whole source or language.
WITHHELD = {"book": 0.6, "source": 0.28, "language": 0.12}
WITHOUT_CONFIDENCES = 0.25
WITHOUT_LEXICON = {"book": 0.03, "source": 0.03, "language": 0.3}
# Truths and partly mended pages are shown too, lest old spelling be taken for poor OCR.
MADE_SHARE, MADE_CHARACTERS = 0.35, 3500
LEAST_MENDED_RATE, MENDED_SHARES = 0.03, (0.4, 0.85)
# Of a language with few pages, a greater share of them is shown.
FEW_PAGES = 100
# With fewer, a language that has no lexicon is not judged.
MOST_WORD_ERRORS = 15
# Longer pages count no more than one of so many tokens.
FULL_PAGE_TOKENS = 150
# The page model gets only this much of its way. With few sources it is too sure of itself.
TRUST = 0.65
RANGE = (0.05, 0.95)


class View(NamedTuple):
    page: Page
    rows: np.ndarray


@dataclass(frozen=True)
class Lesson:
    """What can be measured of an example before anything is learned."""

    example: Example
    is_made: bool
    keys: tallies.Keys
    errors: np.ndarray
    alone: View
    in_volume: View

    @property
    def words(self) -> Words:
        return self.alone.page.words

    @cached_property
    def targets(self) -> np.ndarray:
        """For each token, its errors and whether it has any."""
        errors = self.words.total(self.errors)
        known = self.example.cer * self.words.is_counted.sum()
        share = min(1, (known + 1) / (errors.sum() + 1))
        return np.c_[np.minimum(share * errors, MOST_WORD_ERRORS), errors > 0].astype(np.float32)


def views_of(span: Sequence[Words], *, are_one_volume: bool = False) -> list[View]:
    pages = read_pages(span)
    known = vocabularies(pages, are_one_volume=are_one_volume)
    return [
        View(page, measure(page, vocabulary).astype(np.float16))
        for page, vocabulary in zip(pages, known, strict=True)
    ]


def _lessons(examples: Sequence[Example], *, is_made: bool) -> Iterator[Lesson]:
    for volume in groups_of(examples, "volume").values():
        span = [Words(example.layer.lines) for example in volume]
        views = views_of(span, are_one_volume=True)
        for example, words, view in zip(volume, span, views, strict=True):
            errors = errors_by_character(words, example)
            (alone,) = views_of([words])
            yield Lesson(example, is_made, tallies.keys_of(words), errors, alone, view)
            words.forget()


class Course:
    """All the lessons, measured once for any number of folds."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.lessons = list(_lessons(examples, is_made=False))
        learned = [example for example in examples if example.may_be_learned]
        self.books: dict[str, list[Lesson]] = defaultdict(list)
        for lesson in (*self.lessons, *_lessons(_truths(learned), is_made=True)):
            if lesson.example.may_be_learned:
                self.books[lesson.example.book].append(lesson)
        self.tallies = {
            book: tallies.tally_book([(one.words, one.keys, one.errors) for one in lessons])
            for book, lessons in self.books.items()
        }
        for lesson in _lessons(_mended(learned), is_made=True):
            self.books[lesson.example.book].append(lesson)


def _truths(examples: Sequence[Example]) -> list[Example]:
    shown = {example.truth for example in examples if example.clean}
    return [
        replace(example, clean=True, output=truth[:MADE_CHARACTERS], confidences=None, cer=0)
        for truth, example in {example.truth: example for example in examples}.items()
        if truth not in shown
    ]


def _mended(examples: Sequence[Example]) -> list[Example]:
    random, made = np.random.default_rng(0), []
    for volume in groups_of(examples, "volume").values():
        share = random.uniform(*MENDED_SHARES)
        for example in volume:
            if example.cer > LEAST_MENDED_RATE and len(example.output) < MADE_CHARACTERS:
                better = mended(example, share, random)
                # Lines in another order would count as errors.
                made += [better] * (better.cer < example.cer * (1.15 - share))
    return made


class Shown(NamedTuple):
    lesson: Lesson
    rows: np.ndarray


def train(course: Course, books: Sequence[str], seed: int = 0, steps: int = STEPS) -> Model:
    random = np.random.default_rng(seed)
    counts = np.zeros((2**tallies.BITS, 2), np.float32)
    for book in books:
        counts[course.tallies[book].slots] += course.tallies[book].counts
    table = tallies.stored(counts)
    shown = list(_show(course, books, counts, table, random))
    part_of = dict(
        zip(random.permutation(books), np.arange(len(books)) % model.NETWORKS, strict=True)
    )
    parts = np.array([part_of[one.lesson.example.book] for one in shown])
    words, answers = _fit_words(table, shown, parts, seed, steps)
    summaries = np.array(
        [
            model.summary(lesson.words, rows, own)
            for (lesson, rows), own in zip(shown, answers, strict=True)
        ]
    )
    pages = _fit_pages(summaries, [one.lesson for one in shown], parts)
    return Model(words, pages)


def _show(
    course: Course,
    books: Sequence[str],
    counts: np.ndarray,
    table: np.ndarray,
    random: np.random.Generator,
) -> Iterator[Shown]:
    """Each page alone and in its volume, with some of the evidence withheld."""
    groups, books_of = defaultdict(list), defaultdict[tuple[str, str], dict[str, None]](dict)
    lessons = [lesson for book in books for lesson in course.books[book]]
    pages = Counter(lesson.example.language for lesson in lessons)
    for lesson in lessons:
        for kind in WITHHELD:
            books_of[kind, getattr(lesson.example, kind)][lesson.example.book] = None
        share = max(MADE_SHARE, FEW_PAGES / pages[lesson.example.language])
        if not lesson.is_made or random.random() < share:
            (kind,) = random.choice(list(WITHHELD), 1, p=list(WITHHELD.values())).tolist()
            groups[kind, getattr(lesson.example, kind)].append(lesson)
    for (kind, name), members in groups.items():
        with tallies.without(
            [course.tallies[book] for book in books_of[kind, name]], counts, table
        ):
            for lesson in members:
                recalled = tallies.recall(table, lesson.words, lesson.keys)
                views = [lesson.alone, lesson.in_volume]
                for view in [views[random.integers(2)]] if lesson.is_made else views:
                    rows = np.hstack([view.rows, recalled])
                    if random.random() < WITHOUT_CONFIDENCES:
                        rows[:, :CONFIDENCE_COLUMNS] = 0
                    if random.random() < WITHOUT_LEXICON[kind]:
                        rows[:, CONFIDENCE_COLUMNS:][:, :LEXICAL_COLUMNS] = 0
                    yield Shown(lesson, rows)


def _fit_words(
    table: np.ndarray, shown: list[Shown], parts: np.ndarray, seed: int, steps: int
) -> tuple[WordModel, list[np.ndarray]]:
    """Each network leaves out some books, and so gives the page model honest answers for them."""
    sample = np.concatenate([one.rows[::40] for one in shown])
    words = WordModel(table, np.array([sample.mean(axis=0), sample.std(axis=0) + 0.01]), [])
    lengths = np.array([len(one.rows) for one in shown])
    rows = np.empty((lengths.sum(), sample.shape[1]), np.float32)
    for end, one in zip(lengths.cumsum(), shown, strict=True):
        rows[end - len(one.rows) : end] = words.standard(one.rows)
    targets = np.concatenate([one.lesson.targets for one in shown])
    weights = np.repeat(1 / np.maximum(lengths / FULL_PAGE_TOKENS, 1), lengths)
    answers = np.zeros_like(targets)
    for part in range(model.NETWORKS):
        is_out = np.repeat(parts == part, lengths)
        network = Network.fit(
            rows, targets, weights * ~is_out, steps=steps, seed=seed * model.NETWORKS + part
        )
        words.networks.append(network)
        answers[is_out] = network.predict(rows[is_out])
    return words, np.split(answers, np.cumsum(lengths)[:-1])


def _fit_pages(summaries: np.ndarray, lessons: list[Lesson], parts: np.ndarray) -> PageModel:
    from sklearn.ensemble import HistGradientBoostingRegressor

    wanted = model.scaled(np.array([lesson.example.cer for lesson in lessons])) - summaries[:, 0]
    corrections, found = [], np.zeros(len(wanted))
    for part in range(model.NETWORKS):
        is_out = parts == part
        boosting = HistGradientBoostingRegressor(
            max_iter=60,
            max_depth=4,
            min_samples_leaf=30,
            max_features=0.3,
            max_bins=31,
            random_state=0,
        )
        boosting.fit(summaries[~is_out], TRUST * wanted[~is_out])
        corrections.append(Trees.from_boosting(boosting))
        found[is_out] = corrections[-1].predict(summaries[is_out])
    is_real = np.array([not lesson.is_made for lesson in lessons])
    terms = model.range_terms(summaries, summaries[:, 0] + found)[is_real]
    misses = (wanted - found)[is_real]
    # Split conformal, of misses in proportion to those expected of such a page.
    weights = np.linalg.lstsq(terms, np.log(np.abs(misses) + 0.1))[0]
    ends = np.quantile(misses / np.exp(terms @ weights), RANGE)
    is_faulty = model.unscaled(summaries[:, 0] + found)[is_real] > model.FAULTY
    gain = float(np.exp(np.median(misses[is_faulty]))) if is_faulty.any() else 1.0
    return PageModel(Trees.averaged(corrections), weights, ends, gain)
