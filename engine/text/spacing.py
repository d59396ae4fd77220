"""Joins words and lines where a file does not say whether a space stands between them."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# The Unicode blocks of scripts that are written without spaces between words.
UNSPACED_BLOCKS = (
    "\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    "\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf\uaa60-\uaadf"  # Khmer, the Tai scripts
    "\u1b00-\u1b7f\ua980-\ua9ff"  # Balinese, Javanese
    "\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff\U000e0100-\U000e01ef"  # Han
    "\u3040-\u312f\u31a0-\u31ff\U0001b000-\U0001b16f\ua000-\ua4cf"  # Kana, Bopomofo, Yi
    "\u3001-\u303f\ufe10-\ufe1f\ufe30-\ufe4f\uff01-\uff9f"  # Their punctuation and wide forms
)
# These two take long to compile, so that waits for a text which needs them.
UNSPACED = f"[{UNSPACED_BLOCKS}]"
# Korean has spaces, also between words that it writes in Han characters.
HANGUL = "[\u1100-\u11ff\u3130-\u318f\uac00-\ud7ff]"
# Rules out European and Indian scripts, with their punctuation.
MAY_BE_UNSPACED = re.compile("[^\0-\u0dff\u1c00-\u2e7f]")


def has_unspaced(text: str) -> bool:
    return bool(MAY_BE_UNSPACED.search(text) and re.search(UNSPACED, text))


def join_words(words: Sequence[str]) -> str:
    text = " ".join(words)
    return _joined(words, " ") if has_unspaced(text) and not re.search(HANGUL, text) else text


def join_lines(lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return _joined(lines, "\n") if has_unspaced(text) else text


def _joined(parts: Sequence[str], gap: str) -> str:
    filled = list(filter(None, parts))
    rest = (after if _run_on(before, after) else gap + after for before, after in pairwise(filled))
    return "".join([filled[0], *rest])


def _run_on(before: str, after: str) -> bool:
    """Digits and common punctuation follow the script beside them."""
    others = re.sub(UNSPACED, "", before[-1] + after[0])
    if len(others) == 2 or re.search(HANGUL, before + after):
        return False
    return not others or unicodedata.category(others)[0] not in "LM"
