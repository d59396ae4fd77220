"""Table 2 of the paper: two clusters by expectation-maximisation, and how each genre divides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.genre.baselines import prolific_words
from engine.genre.features import MEASURES
from engine.genre.lexicon import Example, Lexicon, Reading

FEATURE_SETS = {"visual": "Visual", "stylistic": "Stylistic", "combined": "Combined"}
MIN_DOCUMENTS = 4
STARTS = 5
# Added to each variance, in units of the feature's overall one. Without it, a word or cell that
# one cluster never has would outweigh all the others.
SMOOTHING = 0.1


@dataclass(frozen=True)
class Division:
    """How some documents fell into the two clusters."""

    documents: int
    # The paper's figure: the share of them that lie together in one cluster.
    share: float
    # Which that is: "A" is the larger cluster and "B" the smaller. Empty for a tie.
    cluster: str


@dataclass(frozen=True)
class Clustering:
    feature_set: str
    # If nearly all documents lie in one cluster, so does every genre, and that shows nothing.
    overall: Division
    by_genre: dict[str, Division]
    # As in the paper, documents without usable text are left out of all three sets.
    left_out: int


def cluster(examples: Sequence[Example], feature_set: str, seed: int = 0) -> Clustering:
    lexicon = Lexicon.learn(examples)
    by_genre: defaultdict[str, list[Reading]] = defaultdict(list)
    for example in examples:
        reading = lexicon.read(example.features)
        if example.features.grid and not reading.text_problem:
            by_genre[example.genre].append(reading)
    genres = np.array([genre for genre, readings in by_genre.items() for _ in readings])
    if len(genres) < MIN_DOCUMENTS:
        raise InputError(
            f"Clustering needs at least {MIN_DOCUMENTS} labelled documents with text. Add more."
        )
    in_larger = _two_clusters(_table(list(by_genre.values()), feature_set), seed)
    return Clustering(
        feature_set,
        overall=_division(in_larger),
        by_genre={genre: _division(in_larger[genres == genre]) for genre in sorted(by_genre)},
        left_out=len(examples) - len(genres),
    )


def _table(by_genre: Sequence[Sequence[Reading]], feature_set: str) -> NDArray[np.float64]:
    readings = [reading for genre in by_genre for reading in genre]
    blocks = []
    if feature_set != "stylistic":
        blocks.append(np.array([one.features.grid_cells() for one in readings], float))
    if feature_set != "visual":
        selected = prolific_words(by_genre)
        # Logarithms, or else the few longest documents make a cluster of their own.
        blocks.append(np.log1p([one.counts[selected] for one in readings]))
        blocks.append(np.log1p([[one.features.measures[m] for m in MEASURES] for one in readings]))
    return np.hstack(blocks)


def _two_clusters(table: NDArray[np.float64], seed: int) -> NDArray[np.bool_]:
    """Whether each row is in the larger cluster. Features are independent, as in Weka's EM."""
    # scikit-learn is imported late: it would add a second to the start of every site command.
    from sklearn.mixture import GaussianMixture
    from sklearn.preprocessing import scale

    varying = table[:, np.ptp(table, axis=0) > 0]
    if not varying.size:
        return np.ones(len(table), bool)
    mixture = GaussianMixture(
        2, covariance_type="diag", reg_covar=SMOOTHING, n_init=STARTS, random_state=seed
    )
    clusters = mixture.fit_predict(scale(varying))
    return clusters == np.bincount(clusters).argmax()


def _division(in_larger: NDArray[np.bool_]) -> Division:
    larger, smaller = int(in_larger.sum()), int((~in_larger).sum())
    cluster = "" if larger == smaller else "A" if larger > smaller else "B"
    return Division(len(in_larger), max(larger, smaller) / len(in_larger), cluster)
