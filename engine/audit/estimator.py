"""Estimates pages' error rates from their text layers."""

from collections.abc import Sequence
from pathlib import Path

import regex

from engine.audit.estimates import Doubt, Estimate, LineEstimate
from engine.text.languages import likely_language
from engine.text.layer import Layer

DEFAULT_MODEL = Path(__file__).with_name("model.npz")
EXTRACTOR_VERSION = 1
# So many neighbouring pages of a volume are judged together, and learn from each other.
SPAN_PAGES = 50
ODD_WORD = regex.compile(r"\S*(?:\p{L}[\d^|~*#]\p{L}|\p{Ll}\p{Lu})\S*")


def estimate_pages(layers: Sequence[Layer], language: str = "") -> list[Estimate]:
    """Of up to SPAN_PAGES pages of one volume. `language` is what someone has said it is in."""
    return [_estimate(layer) for layer in layers]


def _estimate(layer: Layer) -> Estimate:
    guess, lines = likely_language(layer.text), []
    for line in layer.lines:
        doubts = tuple(Doubt(*word.span()) for word in ODD_WORD.finditer(line.text))
        lines.append(LineEstimate(len(line.text), 2.0 * len(doubts), doubts))
    if not guess:
        return Estimate("", tuple(lines), reason="Too little text")
    cer = sum(line.errors for line in lines) / sum(line.characters for line in lines)
    return Estimate(guess.tesseract_code, tuple(lines), cer, cer / 2, min(1, 2 * cer + 0.01))
