"""The paper's experiment: every method in the same ten folds, here kept apart by book."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.scores import LabelScore, score
from engine.pages.paper.methods import METHODS, Pages, fit_olex
from engine.pages.paper.wording import describe_term

FOLD_COUNT = 10
# Books are left out for the test, and the default detector leaves out more to calibrate itself.
FEWEST_BOOKS = 5
# Every page's measures are in memory at once, and an SVM's time grows faster than its pages.
MOST_PAGES = 10_000


@dataclass(frozen=True)
class Trial:
    """One fold."""

    # Indexes of pages.
    held_out: Sequence[int]
    methods: Sequence[str]
    seed: int


# Each method's answers, in the order of `Trial.held_out`.
Answers = dict[str, list[bool]]


@dataclass(frozen=True)
class LearnedRule:
    """Olex-GA's rule for all the pages, in sentences, and its fitness in each generation."""

    any_of: list[str]
    none_of: list[str]
    best_fitness: list[float]
    mean_fitness: list[float]


def check_labels(labels: Sequence[tuple[str, bool]]) -> None:
    """Each page's book, and whether it has footnotes."""
    if len(labels) > MOST_PAGES:
        raise InputError(
            f"A comparison takes up to {MOST_PAGES:,} labelled pages, and there are "
            f"{len(labels):,}. Run it on a sample."
        )
    with_notes = len({book for book, has_notes in labels if has_notes})
    without = len({book for book, has_notes in labels if not has_notes})
    if min(with_notes, without) < FEWEST_BOOKS:
        raise InputError(
            f"A comparison needs labelled pages with footnotes from {FEWEST_BOOKS} books or more, "
            f"and pages without from as many; there are {with_notes} and {without}. "
            "Label pages of more books."
        )


def plan_trials(pages: Pages, methods: Sequence[str], seed: int) -> list[Trial]:
    books, truth = [page.book for page in pages], [page.is_positive for page in pages]
    check_labels(list(zip(books, truth, strict=True)))
    in_order = [method for method in METHODS if method in methods]
    folds = grouped_folds(truth, books, seed=seed, count=FOLD_COUNT)
    return [Trial(fold.test.tolist(), in_order, seed) for fold in folds]


def run_trial(pages: Pages, trial: Trial) -> Answers:
    held_out = set(trial.held_out)
    seen = [page for index, page in enumerate(pages) if index not in held_out]
    unseen = [pages[index] for index in trial.held_out]
    return {method: METHODS[method].answer(seen, unseen, trial.seed) for method in trial.methods}


def score_trials(
    truth: Sequence[bool], outcomes: Iterable[tuple[Trial, Answers]]
) -> dict[str, LabelScore]:
    """Each method's scores on the pooled answers of one seed's folds."""
    expected: list[str] = []
    given: dict[str, list[str]] = {}
    for trial, answers in outcomes:
        expected += (str(truth[index]) for index in trial.held_out)
        for method in trial.methods:
            given.setdefault(method, []).extend(map(str, answers[method]))
    return {method: score(expected, said).by_label["True"] for method, said in given.items()}


def learn_rule(pages: Pages, seed: int) -> LearnedRule:
    model = fit_olex(pages, seed)
    return LearnedRule(
        any_of=list(map(describe_term, model.rule_.positive)),
        none_of=list(map(describe_term, model.rule_.negative)),
        best_fitness=model.best_fitness_.round(4).tolist(),
        mean_fitness=model.mean_fitness_.round(4).tolist(),
    )
