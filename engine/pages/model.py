"""A page model: a detector for each kind, a library's corrections to them, and their file."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from engine.errors import InputError
from engine.learning.correction import Array, Correction, Inputs, softmax
from engine.learning.model_file import ModelFile
from engine.pages import footnotes
from engine.pages.findings import EXTRACTOR_VERSION, FIRST_KINDS, Candidate, Finding, Kind, Regions
from engine.pages.illustrations.detector import Detector as IllustrationDetector
from engine.pages.illustrations.features import measure as measure_illustrations
from engine.pages.tables.detector import Detector as TableDetector
from engine.pages.tables.features import measure as measure_tables
from engine.pages.view import PageView

ANALYSIS = "pages"
METHOD = "layout-trees"
SHIPPED_MODEL = Path(__file__).with_name("default.npz")
# Models from this version on still read the measures.
OLDEST_EXTRACTOR = 3
CHECKSUM_DIGITS = 16
# Evidence further than this many deviations from the usual counts no more.
EVIDENCE_REACH = 3

# Each kind's features of one page.
Measures = dict[Kind, Any]


class Detector(Protocol):
    @property
    def threshold(self) -> float: ...

    def find(self, features: Any) -> Candidate: ...

    def to_arrays(self) -> dict[str, Array]: ...

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Detector": ...


DETECTORS: dict[Kind, type[Detector]] = {
    Kind.FOOTNOTE: footnotes.Detector,
    Kind.TABLE: TableDetector,
    Kind.ILLUSTRATION: IllustrationDetector,
}
MEASURERS: dict[Kind, Callable[[PageView], Any]] = {
    Kind.FOOTNOTE: footnotes.measure,
    Kind.TABLE: measure_tables,
    Kind.ILLUSTRATION: measure_illustrations,
}


def measure(view: PageView, kinds: Iterable[Kind] = Kind) -> Measures:
    return {kind: MEASURERS[kind](view) for kind in kinds}


def page_checksum(sha256: str, index: int) -> str:
    """What a model remembers of a page that it was trained on."""
    return f"{sha256[:CHECKSUM_DIGITS]}:{index}"


@dataclass(frozen=True)
class OperatingPoint:
    """What to expect of a threshold, from cross-validation."""

    threshold: float
    recall: float
    false_alarms: float
    precision: float


@dataclass(frozen=True)
class EvidenceScale:
    """A detector's evidence on the pages that it was trained on."""

    mean: Array
    deviation: Array

    @classmethod
    def of(cls, candidates: Sequence[Candidate]) -> Self:
        evidence = np.array([one.evidence for one in candidates if one.evidence])
        return cls(evidence.mean(axis=0), evidence.std(axis=0).clip(1e-3))

    def inputs(self, candidates: Sequence[Candidate]) -> Inputs:
        """The columns of the scores are "no" and "yes"."""
        scores = np.array([(1 - one.confidence, one.confidence) for one in candidates])
        # A newer detector may have appended evidence of which this scale knows nothing.
        known = np.array([one.evidence[: len(self.mean)] for one in candidates])
        evidence = (known - self.mean) / self.deviation
        return Inputs(scores, scores, evidence.clip(-EVIDENCE_REACH, EVIDENCE_REACH))


