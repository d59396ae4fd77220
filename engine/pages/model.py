"""A page model: what it finds on a page, and how it is kept in a file."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.geometry import Box
from engine.learning.model_file import ModelFile
from engine.pages.features import EXTRACTOR_VERSION, PageFeatures
from engine.pages.svm import Svm

ANALYSIS = "pages"
METHOD = "layout-svm"
SHIPPED_MODEL = Path(__file__).with_name("footnotes.npz")
THRESHOLD = 0.5


class Kind(StrEnum):
    FOOTNOTE = "footnote"
    TABLE = "table"


@dataclass(frozen=True)
class Region:
    kind: Kind
    confidence: float
    box: Box


@dataclass(frozen=True)
class Finding:
    """What a model says of one page."""

    # Given whether or not the page passes the threshold.
    footnote_confidence: float
    regions: tuple[Region, ...] = ()

    def has(self, kind: Kind) -> bool:
        return any(region.kind == kind for region in self.regions)


@dataclass(frozen=True)
class PageModel:
    svm: Svm
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Stored with each result. It changes whenever the model is trained anew."""
        return f"{METHOD}-{hashlib.sha256(self.svm.weights.tobytes()).hexdigest()[:8]}"

    def find(self, page: PageFeatures | None) -> Finding:
        if page is None:
            return Finding(0.0)
        confidence = round(self.svm.probability(page.values), 4)
        if confidence < THRESHOLD:
            return Finding(confidence)
        return Finding(confidence, (Region(Kind.FOOTNOTE, confidence, page.foot),))

    def save(self, path: Path) -> None:
        ModelFile(
            ANALYSIS,
            METHOD,
            EXTRACTOR_VERSION,
            arrays=vars(self.svm),
            parameters={},
            training=self.training,
            scores=self.scores,
        ).save(path)

    @classmethod
    def load(cls, path: Path = SHIPPED_MODEL) -> "PageModel":
        file = ModelFile.load(path, ANALYSIS)
        if file.method != METHOD:
            raise InputError(f"This Pressmark has no page method “{file.method}”. Upgrade it.")
        file.require_extractor(EXTRACTOR_VERSION)
        try:
            return cls(Svm(**file.arrays), file.training, file.scores)
        except TypeError:
            raise InputError("This model file is damaged. Copy or train it again.") from None
