"""Measures what twenty reviews do for the other documents, and fits the weights of context.

Usage: python benchmarks/genre_context.py [--fit] [--cache FILE] DATA...

Every answer of the model is from a fold that never saw the document's group, and every document is
weighed with weights fitted on other groups. --fit then fits them on all, and ships them.
"""

import argparse
import json
import pickle
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from engine.cli.genre.labelled import read_examples
from engine.cli.output import Report
from engine.genre.context.carrying import WEIGHTS_FILE, Carried, Weights, carry, credible, routes
from engine.genre.context.shelf import Array, Member, Shelf
from engine.genre.context.signatures import signature_of
from engine.genre.context.ties import (
    FLOOR,
    SERIES_TRAITS,
    TEMPLATE_TRAITS,
    Ties,
    comparisons,
    find_ties,
)
from engine.genre.lexicon import Example
from engine.genre.training import splits, train
from engine.learning.folds import FOLD_SEEDS
from engine.learning.scores import Spread

REVIEWS = 20
PARTS = 3
PENALTY = 0.3
# The promise is 92%. A threshold fitted to exactly that would miss it half the time.
REQUIRED_ACCURACY = 0.94
# Lower ones pass on the groups that they were fitted to, and then fail on other publishers.
LEVELS = (0.99, 0.995, 0.999)
NEVER = 2.0
# The traits that each route may weigh. In a series of several genres, only likeness can choose.
FREE = np.array(
    [
        [trait in TEMPLATE_TRAITS for trait in SERIES_TRAITS],
        [True] * len(SERIES_TRAITS),
        [trait in (*TEMPLATE_TRAITS, "size") for trait in SERIES_TRAITS],
    ]
)
# Publishers' folders are the only ones that we did not sort by their labels, so they count most.
IMPORTANCE = {
    "Publishers of 3 or more, a folder each": 4,
    "Everything, a folder a publisher": 2,
    "Everything, a folder a genre": 0.1,
    "The same with one in five astray": 0.2,
}


@dataclass(frozen=True)
class Judged:
    genre: str
    group: str
    signature: bytes
    scores: dict[str, float]
    is_doubtful: bool

    @property
    def series(self) -> str:
        """One publisher's documents of one genre."""
        return f"{self.group} {self.genre}"

    @property
    def predicted(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)


@dataclass(frozen=True)
class Library:
    documents: list[Judged]
    shelf: Shelf
    truth: Array

    @classmethod
    def of(cls, documents: list[Judged], folder: Callable[[Judged], str]) -> "Library":
        shelf = Shelf(
            Member(one.scores, one.signature, one.genre, f"{folder(one)}/{number}.pdf")
            for number, one in enumerate(documents)
        )
        return cls(documents, shelf, shelf.labels.copy())

    def label(self, places: Sequence[int]) -> None:
        self.shelf.labels[:] = -1
        self.shelf.labels[places] = self.truth[places]


def judge(examples: Sequence[Example], seed: int) -> list[Judged]:
    judged = []
    for seen, unseen in splits(examples, seed):
        model = train(seen, seed=seed)
        for one in unseen:
            if (answer := model.predict(one.features)).views:
                signature = signature_of(one.features)
                judged.append(
                    Judged(one.genre, one.group, signature, answer.scores, answer.needs_review)
                )
    return judged


def at_least(count: int, documents: list[Judged], key: Callable[[Judged], str]) -> list[Judged]:
    sizes = Counter(map(key, documents))
    return [one for one in documents if sizes[key(one)] >= count]


