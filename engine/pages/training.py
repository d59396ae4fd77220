"""Trains and cross-validates a page model, as jobs that can run side by side."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.pages.evaluation import Answer, Answers, curve, evaluate
from engine.pages.examples import MeasuredPage, labelled_for
from engine.pages.findings import FIRST_KINDS, Example, Kind
from engine.pages.footnotes.training import train as train_footnotes
from engine.pages.illustrations.training import train as train_illustrations
from engine.pages.model import Detector, EvidenceScale, PageModel
from engine.pages.tables.training import train as train_tables

TRAINERS: dict[Kind, Callable[[Sequence[Example], int], Detector]] = {
    Kind.FOOTNOTE: train_footnotes,
    Kind.TABLE: train_tables,
    Kind.ILLUSTRATION: train_illustrations,
}
# Cross-validation leaves books out, and calibration leaves out more inside each fold.
FEWEST_BOOKS = 5


@dataclass(frozen=True)
class Job:
    kind: Kind
    seed: int
    examples: Sequence[Example]


# Gives `fit(job)` for each job, in order.
FitAll = Callable[[Sequence[Job]], Iterable[Detector]]


def fit(job: Job) -> Detector:
    return TRAINERS[job.kind](job.examples, job.seed)


def check_trainable(pages: Sequence[MeasuredPage]) -> None:
    for kind in _kinds_to_learn(pages):
        _check_enough_books(kind, labelled_for(kind, pages))


def train(pages: Sequence[MeasuredPage], answers: Answers, fit_all: FitAll) -> PageModel:
    """A model of all the pages, which carries the scores of `answers`, their cross-validation."""
    known = {kind: labelled_for(kind, pages) for kind in _kinds_to_learn(pages)}
    jobs = [_job(kind, 0, labelled) for kind, labelled in known.items()]
    detectors = dict(zip(known, fit_all(jobs), strict=True))
    pooled = {kind: [one for run in answers[kind] for one in run] for kind in known}
    checksums = frozenset(one.checksum for one in pages)
    return PageModel(
        detectors,
        scales={
            kind: EvidenceScale.of([detector.find(one.measures[kind]) for one in known[kind]])
            for kind, detector in detectors.items()
        },
        curves={
            kind: curve([a.candidate.confidence for a in held], [a.page.has(kind) for a in held])
            for kind, held in pooled.items()
        },
        checksums=checksums,
        training={
            # A page may be labelled in two tables, for different kinds.
            "pages": len(checksums),
            "books": len({one.page.book for one in pages}),
            "positives": {k: sum(one.page.has(k) for one in known[k]) for k in known},
        },
        scores={"cross_validation": [asdict(one) for one in evaluate(answers)]},
    )


def cross_validate(pages: Sequence[MeasuredPage], fit_all: FitAll, seeds: Sequence[int]) -> Answers:
    """Each page is answered by a detector, and at a threshold, that saw nothing of its book."""
    jobs, tests = [], []
    for kind in Kind:
        if not (known := labelled_for(kind, pages)):
            continue
        _check_enough_books(kind, known)
        strata = [(one.page.set, one.page.has(kind)) for one in known]
        for seed in seeds:
            for seen, unseen in grouped_folds(strata, [one.page.book for one in known], seed=seed):
                jobs.append(_job(kind, seed, [known[place] for place in seen]))
                tests.append([known[place] for place in unseen])
    answers: dict[Kind, dict[int, list[Answer]]] = defaultdict(lambda: defaultdict(list))
    for job, test, detector in zip(jobs, tests, fit_all(jobs), strict=True):
        answers[job.kind][job.seed] += (
            Answer(one.page, detector.find(one.measures[job.kind]), detector.threshold)
            for one in test
        )
    return {kind: list(by_seed.values()) for kind, by_seed in answers.items()}


def _kinds_to_learn(pages: Sequence[MeasuredPage]) -> list[Kind]:
    return [kind for kind in Kind if kind in FIRST_KINDS or labelled_for(kind, pages)]


def _job(kind: Kind, seed: int, pages: Sequence[MeasuredPage]) -> Job:
    return Job(kind, seed, [one.example(kind) for one in pages])


def _check_enough_books(kind: Kind, pages: Sequence[MeasuredPage]) -> None:
    outlined = {one.page.book for one in pages if one.page.label[kind]}
    without = {one.page.book for one in pages if not one.page.has(kind)}
    if min(len(outlined), len(without)) < FEWEST_BOOKS:
        raise InputError(
            f"Training needs outlined {kind}s from at least {FEWEST_BOOKS} books, and pages "
            f"without {kind}s from as many. Label more books and give the boxes in regions.csv, "
            "or use `adapt`, which needs few labels and no boxes."
        )
