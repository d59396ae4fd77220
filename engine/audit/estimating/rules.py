"""What is known of some words that the training pages have too few of to teach."""

import unicodedata
from functools import cache

import numpy as np
import regex

from engine.audit.estimating.hashing import after, before, mapped
from engine.audit.estimating.words import Kind, Words

# As the names of their letters begin. All other scripts count as one.
SPACED_SCRIPTS = ("LATIN", "GREEK", "CYRILLIC")
LATIN, OTHER = 0, len(SPACED_SCRIPTS)
LEAST_LETTERS = 4
# A longer one is several that have lost their spaces.
LONGEST_WORD, USUAL_WORD = 40, 6
ROMAN_NUMBER = regex.compile("m{0,3}(cm|cd|d?c{0,4})(xc|xl|l?x{0,4})(ix|iv|v?i{0,3})")
SUSPECT = 0.1
# The errors, and the chance of any, of a word that nothing speaks against.
HARMLESS = 0.005


@cache
def _script(code: int) -> int:
    name = unicodedata.name(chr(code), "").partition(" ")[0]
    return SPACED_SCRIPTS.index(name) if name in SPACED_SCRIPTS else OTHER


def overrule(words: Words, answers: np.ndarray) -> np.ndarray:
    """From each token's expected errors and chance of any, to the same."""
    answers, is_letter = answers.copy(), words.kinds <= Kind.CAPITAL
    scripts = mapped(words.codes, _script)
    counts = np.bincount(scripts[is_letter], minlength=1)
    if (main := counts.argmax()) != OTHER:
        is_run_on = words.is_word & (words.lengths > LONGEST_WORD)
        answers[is_run_on, 0], answers[is_run_on, 1] = words.lengths[is_run_on] / USUAL_WORD, 1
    if counts.sum() > counts[main]:
        # Latin letters are left out: they are also what engines make of print they cannot read.
        is_foreign = words.is_word & (
            words.total(is_letter & ((scripts == main) | (scripts == LATIN))) == 0
        )
        is_long = is_foreign & (words.lengths >= LEAST_LETTERS)
        answers[is_foreign & (is_long | before(is_long) | after(is_long))] = HARMLESS
    bare = words.bare
    for at in np.flatnonzero((answers[:, 1] > SUSPECT) & (words.lengths >= LEAST_LETTERS)):
        letters = bare.codes[bare.starts[at] : bare.ends[at]].tolist()
        if ROMAN_NUMBER.fullmatch("".join(map(chr, letters))):
            answers[at] = HARMLESS
    return answers
