"""The learned model: each word's errors, then the page's rate and its range."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.audit.estimating.evidence import CONFIDENCE_COLUMNS
from engine.audit.estimating.network import Network
from engine.audit.estimating.words import Words
from engine.learning.model_file import ModelFile
from engine.learning.trees import Trees

ANALYSIS = "audit"
EXTRACTOR_VERSION = 4
# Rates are learned as log(rate + FLOOR), which tells 0.2% from 1% without making much of 0.
FLOOR = 0.003
FAULTY = 0.02
# Neat pages of wrong words look faultless to the trees, which may therefore excuse only so much.
KEPT_SHARE, MOST_EXCUSED = 0.8, 0.03
MOST_DEVIATIONS = 8
NETWORKS = 3
# So many columns of a page's summary are rates.
RATE_COLUMNS = 9


class Rate(NamedTuple):
    cer: float
    low: float
    high: float


def scaled(rates: Any) -> Any:
    return np.log(rates + FLOOR)


def unscaled(values: Any) -> Any:
    return np.clip(np.exp(values) - FLOOR, 0, 1)


@dataclass(frozen=True)
class WordModel:
    tallies: np.ndarray
    # Each column's mean and deviation.
    norms: np.ndarray
    networks: list[Network]

    def standard(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - self.norms[0]
        rows /= self.norms[1]
        return rows.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=rows)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """For each token, the expected errors and the chance of any."""
        rows = self.standard(rows)
        return np.add.reduce([network.predict(rows) for network in self.networks]) / NETWORKS


def summary(words: Words, rows: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """What the page model sees. First some rates, of which the words' own errors lead."""
    errors, chances = answers.T
    characters = max(1, words.is_counted.sum())
    sums = [
        errors.sum(),
        chances.sum(),
        errors @ (chances > 0.5),
        (chances > 0.5).sum(),
        (chances > 0.8).sum(),
        (chances > 0.2).sum(),
        errors @ (chances < 0.2),
        errors @ words.is_word,
        errors @ ~words.is_word,
    ]
    return np.concatenate(
        [scaled(np.array(sums) / characters), [np.log(characters)], rows.mean(axis=0)]
    )


@dataclass(frozen=True)
class PageModel:
    # What to add to the words' own rate.
    correction: Trees
    # The weights of `range_terms` for the log of the usual miss, and the range in such misses.
    range_weights: np.ndarray
    range_ends: np.ndarray
    # Faultless pages draw the trees down, so what a rate has above FAULTY is multiplied by this.
    gain: float

    def predict(self, summaries: np.ndarray) -> list[Rate]:
        middle = summaries[:, 0] + self.correction.predict(summaries)
        middle = np.maximum(
            middle, scaled(np.maximum(KEPT_SHARE * unscaled(summaries[:, 0]) - MOST_EXCUSED, 0))
        )
        miss = np.exp(range_terms(summaries, middle) @ self.range_weights)
        rates = unscaled(middle)
        rates = np.minimum(rates + (self.gain - 1) * np.maximum(rates - FAULTY, 0), 1)
        low, high = (unscaled(middle + miss * end) for end in self.range_ends)
        rows = np.column_stack([rates, np.minimum(low, rates), np.maximum(high, rates)])
        return [Rate(*row) for row in rows.tolist()]


def range_terms(summaries: np.ndarray, middle: np.ndarray) -> np.ndarray:
    length = np.minimum(summaries[:, RATE_COLUMNS], np.log(5000))
    has_lexicon = summaries[:, RATE_COLUMNS + 1 + CONFIDENCE_COLUMNS]
    return np.column_stack([np.ones(len(middle)), middle, length, has_lexicon])


@dataclass(frozen=True)
class Model:
    words: WordModel
    pages: PageModel

    def save(self, path: Path, training: dict[str, Any]) -> None:
        arrays = self.pages.correction.to_arrays("correction.") | {
            "tallies": np.ascontiguousarray(self.words.tallies.T),
            "norms": self.words.norms,
            "range_weights": self.pages.range_weights,
            "range_ends": self.pages.range_ends,
        }
        for at, network in enumerate(self.words.networks):
            arrays |= network.to_arrays(f"network{at}.")
        known = {"gain": self.pages.gain}
        ModelFile(ANALYSIS, "words", EXTRACTOR_VERSION, arrays, known, training, {}).save(path)

    @classmethod
    def load(cls, path: Path) -> "Model":
        file = ModelFile.load(path, ANALYSIS)
        file.require_extractor(EXTRACTOR_VERSION)
        arrays = file.arrays
        networks = [Network.from_arrays(arrays, f"network{at}.") for at in range(NETWORKS)]
        return cls(
            WordModel(np.ascontiguousarray(arrays["tallies"].T), arrays["norms"], networks),
            PageModel(
                Trees.from_arrays(arrays, "correction."),
                arrays["range_weights"],
                arrays["range_ends"],
                file.parameters["gain"],
            ),
        )
