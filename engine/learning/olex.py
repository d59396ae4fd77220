"""Olex-GA (Pietramala, Policicchio, Rullo and Sidhu, 2008): a rule bred by a genetic algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from engine.learning.terms import Flags, Term, best_terms, conditions_of, presence

# The two halves of a chromosome, each with a bit for every candidate term.
POSITIVE, NEGATIVE = 0, 1
# Terms on each side of a newborn chromosome. With half of all terms set, all would score alike.
FIRST_TERMS = 2


@dataclass(frozen=True)
class Rule:
    """Says yes where any positive term holds and no negative term does."""

    positive: Sequence[Term]
    negative: Sequence[Term]

    def holds(self, values: np.ndarray) -> Flags:
        vetoed = presence(self.negative, values).any(axis=0)
        return np.asarray(presence(self.positive, values).any(axis=0) & ~vetoed)


class _Run(NamedTuple):
    fittest: Flags
    # Every chromosome's fitness, a row for each generation.
    history: np.ndarray


class OlexGA(ClassifierMixin, BaseEstimator):
    """Learns a `Rule` for the second of two classes.

    Each measure is cut at `cuts` quantiles, and chi-square picks `candidates` terms for each side.
    Fitness is the F-measure on the training rows, less `term_cost` for each term used.
    `mutations` is the mean number of bits flipped in a child, and `elite` the share of each
    generation that lives on unchanged. A population can settle on a second-best rule, so the best
    of several `runs` is kept.

    After `fit`, `rule_` is the fittest rule, and `best_fitness_` and `mean_fitness_` have a value
    for its run's first population and for each generation.
    """

    def __init__(
        self,
        *,
        cuts: int = 11,
        candidates: int = 100,
        population: int = 200,
        generations: int = 75,
        runs: int = 6,
        mutations: float = 1.0,
        elite: float = 0.1,
        term_cost: float = 0.008,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.cuts = cuts
        self.candidates = candidates
        self.population = population
        self.generations = generations
        self.runs = runs
        self.mutations = mutations
        self.elite = elite
        self.term_cost = term_cost
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if type_of_target(labels) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("Olex-GA cannot learn from one class. Give it examples of two.")
        wanted = labels == self.classes_[1]
        terms = self._candidates(values, wanted)
        fitness_of = _Fitness(presence(terms, values), wanted, self.term_cost)
        chance = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        runs = (self._evolve(fitness_of, chance) for _ in range(self.runs))
        fittest, history = max(runs, key=lambda run: run.history.max())
        self.best_fitness_, self.mean_fitness_ = history.max(axis=1), history.mean(axis=1)
        self.rule_ = Rule(*([terms[index] for index in np.flatnonzero(side)] for side in fittest))
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classes_[self.rule_.holds(values).astype(int)]

    def _candidates(self, values: np.ndarray, wanted: Flags) -> list[Term]:
        conditions = conditions_of(values, self.cuts)
        positive = best_terms(conditions, values, wanted, self.candidates)
        # A negative term matters only where a positive one holds, so that is where it is ranked.
        reached = presence(positive, values).any(axis=0)
        negative = best_terms(conditions, values[reached], ~wanted[reached], self.candidates)
        return list(dict.fromkeys(positive + negative))

    def _evolve(self, fitness_of: "_Fitness", chance: np.random.Generator) -> _Run:
        shape = (self.population, 2, fitness_of.term_count)
        chromosomes = repair(chance.random(shape) * fitness_of.term_count < FIRST_TERMS)
        history = [fitness_of(chromosomes)]
        for _ in range(self.generations):
            chromosomes = self._breed(chromosomes, history[-1], chance)
            history.append(fitness_of(chromosomes))
        return _Run(chromosomes[history[-1].argmax()], np.array(history))

    def _breed(self, chromosomes: Flags, fitness: np.ndarray, chance: np.random.Generator) -> Flags:
        elite = np.argsort(-fitness, kind="stable")[: max(1, round(self.elite * self.population))]
        # Slices of the wheel are measured from the median: raw F-measures differ too little.
        slices = (fitness - np.median(fitness)).clip(0) + 1e-6
        parents = chance.choice(len(slices), (2, len(slices) - len(elite)), p=slices / slices.sum())
        mothers, fathers = chromosomes[parents]
        children = mothers ^ (
            (mothers ^ fathers) & chance.integers(2, size=mothers.shape, dtype=bool)
        )
        if children.size:
            flips = chance.poisson(self.mutations * len(children))
            children.flat[chance.integers(children.size, size=flips)] ^= True
        return np.concatenate([chromosomes[elite], repair(children)])


def repair(chromosomes: Flags) -> Flags:
    """Clear every term that is set on both sides."""
    return chromosomes & ~chromosomes[:, ::-1]


class _Fitness:
    """Scores a whole population at once, with sets of rows held as bits, 64 to a word."""

    def __init__(self, present: Flags, wanted: Flags, term_cost: float) -> None:
        self.term_count = len(present)
        self._present = _bit_sets(present)
        self._wanted = _bit_sets(wanted[None])
        self._term_cost = term_cost

    def __call__(self, chromosomes: Flags) -> np.ndarray:
        reached = np.zeros((len(chromosomes), 2, self._wanted.size), np.uint64)
        chromosome, side, term = np.nonzero(chromosomes)
        np.bitwise_or.at(reached, (chromosome, side), self._present[term])
        accepted = reached[:, POSITIVE] & ~reached[:, NEGATIVE]
        f_measure = 2 * _sizes(accepted & self._wanted) / (_sizes(accepted) + _sizes(self._wanted))
        return f_measure - self._term_cost * np.bincount(chromosome, minlength=len(chromosomes))


def _bit_sets(rows: Flags) -> np.ndarray:
    return np.packbits(np.pad(rows, ((0, 0), (0, -rows.shape[1] % 64))), axis=1).view(np.uint64)


def _sizes(bit_sets: np.ndarray) -> np.ndarray:
    return np.bitwise_count(bit_sets).sum(axis=1)
