"""Estimates pages' error rates from their text layers."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from engine.audit.estimates import Estimate
from engine.audit.estimating.evidence import measure, vocabularies
from engine.audit.estimating.judging import declined, judge, reason_to_decline
from engine.audit.estimating.model import EXTRACTOR_VERSION, Model
from engine.audit.estimating.pages import read_pages
from engine.audit.estimating.tallies import keys_of, recall
from engine.audit.estimating.words import Words
from engine.text.languages import iso_codes_of
from engine.text.layer import Layer
from engine.text.packing import unpack

__all__ = ["DEFAULT_MODEL", "EXTRACTOR_VERSION", "estimate_packed", "estimate_pages"]

DEFAULT_MODEL = Path(__file__).with_name("model.npz")


@cache
def _default_model() -> Model:
    return Model.load(DEFAULT_MODEL)


def estimate_packed(layers: Sequence[bytes], language: str) -> list[Estimate]:
    """For a site, which sends layers to its sandbox as it stores them."""
    return estimate_pages(list(map(unpack, layers)), language)


def estimate_pages(layers: Sequence[Layer], language: str = "") -> list[Estimate]:
    """Of up to SPAN_PAGES pages of one volume. `language` is what someone has said it is in."""
    estimates = [Estimate("", (), reason="No text")] * len(layers)
    written = [at for at, layer in enumerate(layers) if layer.lines]
    pages = read_pages([Words(layers[at].lines) for at in written], iso_codes_of(language))
    model, judged = _default_model(), {}
    for at, page, vocabulary in zip(written, pages, vocabularies(pages), strict=True):
        if reason := reason_to_decline(page):
            estimates[at] = declined(page, reason)
        else:
            judged[at] = page, measure(page, vocabulary)
    # One step at a time for all pages, so that its tables stay in the processor's cache.
    recalled = [
        recall(model.words.tallies, page.words, keys_of(page.words)) for page, _ in judged.values()
    ]
    for (at, (page, measured)), more in zip(judged.items(), recalled, strict=True):
        estimates[at] = judge(model, page, layers[at].lines, np.hstack([measured, more]))
    return estimates