@dataclass(frozen=True)
class PageModel:
    # A model that is older than a kind, or had no labels for it, lacks its detector.
    detectors: Mapping[Kind, Detector]
    scales: Mapping[Kind, EvidenceScale]
    curves: dict[Kind, list[OperatingPoint]]
    # Only a library's own model has any.
    corrections: Mapping[Kind, Correction] = field(default_factory=dict)
    checksums: frozenset[str] = frozenset()
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def name(self) -> str:
        """Stored with each result. It changes whenever the weights do."""
        weights = b"".join(array.tobytes() for _, array in sorted(self._arrays().items()))
        return f"{METHOD}-{hashlib.sha256(weights).hexdigest()[:8]}"

    @property
    def thresholds(self) -> dict[Kind, float]:
        return {kind: round(float(one.threshold), 4) for kind, one in self.detectors.items()}

    def find(self, measures: Measures) -> Finding:
        found = Finding(
            {k: d.find(measures[k]) for k, d in self.detectors.items() if k in measures}
        )
        # Rounded as a site stores it, so that the site and the command agree.
        return self.rescore(Finding.from_record(found.as_record()))

    def rescore(self, finding: Finding) -> Finding:
        """A finding of the bare detectors, as this model judges it."""
        corrected = {kind: self._corrected(kind, one) for kind, one in finding.candidates.items()}
        return replace(finding, candidates=corrected)

    def kinds_in(self, finding: Finding) -> frozenset[Kind]:
        return frozenset(self.regions_in(finding))

    def regions_in(self, finding: Finding) -> Regions:
        return {
            kind: finding[kind].outlined(threshold)
            for kind, threshold in self.thresholds.items()
            if finding[kind].confidence >= threshold
        }

    def to_file(self) -> ModelFile:
        parameters = {
            "curves": {kind: list(map(asdict, curve)) for kind, curve in self.curves.items()},
            "checksums": sorted(self.checksums),
        }
        arrays = self._arrays()
        return ModelFile(
            ANALYSIS, METHOD, EXTRACTOR_VERSION, arrays, parameters, self.training, self.scores
        )

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        if file.method != METHOD:
            raise InputError(f"This Pressmark has no page method “{file.method}”. Upgrade it.")
        file.require_extractor(EXTRACTOR_VERSION, OLDEST_EXTRACTOR)

        def arrays(part: str, kind: Kind) -> dict[str, Array]:
            start = f"{part}.{kind}."
            return {n.removeprefix(start): a for n, a in file.arrays.items() if n.startswith(start)}

        try:
            curves = file.parameters["curves"]
            kinds = [kind for kind in Kind if kind in FIRST_KINDS or kind in curves]
            return cls(
                {k: DETECTORS[k].from_arrays(arrays("detector", k)) for k in kinds},
                {kind: EvidenceScale(**arrays("scale", kind)) for kind in kinds},
                {kind: [OperatingPoint(**point) for point in curves[kind]] for kind in kinds},
                {kind: Correction(**own) for kind in kinds if (own := arrays("correction", kind))},
                frozenset(file.parameters["checksums"]),
                file.training,
                file.scores,
            )
        except (KeyError, TypeError):
            raise InputError("This model file is damaged. Copy or train it again.") from None

    def _corrected(self, kind: Kind, candidate: Candidate) -> Candidate:
        if kind not in self.corrections or not can_correct(candidate):
            return candidate
        log_odds = self.corrections[kind].log_odds(self.scales[kind].inputs([candidate]))
        return candidate.corrected_to(round(float(softmax(log_odds)[0, 1]), 4))

    def _arrays(self) -> dict[str, Array]:
        parts = {
            "detector": {kind: one.to_arrays() for kind, one in self.detectors.items()},
            "scale": {kind: vars(one) for kind, one in self.scales.items()},
            "correction": {kind: vars(one) for kind, one in self.corrections.items()},
        }
        return {
            f"{part}.{kind}.{name}": np.asarray(array)
            for part, by_kind in parts.items()
            for kind, arrays in by_kind.items()
            for name, array in arrays.items()
        }


def can_correct(candidate: Candidate) -> bool:
    """Where a detector has nothing to outline, no label can make it find something."""
    return bool(candidate.boxes and candidate.evidence)


def load_model(path: Path | None = None) -> PageModel:
    """The model in that file, or else the shipped one. Each process reads a file once."""
    return _load(path or SHIPPED_MODEL)


@lru_cache(maxsize=8)
def load_for_shipped_findings(path: Path | None) -> PageModel:
    """Its corrections, over the shipped detectors with their thresholds."""
    own, shipped = load_model(path), load_model()
    # The curves of a model that was built on earlier detectors say nothing of these.
    is_built_on_them = own.training.get("base") == shipped.name
    return replace(
        own,
        detectors=shipped.detectors,
        scales={**shipped.scales, **own.scales},
        curves=own.curves if is_built_on_them else shipped.curves,
    )


@lru_cache(maxsize=8)
def _load(path: Path) -> PageModel:
    return PageModel.from_file(ModelFile.load(path, ANALYSIS))
