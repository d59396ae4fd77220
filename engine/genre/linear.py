"""The default model's views. Each is a logistic regression, so its reasons are exact."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from engine.genre.cues import CUES
from engine.genre.lexicon import Array, Learned, Lesson, Lexicon, Reading
from engine.genre.prediction import Reason

# Each view scales its inputs so that this one penalty suits them all.
PENALTY = 5.0
# Genres count alike, so a bias has little to learn but chance.
BIAS_PENALTY = 2.0
# For a cue's weights: those for the genres that it is meant for, and the others.
MEANT_PENALTY, UNMEANT_PENALTY = 3.0, 15.0
# Turns the weights of cues.toml into log-odds.
PRIOR_SCALE = 1.4
MAX_STEPS = 40
QUOTED_PHRASES = 3
LEFT_OPEN = str.maketrans("0*", "……")
MAX_DEVIATIONS = 3
# A measure nearer the mean than this many deviations is neither high nor low.
NOTABLE_DEVIATIONS = 0.5
# Two views measure this under names of their own. A reader is told of it once.
SAME_TRAITS = {"length in pages": "number of pages"}
LATENT_DIMENSIONS = 80
LATENT_SCALE = 7
# The latent dimensions are found from no more documents than this, which bounds the work.
LATENT_DOCUMENTS = 1000


class LinearView(ABC):
    name: str

    @abstractmethod
    def can_judge(self, reading: Reading) -> bool: ...

    @abstractmethod
    def inputs(self, learned: Learned, reading: Reading) -> Array: ...

    @abstractmethod
    def reasons(
        self, learned: Learned, reading: Reading, pulls: Array, lexicon: Lexicon
    ) -> Iterator[Reason]:
        """`pulls` is what one unit of each input adds to the answer's log-odds."""

    def prepare(self, readings: Sequence[Reading]) -> Learned:
        """Learn whatever `inputs` needs."""
        return {}

    def prior(self, input_count: int, genres: Sequence[str]) -> Array:
        return np.zeros((input_count, len(genres)))

    def penalties(self, prior: Array) -> Array:
        return np.full(prior.shape, PENALTY)

    def fit(self, lesson: Lesson) -> Learned:
        learned = self.prepare(lesson.readings)
        table = np.array([self.inputs(learned, one) for one in lesson.readings], float)
        centre = table.mean(0)
        prior = self.prior(len(centre), lesson.genres)
        fitted = _regress(table - centre, lesson, prior, self.penalties(prior))
        return learned | {"centre": centre, "weights": fitted[:-1], "bias": fitted[-1]}

    def centred(self, learned: Learned, reading: Reading) -> Array:
        return self.inputs(learned, reading) - learned["centre"]

    def scores(self, learned: Learned, reading: Reading) -> Array:
        logits = self.centred(learned, reading) @ learned["weights"] + learned["bias"]
        return logits - logits.mean()


def _regress(table: Array, lesson: Lesson, prior: Array, penalties: Array) -> Array:
    """Weights that are pulled towards `prior`, with the biases as their last row."""
    # Imported late, so that predicting needs NumPy alone.
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    table = np.column_stack([table, np.ones(len(table))])
    prior = np.vstack([prior, np.zeros(prior.shape[1])])
    penalties = np.vstack([penalties, np.full(prior.shape[1], BIAS_PENALTY)])
    is_true = np.eye(len(lesson.genres))[lesson.truth]
    importance = lesson.importance[:, None]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        change = flat.reshape(prior.shape)
        logs = log_softmax(table @ (prior + change), axis=1)
        loss = -(importance * is_true * logs).sum() + (penalties * change**2).sum() / 2
        gradient = table.T @ (importance * (np.exp(logs) - is_true)) + penalties * change
        return loss, gradient.ravel()

    start, options = np.zeros(prior.size), {"maxiter": MAX_STEPS}
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    return prior + best.x.reshape(prior.shape)


class CueView(LinearView):
    """A cataloguer's cues. Their weights start from cues.toml, so they count with few examples."""

    name = "cues"

    def can_judge(self, reading: Reading) -> bool:
        return bool(reading.features.words or reading.features.appearance)

    def inputs(self, learned: Learned, reading: Reading) -> Array:
        # A model knows the cues that there were when it was trained.
        return reading.features.cue_strengths[: len(learned.get("centre", CUES))]

    def prior(self, input_count: int, genres: Sequence[str]) -> Array:
        written = [[cue.suggests.get(genre, 0) for genre in genres] for cue in CUES]
        return PRIOR_SCALE * np.array(written, float)

    def penalties(self, prior: Array) -> Array:
        return np.where(prior != 0, MEANT_PENALTY, UNMEANT_PENALTY)

    def reasons(
        self, learned: Learned, reading: Reading, pulls: Array, lexicon: Lexicon
    ) -> Iterator[Reason]:
        for cue, value, pull in zip(CUES, self.centred(learned, reading), pulls, strict=False):
            if value > 0 and cue.measure:
                yield Reason("trait", cue.name, float(value * pull))
            elif value > 0 and (found := reading.features.cues.get(cue.key)):
                phrases = sorted(found, key=lambda one: (-found[one] * len(one), one))
                quoted = (f"“{one.translate(LEFT_OPEN)}”" for one in phrases[:QUOTED_PHRASES])
                yield Reason("word", f"{cue.name}: {', '.join(quoted)}", float(value * pull))