def as_own_genres(documents: list[Judged], pick: random.Random) -> list[Judged]:
    """As if a fifth of the genres were the library's own, of which the model has never heard."""
    genres = sorted({one.genre for one in documents})
    own = set(pick.sample(genres, len(genres) // 5))
    changed = []
    for one in documents:
        kept = {genre: score for genre, score in one.scores.items() if genre not in own}
        scores = {genre: score / sum(kept.values()) for genre, score in kept.items()}
        is_doubtful = one.is_doubtful or one.predicted in own
        changed.append(replace(one, scores=scores, is_doubtful=is_doubtful))
    return changed


def libraries(everything: list[Judged], seed: int) -> dict[str, Library]:
    """The data's groups are publishers, and most of the larger ones have several genres."""
    pick = random.Random(seed)
    series = at_least(3, everything, lambda one: one.series)
    short = at_least(2, everything, lambda one: one.series)
    publishers = at_least(3, everything, lambda one: one.group)
    boxes = {name: str(pick.randrange(30)) for name in sorted({one.series for one in short})}
    ((commonest, _),) = Counter(one.genre for one in short).most_common(1)
    mostly = [one for one in everything if one.genre == commonest]
    mostly += pick.sample([one for one in everything if one.genre != commonest], len(mostly) // 4)

    with_own = as_own_genres(short, pick)
    odd = pick.sample([one for one in everything if one.series not in boxes], 40)

    def folder_or_odd(one: Judged) -> str:
        return one.series if one.series in boxes else "odd"

    def astray(one: Judged) -> str:
        return pick.choice(everything).genre if pick.random() < 0.2 else one.genre

    arranged: dict[str, tuple[list[Judged], Callable[[Judged], str]]] = {
        "Series of 3 or more, a folder each": (series, lambda one: one.series),
        "The same in one folder": (series, lambda one: ""),
        "Series of 2 or more, a folder each": (short, lambda one: one.series),
        "Those in one folder": (short, lambda one: ""),
        "Those with own genres, a folder each": (with_own, lambda one: one.series),
        "Those with own genres, in one folder": (with_own, lambda one: ""),
        "Those with several series to a folder": (short, lambda one: boxes[one.series]),
        "Those beside a folder of odds and ends": ([*short, *odd], folder_or_odd),
        "Publishers of 3 or more, a folder each": (publishers, lambda one: one.group),
        "Publishers in one folder": (publishers, lambda one: ""),
        "Everything, a folder a genre": (everything, lambda one: one.genre),
        "The same with one in five astray": (everything, astray),
        "One folder, four fifths of one genre": (mostly, lambda one: ""),
        "Everything, a folder a publisher": (everything, lambda one: one.group),
        "Everything, in 100 folders at random": (everything, lambda _: str(pick.randrange(100))),
        "Everything in one folder": (everything, lambda one: ""),
    }
    return {name: Library.of(*how) for name, how in arranged.items()}


def fit_likeness(documents: list[Judged]) -> Array:
    """The log-odds that two documents are one series, as against two genres."""
    library = Library.of(documents, lambda one: one.series)
    ones, others = np.triu_indices(len(documents), 1)
    folders = library.shelf.series[1]
    is_series = folders[ones] == folders[others]
    kept = is_series | (library.truth[ones] != library.truth[others])
    pairs = comparisons(library.shelf, ones[kept], others[kept])
    fitted = LogisticRegression(C=30, solver="newton-cholesky").fit(pairs[:, :-1], is_series[kept])
    return np.append(fitted.coef_[0], fitted.intercept_)


def states(library: Library, pick: random.Random) -> Iterator[None]:
    """Labels the library in turn as a few, some and many reviews would."""
    for share in (0.03, 0.1, 0.1, 0.3):
        doubt = [max(one.scores.values()) + pick.random() for one in library.documents]
        library.label(np.argsort(doubt)[: round(share * len(doubt))].tolist())
        yield


def fit_routes(runs: list[dict[str, Library]], likeness: Array) -> Array:
    """The weights of each route that give the true genres most probability."""
    found, facts, pick, count = [], [], random.Random(0), 0
    for name, library in (pair for run in runs for pair in run.items()):
        shelf = library.shelf
        for _ in states(library, pick):
            parts = find_ties(shelf, np.flatnonzero(shelf.labels < 0), likeness)
            found.append(ties := credible(Ties.joined(list(parts))))
            genres, start = shelf.labels[ties.leaders], shelf.scores + FLOOR
            share = (start / start.sum(1, keepdims=True))[ties.followers, genres]
            is_true = genres == library.truth[ties.followers]
            importance = np.full(len(genres), IMPORTANCE.get(name, 1))
            facts.append([count + ties.followers, genres, share, is_true, importance])
            count += len(shelf)
    ties = Ties.joined(found)
    documents, genres, share, is_true, importance = map(np.concatenate, zip(*facts, strict=True))
    _, cell = np.unique(documents * (genres.max() + 1) + genres, return_inverse=True)
    _, firsts, documents = np.unique(documents, return_index=True, return_inverse=True)

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        added = routes(ties, flat.reshape(FREE.shape))
        strongest = np.zeros(cell.max() + 1)
        np.maximum.at(strongest, cell, added.sum(1))
        added *= (added.sum(1) == strongest[cell])[:, None]
        strengths = added.sum(1)
        totals = 1 + np.bincount(documents, share * strengths)
        loss = importance[firsts] @ np.log(totals) - (importance * is_true) @ np.log1p(strengths)
        pulls = importance * (share / totals[documents] - is_true / (1 + strengths))
        gradient = (added * pulls[:, None]).T @ ties.traits * FREE
        return loss + PENALTY * flat @ flat, gradient.ravel() + 2 * PENALTY * flat

    # Each route starts out as what it is meant to be, or two would end up doing one job.
    start = np.zeros(FREE.shape)
    start[:, :2] = np.array([[2, 0.8], [-2, 0], [3, 0.8]])
    fitted = minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B")
    return fitted.x.reshape(FREE.shape)


def spared(library: Library, carried: dict[int, Carried]) -> list[tuple[float, bool]]:
    """The confidence of each answer that only context could spare review, and if it is right."""
    return [
        (one.confidence, one.genre == library.documents[place].genre)
        for place, one in carried.items()
        if one.is_changed or library.documents[place].is_doubtful
    ]


def fit_threshold(runs: list[dict[str, Library]], weights: Weights) -> float:
    """The lowest level that is reliable in every kind of collection, each by itself."""
    answers: dict[str, list[tuple[float, bool]]] = defaultdict(list)
    pick = random.Random(1)
    for name, library in (pair for run in runs for pair in run.items()):
        for _ in states(library, pick):
            answers[name] += spared(library, carry(library.shelf, weights=weights))
    for level in LEVELS:
        above = [[right for value, right in one if value >= level] for one in answers.values()]
        if all(fmean(rights) >= REQUIRED_ACCURACY for rights in above if rights):
            return level
    return NEVER


def fit(runs: list[list[Judged]]) -> Weights:
    likeness = np.mean([fit_likeness(documents) for documents in runs], axis=0)
    arranged = [libraries(documents, seed) for seed, documents in enumerate(runs)]
    template, pure, mixed = fit_routes(arranged, likeness).round(3).tolist()
    weights = Weights(likeness.astype(float).round(3).tolist(), template, pure, mixed, NEVER)
    return replace(weights, sure_from=fit_threshold(arranged, weights))


def carry_held_out(library: Library, weights: dict[str, Weights]) -> dict[int, Carried]:
    """`weights` has, for each group, some that were fitted without it."""
    carried: dict[int, Carried] = {}
    for own in {id(one): one for one in weights.values()}.values():
        is_theirs = np.array([weights[one.group] is own for one in library.documents])
        followers = np.flatnonzero(is_theirs & (library.shelf.labels < 0))
        carried |= carry(library.shelf, followers, own)
    return carried


def count_sure(library: Library, weights: dict[str, Weights]) -> Counter[str]:
    """Twenty reviews spare too few to measure, so this labels up to three tenths."""
    tally: Counter[str] = Counter()
    for _ in states(library, random.Random(2)):
        sure = {
            place: one for place, one in carry_held_out(library, weights).items() if one.is_sure
        }
        rights = [right for _, right in spared(library, sure)]
        tally.update(spared=len(rights), spared_right=sum(rights))
    return tally


def review(library: Library, weights: dict[str, Weights]) -> Counter[str]:
    """Answer the queue's first card twenty times, and count what became of the other documents."""
    documents, reviewed = library.documents, list[int]()
    carried: dict[int, Carried] = {}

    def place_in_queue(place: int) -> tuple[bool, float]:
        one, follows = documents[place], carried.get(place)
        if follows:
            return not follows.needs_review(one.is_doubtful), follows.confidence
        return not one.is_doubtful, one.scores[one.predicted]

    rest = set(range(len(documents)))
    count = min(REVIEWS, len(documents) // 4)
    plain = sorted(rest, key=place_in_queue)[count:]
    for _ in range(count):
        reviewed.append(min(rest, key=place_in_queue))
        rest.remove(reviewed[-1])
        library.label(reviewed)
        carried = carry_held_out(library, weights)
    tally = Counter(plain=sum(documents[p].predicted != documents[p].genre for p in plain))
    reached = {documents[place].series for place in reviewed}
    for place in rest:
        one, follows = documents[place], carried.get(place)
        was_right = one.predicted == one.genre
        is_right = follows.genre == one.genre if follows else was_right
        tally.update(
            before=int(not was_right),
            after=int(not is_right),
            in_reach=int(not was_right and one.series in reached),
            spoiled=int(was_right and not is_right),
        )
    return tally


def print_table(runs: list[list[Judged]]) -> None:
    tallies: dict[str, list[Counter[str]]] = {}
    for seed, documents in enumerate(runs):
        groups = sorted({one.group for one in documents})
        random.Random(seed).shuffle(groups)
        weights: dict[str, Weights] = {}
        for part in (set(groups[start::PARTS]) for start in range(PARTS)):
            weights |= dict.fromkeys(part, fit([[d for d in documents if d.group not in part]]))
        for name, library in libraries(documents, seed).items():
            tally = review(library, weights) + count_sure(library, weights)
            tallies.setdefault(name, []).append(tally + Counter(size=len(library.documents)))
    print(
        "| Collection | Documents | Errors among the rest | In a reviewed series | Removed, % "
        "| Newly wrong | Fewer than without context, % | Spared review: right of all |"
    )
    for name, found in tallies.items():
        total = sum(found, Counter())
        mean = defaultdict(float, {key: count / len(found) for key, count in total.items()})
        removed = Spread.of(1 - one["after"] / max(one["before"], 1) for one in found)
        fewer = Spread.of(1 - one["after"] / max(one["plain"], 1) for one in found)
        print(
            f"| {name} | {mean['size']:.0f} | {mean['before']:.1f} → {mean['after']:.1f} "
            f"| {mean['in_reach']:.1f} | {removed} | {mean['spoiled']:.1f} | {fewer} "
            f"| {total['spared_right']} of {total['spared']} |"
        )


def read_runs(data: Sequence[Path], cache: Path | None) -> list[list[Judged]]:
    if cache and cache.exists():
        return [[Judged(**one) for one in run] for run in pickle.loads(cache.read_bytes())]
    with Report(as_json=False) as report:
        examples = [one for folder in data for one in read_examples(folder, 1, report)]
    runs = [judge(examples, seed) for seed in FOLD_SEEDS]
    if cache:
        cache.write_bytes(pickle.dumps([list(map(asdict, run)) for run in runs]))
    return runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--cache", type=Path, help="Keeps the model's answers for another run.")
    options = parser.parse_args()
    runs = read_runs(options.data, options.cache)
    with threadpool_limits(1):
        print_table(runs)
        if options.fit:
            WEIGHTS_FILE.write_text(json.dumps(asdict(fit(runs)), indent=2) + "\n")


if __name__ == "__main__":
    main()
