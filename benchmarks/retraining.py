"""What twenty labels do for a library that the base model has never seen.

Usage: python benchmarks/retraining.py DATA, where DATA is as for `pressmark genre train`.

Each third of the groups in turn is the library, and the base is trained on the rest. Scores are
on the library's documents outside the labelled groups, pooled over the thirds, for three seeds.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from engine.cli.genre.labelled import read_examples
from engine.cli.options import available_cores
from engine.cli.output import Report, print_table
from engine.genre.adaptation.training import adapt
from engine.genre.lexicon import Example
from engine.genre.model import GenreModel
from engine.genre.prediction import Prediction
from engine.genre.training import train
from engine.genre.vocabulary import GENRES
from engine.learning.folds import FOLD_SEEDS, grouped_folds
from engine.learning.scores import Spread

LABELS = 20
# How many of them show the genre in question.
TELLING_LABELS = 5
# The library files the first of each pair as the second.
NOTIONS = {"thesis": "academic-book", "newsletter": "periodical", "guideline": "fact-sheet"}
NEW_GENRES = ("minutes", "product-description", "magazine-article")


@dataclass(frozen=True)
class Case:
    name: str
    base: GenreModel
    library: list[Example]
    labelled: list[Example]
    # The checksums of the documents that the labels should change.
    affected: frozenset[str] = frozenset()
    own_only: bool = False
    # Whether the other documents of the labelled groups are scored too.
    with_series: bool = False


@dataclass(frozen=True)
class Outcome:
    is_affected: bool
    was_right: bool
    is_right: bool
    before: Prediction
    after: Prediction


def cases(
    seen: list[Example], library: list[Example], seed: int, fit: Callable[..., GenreModel]
) -> Iterator[Case]:
    base = fit(seen, seed=seed)
    library = sorted(library, key=lambda one: base.predict(one.features).confidence)
    shuffled = random.Random(seed).sample(library, len(library))
    yield Case("The least certain, reviewed", base, library, library[:LABELS])

    wrong = [one for one in shuffled if base.predict(one.features).genre != one.genre]
    corrected = list({one.group: one for one in wrong}.values())[:LABELS]
    groups = {one.group for one in corrected}
    series = frozenset(one.sha256 for one in library if one.group in groups)
    yield Case(
        "One error corrected in each series", base, library, corrected, series, with_series=True
    )

    def showing(name: str, model: GenreModel, ours: str, theirs: str, labels: int) -> Case:
        telling = [one for one in shuffled if one.genre == ours][:TELLING_LABELS]
        chosen = [*telling, *(one for one in library if one.genre != ours)][:labels]
        affected = frozenset(one.sha256 for one in library if one.genre == ours)

        def relabelled(examples: list[Example]) -> list[Example]:
            return [replace(one, genre=theirs) if one.genre == ours else one for one in examples]

        return Case(name, model, relabelled(library), relabelled(chosen), affected)

    for ours, theirs in NOTIONS.items():
        yield showing("One genre filed as another", base, ours, theirs, LABELS)
    for genre in NEW_GENRES:
        without = fit([one for one in seen if one.genre != genre], seed=seed)
        yield showing("A new genre", without, genre, "Ours", LABELS)
        yield showing("A new genre, no other labels", without, genre, "Ours", TELLING_LABELS)
    own = [replace(one, genre=GENRES[one.genre].group) for one in shuffled]
    for count in (LABELS, 3 * LABELS):
        yield Case(f"Seven own genres, {count} labels", base, own, own[:count], own_only=True)


def outcomes(case: Case, seed: int) -> Iterator[Outcome]:
    if len(case.labelled) < TELLING_LABELS:
        return
    model = adapt(case.base, case.labelled, [] if case.own_only else case.base.genres, seed).model
    labelled_groups = {one.group for one in case.labelled}
    labelled = {one.sha256 for one in case.labelled}
    for one in case.library:
        if one.sha256 not in labelled and (case.with_series or one.group not in labelled_groups):
            before, after = case.base.predict(one.features), model.predict(one.features)
            right = before.genre == one.genre, after.genre == one.genre
            yield Outcome(one.sha256 in case.affected, *right, before, after)


def figures(pooled: Sequence[Outcome]) -> dict[str, list[float]]:
    affected = [one for one in pooled if one.is_affected]
    rest = [one for one in pooled if not one.is_affected]
    return {
        "Affected, old": [one.was_right for one in affected],
        "Affected, new": [one.is_right for one in affected],
        "Rest, old": [one.was_right for one in rest],
        "Rest, new": [one.is_right for one in rest],
        "Confidence": [one.after.confidence for one in rest],
        "No review, old": [not one.before.needs_review for one in pooled],
        "No review, new": [not one.after.needs_review for one in pooled],
        "Of those right, old": [one.was_right for one in pooled if not one.before.needs_review],
        "Of those right, new": [one.is_right for one in pooled if not one.after.needs_review],
    }


def measure(examples: Sequence[Example], fit: Callable[..., GenreModel] = train) -> None:
    pooled: dict[str, dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    genres, groups = [one.genre for one in examples], [one.group for one in examples]
    for seed in FOLD_SEEDS:
        for fold in grouped_folds(genres, groups, seed=seed, count=3):
            seen, library = ([examples[place] for place in places] for places in fold)
            for case in cases(seen, library, seed, fit):
                pooled[case.name][seed] += outcomes(case, seed)
    columns, rows = list(figures([])), []
    for name, by_seed in pooled.items():
        seeds = [figures(one) for one in by_seed.values()]
        means = ([fmean(one[column]) for one in seeds if one[column]] for column in columns)
        rows.append([name, *(Spread.of(one) if one else "–" for one in means)])
    print_table(["Case", *columns], rows)


if __name__ == "__main__":
    with Report(as_json=False) as report:
        measure(read_examples(Path(sys.argv[1]), available_cores(), report))
