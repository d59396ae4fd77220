"""Says what new OCR would gain, from a few pages of a volume that Tesseract reads again."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from engine.audit.lost_lines import with_lost_lines
from engine.audit.readings import Reading, better_rate, on_equal_terms
from engine.errors import InputError
from engine.reading.documents import open_file
from engine.text.layer import Layer, Source
from engine.text.scans import ScanReader
from engine.text.tesseract import Tesseract, how_to_install

SAMPLED_PAGES = 5
# New OCR is worth its time from one error fewer in a hundred characters.
WORTHWHILE = 0.01
# OCR that was made elsewhere. Tesseract would only repeat its own.
DELIVERED = (Source.FILE, Source.PDF_OCR)


class ScannedPage(NamedTuple):
    # Its picture is this page of this file.
    path: Path
    place: int
    layer: Layer


class Rereading(NamedTuple):
    layer: Layer
    # The page's, with those that its text has lost.
    characters: int
    # Estimated on equal terms. The first is None if the page cannot be judged, and the second
    # unless the new reading is better.
    before: float | None
    after: float | None


@dataclass(frozen=True)
class Gain:
    # How many were read again.
    pages: int
    # Their estimated error rate as they are, and with the new reading wherever it is better.
    before: float
    after: float

    @classmethod
    def of(cls, rereadings: Sequence[Rereading]) -> "Gain | None":
        """None if no page could be judged."""
        judged = [
            (one.characters, one.before, one.before if one.after is None else one.after)
            for one in rereadings
            if one.before is not None
        ]
        if not (characters := sum(length for length, _, _ in judged)):
            return None
        before = sum(length * rate for length, rate, _ in judged) / characters
        after = sum(length * rate for length, _, rate in judged) / characters
        return cls(len(judged), before, after)

    @property
    def is_worthwhile(self) -> bool:
        return self.before - self.after >= WORTHWHILE


def draw_sample(rates: Mapping[int, float], seed: int = 0) -> list[int]:
    """Keys of pages: one from each fifth by estimated rate, so that good and bad are both seen."""
    ranked, chance = sorted(rates, key=lambda key: (rates[key], key)), random.Random(seed)
    count = min(SAMPLED_PAGES, len(ranked))
    edges = (len(ranked) * step // max(count, 1) for step in range(count + 1))
    return sorted(chance.choice(ranked[start:end]) for start, end in pairwise(edges))


def reread(pages: Sequence[ScannedPage], tesseract: Tesseract, language: str) -> list[Rereading]:
    """A few pages of one volume, in the language that was set, if any. Each takes some seconds.

    Raises InputError, as when Tesseract lacks the volume's language.
    """
    if not pages:
        return []
    layers = _read(pages, ScanReader(tesseract, language, is_set=bool(language)))
    lacking = [layer.missing_language for layer in layers if layer.missing_language]
    if 2 * len(lacking) > len(layers):
        raise InputError(f"{how_to_install(lacking[0])}.")
    old = _estimated(pages, [page.layer for page in pages], language)
    new = _estimated(pages, layers, language)
    return [
        Rereading(now.layer, was.estimate.characters, was.estimate.cer, better_rate(was, now))
        for was, now in zip(old, new, strict=True)
    ]


def _read(pages: Sequence[ScannedPage], reader: ScanReader) -> list[Layer]:
    """The fullest page first, because it shows the language and the type best."""
    layers = {}
    for place, page in sorted(enumerate(pages), key=lambda one: -len(one[1].layer.text)):
        with open_file(page.path) as document:
            layers[place] = reader.read(document, page.place)
    return [layers[place] for place in range(len(pages))]


def _estimated(pages: Sequence[ScannedPage], layers: list[Layer], language: str) -> list[Reading]:
    estimates = on_equal_terms(layers, language)
    return [
        Reading(layer, with_lost_lines(estimate, layer, page.path, page.place))
        for page, layer, estimate in zip(pages, layers, estimates, strict=True)
    ]
