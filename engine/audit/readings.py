"""Says whether a new reading of a page is clearly better than the one that it has.

An estimate rewards text that looks like language, and a reading can look so by leaving out what
is hard or by modernising it. So the estimates decide only between readings that do neither.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from engine.audit.counting import count_errors, fold
from engine.audit.estimates import Estimate
from engine.audit.estimator import estimate_pages
from engine.text.languages import models_of
from engine.text.layer import Block, Layer, Line
from engine.text.scans import is_poor

# The new rate must be lower by so much, and by this share of the old one.
MARGIN, SHARE_OF_RATE = 0.01, 0.3
# Letters and accents beyond ASCII, but for ligatures.
OWN_LETTERS = regex.compile(r"[\p{L}\p{M}--\p{ASCII}--\ufb00-\ufb06]", regex.V1)
# One that comes so often, and in this share of the text, is the book's. A quarter must be kept.
OFTEN, OFTEN_SHARE, KEPT = 4, 0.004, 0.25
# A model for other type reads each long s as f, which often makes another word.
MORE_F = 1.4


class Reading(NamedTuple):
    layer: Layer
    estimate: Estimate


def on_equal_terms(layers: Sequence[Layer], language: str) -> list[Estimate]:
    """From the text alone, since each engine has its own scale of confidence, or none."""

    def bare(layer: Layer) -> Layer:
        return replace(layer, blocks=(Block(tuple(Line(line.text) for line in layer.lines)),))

    return estimate_pages(list(map(bare, layers)), language)


def better_rate(old: Reading, new: Reading) -> float | None:
    """The page's estimated error rate with the new reading, if that is safely better."""
    before, after = old.estimate.cer, new.estimate.cer
    if before is None or after is None or not _is_sound(old, new):
        return None
    # What the new reading does not say is wrong, even if its picture shows no lost line.
    old_text, new_text = (fold(one.layer.text).replace(" ", "") for one in (old, new))
    lost = sum(line.characters for line in new.estimate.lost)
    after += max(0, len(old_text) - len(new_text) - lost) / max(len(old_text), 1)
    # It can mend no more than it changes.
    characters, changes = count_errors(new.layer.text, old.layer.text)
    after = max(after, before - changes / max(characters, 1))
    return after if before - after >= max(MARGIN, SHARE_OF_RATE * before) else None


def _is_sound(old: Reading, new: Reading) -> bool:
    if new.layer.is_empty or new.layer.missing_language or is_poor(new.layer):
        return False
    return (
        _agree(new.estimate.language, old.estimate.language)
        and _agree(new.estimate.language, new.layer.language)
        and _keeps_letters(old.layer.text, new.layer.text)
    )


def _agree(first: str, second: str) -> bool:
    """Whether these have a language in common, or one of them is not known."""
    ours, theirs = ({models_of(code)[0] for code in one.split("+")} for one in (first, second))
    return not (first and second and ours.isdisjoint(theirs))


def _keeps_letters(old: str, new: str) -> bool:
    had, has = (Counter(OWN_LETTERS.findall(unicodedata.normalize("NFD", t))) for t in (old, new))
    often = max(OFTEN, OFTEN_SHARE * len(old))
    if any(count >= often and has[letter] < KEPT * count for letter, count in had.items()):
        return False
    # Text that the old reading lacks brings letters of its own.
    expected = old.count("f") * max(1, len(new) / max(len(old), 1))
    return len(old) < len(new) / 2 or new.count("f") <= MORE_F * expected + OFTEN
