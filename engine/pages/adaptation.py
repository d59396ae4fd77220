"""Adapts the shipped model to a library's labels, and compares it with the model in use."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from engine.errors import InputError
from engine.learning.comparison import Comparison, Trial, compare, unseen_places
from engine.learning.correction import Correction, fit_correction
from engine.learning.folds import grouped_folds
from engine.learning.model_file import ModelFile
from engine.learning.threads import one_thread
from engine.pages.evaluation import curve
from engine.pages.findings import Finding, Kind
from engine.pages.model import (
    OperatingPoint,
    PageModel,
    can_correct,
    load_for_shipped_findings,
    load_model,
)

MIN_LABELS = 10
# Each fold's model then has nine tenths of what may be very few labels.
FOLD_COUNT = 10
# With fewer held-out pages of either answer, the base's curve is the better guess.
CURVE_PAGES = 30


@dataclass(frozen=True)
class JudgedPage:
    """What the shipped model found on a page, and what a person says of it."""

    finding: Finding
    # Only the kinds that the label speaks of.
    truth: Mapping[Kind, bool]
    book: str
    checksum: str


def retrain(
    pages: Sequence[JudgedPage], old_path: Path | None = None
) -> tuple[ModelFile, Comparison]:
    if len(pages) < MIN_LABELS:
        raise InputError(f"Retraining needs at least {MIN_LABELS} labelled pages. Label more.")
    base, old = load_model(), load_for_shipped_findings(old_path)
    # With matrices this small, BLAS threads only spin.
    with one_thread():
        model, held_out = adapt(base, pages), _cross_validate(base, pages)
    if not model.corrections:
        raise InputError("These pages are blank, so they teach nothing. Label pages of print.")
    fair = {place: held_out[place] for place in _unseen_by(base, pages) if place in held_out}
    trials = [
        _trial(pages[place], old, model.kinds_in(fair[place]))
        for place in _unseen_by(old, pages)
        if place in fair
    ]
    comparison = compare(trials, len(pages))
    model = replace(
        model,
        curves={
            kind: _own_curve(kind, pages, fair) or usual for kind, usual in base.curves.items()
        },
        scores={"comparison": asdict(comparison)},
    )
    return model.to_file(), comparison


def adapt(base: PageModel, pages: Sequence[JudgedPage]) -> PageModel:
    """A kind that no label speaks of stays as it is."""
    return replace(
        base,
        corrections={kind: one for kind in Kind if (one := _correction(base, kind, pages))},
        checksums=base.checksums | {page.checksum for page in pages},
        training={
            "pages": len(pages),
            "books": len({page.book for page in pages}),
            "positives": {k: sum(page.truth.get(k, False) for page in pages) for k in Kind},
            "base": base.name,
        },
        scores={},
    )


def _correction(base: PageModel, kind: Kind, pages: Sequence[JudgedPage]) -> Correction | None:
    usable = [page for page in pages if kind in page.truth and can_correct(page.finding[kind])]
    if not usable:
        return None
    inputs = base.scales[kind].inputs([page.finding[kind] for page in usable])
    return fit_correction(inputs, np.array([int(page.truth[kind]) for page in usable]))


def _cross_validate(base: PageModel, pages: Sequence[JudgedPage]) -> dict[int, Finding]:
    """By place, the finding of a model that saw nothing of the book; none for a single book."""
    books = [page.book for page in pages]
    findings: dict[int, Finding] = {}
    if len(set(books)) > 1:
        strata = [tuple(page.truth.get(kind) for kind in Kind) for page in pages]
        for seen, unseen in grouped_folds(strata, books, seed=0, count=FOLD_COUNT):
            model = adapt(base, [pages[place] for place in seen])
            findings |= {place: model.rescore(pages[place].finding) for place in unseen.tolist()}
    return findings


def _unseen_by(model: PageModel, pages: Sequence[JudgedPage]) -> list[int]:
    seen = [page.checksum in model.checksums for page in pages]
    return unseen_places([page.book for page in pages], seen)


def _trial(page: JudgedPage, old: PageModel, new: frozenset[Kind]) -> Trial:
    answers = filter(page.truth.get, Kind), old.kinds_in(old.rescore(page.finding)), new
    return Trial(
        page.book, *(frozenset(k.value for k in kinds if k in page.truth) for kinds in answers)
    )


def _own_curve(
    kind: Kind, pages: Sequence[JudgedPage], held_out: Mapping[int, Finding]
) -> list[OperatingPoint] | None:
    places = [place for place in held_out if kind in pages[place].truth]
    truth = [pages[place].truth[kind] for place in places]
    if min(truth.count(True), truth.count(False)) < CURVE_PAGES:
        return None
    return curve([held_out[place][kind].confidence for place in places], truth)
