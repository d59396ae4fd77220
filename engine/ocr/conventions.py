"""Errors that may only be two ways of writing down the same print, such as ſ and s.

They can decide a ranking: an engine that joins broken words loses two characters at each.
"""

from collections import Counter
from collections.abc import Mapping

import regex

from engine.ocr.confusions import Confusion
from engine.ocr.foldings import FOLDINGS
from engine.ocr.rules import Rules
from engine.ocr.text import characters, normalise
from engine.text.letter_forms import HYPHEN

# A wrong case, accent or punctuation mark is a misreading, so those foldings are not here.
CONVENTIONS = ("hyphens", "historical", "joiners")
# A confusion has no line ends: they have become spaces.
HYPHEN_PATTERNS = (regex.compile(HYPHEN), regex.compile(f"({HYPHEN} )?"))


def errors_by_convention(confusions: Mapping[Confusion, int], rules: Rules) -> Counter[str]:
    """Roughly how many character errors each folding that is not in use would overlook."""
    unused = [name for name in CONVENTIONS if name not in rules.foldings]
    errors: Counter[str] = Counter()
    for confusion, count in confusions.items():
        if name := next((name for name in unused if _is_overlooked(confusion, name)), None):
            errors[name] += count * max(len(characters(side)) for side in confusion)
    return errors


def _is_overlooked(confusion: Confusion, name: str) -> bool:
    if name == "hyphens":
        return any(all(map(pattern.fullmatch, confusion)) for pattern in HYPHEN_PATTERNS)
    both = "".join(confusion)
    if FOLDINGS[name].apply(both) == both:
        return False
    # Between letters, since normalising strips the spaces at a text's ends.
    truth, output = (normalise(FOLDINGS[name].apply(f"x{side}x")) for side in confusion)
    return truth == output