class MeasureView(LinearView):
    """Measures, as standard scores of their logarithms, since most have a long tail."""

    scale: float

    @abstractmethod
    def measures(self, reading: Reading) -> dict[str, float]: ...

    def prepare(self, readings: Sequence[Reading]) -> Learned:
        table = np.array([self._values(one) for one in readings])
        units = np.abs(table).mean(0) / 3 + 1e-6
        damped = np.arcsinh(table / units)
        deviations = damped.std(0)
        # A measure that never varied says nothing, whatever its value in a new document.
        gains = np.divide(1, deviations, out=np.zeros_like(units), where=deviations > 1e-6)
        return {"units": units, "means": damped.mean(0), "gains": gains}

    def inputs(self, learned: Learned, reading: Reading) -> Array:
        offsets = np.arcsinh(self._values(reading) / learned["units"]) - learned["means"]
        return self.scale * np.clip(offsets * learned["gains"], -MAX_DEVIATIONS, MAX_DEVIATIONS)

    def reasons(
        self, learned: Learned, reading: Reading, pulls: Array, lexicon: Lexicon
    ) -> Iterator[Reason]:
        names = sorted(self.measures(reading))
        for name, value, pull in zip(names, self.centred(learned, reading), pulls, strict=True):
            if abs(value) > NOTABLE_DEVIATIONS * self.scale:
                level = "above" if value > 0 else "below"
                trait = SAME_TRAITS.get(name, name).capitalize()
                yield Reason("trait", f"{trait}: {level} average", float(value * pull))

    def _values(self, reading: Reading) -> Array:
        # Sorted, since a database need not keep the order of a JSON object.
        measures = self.measures(reading)
        return np.array([measures[name] for name in sorted(measures)])


class LayoutView(MeasureView):
    name = "layout"
    scale = 0.5

    def can_judge(self, reading: Reading) -> bool:
        return bool(reading.features.layout)

    def measures(self, reading: Reading) -> dict[str, float]:
        return reading.features.layout


class AppearanceView(MeasureView):
    name = "image"
    scale = 0.7

    def can_judge(self, reading: Reading) -> bool:
        return bool(reading.features.appearance)

    def measures(self, reading: Reading) -> dict[str, float]:
        return reading.features.appearance


class LatentView(LinearView):
    """Latent semantic analysis: TF-IDF of some counts, along their main directions."""

    @abstractmethod
    def counts(self, reading: Reading) -> list[tuple[float, Array]]:
        """Blocks of counts, each with its weight."""

    def can_judge(self, reading: Reading) -> bool:
        return not reading.text_problem

    def prepare(self, readings: Sequence[Reading]) -> Learned:
        readings = readings[:: 1 + len(readings) // LATENT_DOCUMENTS]
        having = sum(np.concatenate([c > 0 for _, c in self.counts(one)]) * 1 for one in readings)
        rarity = (1 + np.log((1 + len(readings)) / (1 + having))).astype(np.float32)
        table = np.array([self._terms(rarity, one) for one in readings])
        means = table.mean(0)
        table -= means
        variances, mixes = np.linalg.eigh(table @ table.T)
        kept = np.flatnonzero(variances > 1e-4)[-LATENT_DIMENSIONS:]
        axes = table.T @ (LATENT_SCALE * mixes[:, kept] / np.sqrt(variances[kept]))
        return {"rarity": rarity, "means": means, "axes": axes}

    def inputs(self, learned: Learned, reading: Reading) -> Array:
        terms = self._terms(learned["rarity"], reading)
        present = np.flatnonzero(terms)
        return terms[present] @ learned["axes"][present]

    def _terms(self, rarity: Array, reading: Reading) -> Array:
        blocks, start = [], 0
        for weight, counts in self.counts(reading):
            block = np.log1p(counts) * rarity[start : start + len(counts)]
            blocks.append(block * (weight / (float(np.linalg.norm(block)) or 1)))
            start += len(counts)
        return np.concatenate(blocks)


class TopicView(LatentView):
    name = "language"

    def counts(self, reading: Reading) -> list[tuple[float, Array]]:
        return [(1, reading.counts), (0.7, reading.prominent_counts)]

    def reasons(
        self, learned: Learned, reading: Reading, pulls: Array, lexicon: Lexicon
    ) -> Iterator[Reason]:
        offsets = self._terms(learned["rarity"], reading) - learned["means"]
        effects = (offsets * (learned["axes"] @ pulls.astype(np.float32))).reshape(2, -1).sum(0)
        present = np.flatnonzero(reading.counts)
        for place in present[np.argsort(-effects[present])[:20]]:
            yield Reason("word", lexicon.words[place], float(effects[place]))


class SequenceView(LatentView):
    name = "style"

    def counts(self, reading: Reading) -> list[tuple[float, Array]]:
        return [(1.5, reading.sequence_counts)]

    def reasons(
        self, learned: Learned, reading: Reading, pulls: Array, lexicon: Lexicon
    ) -> Iterator[Reason]:
        effect = float(self.centred(learned, reading) @ pulls)
        yield Reason("trait", "The way its sentences and lines are built", effect)
