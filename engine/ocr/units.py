"""Cuts a normalised text into what is counted: characters and, in Indian scripts, aksharas."""

from collections.abc import Sequence

import regex

from engine.ocr.text import characters, on_one_line

# Devanagari to Malayalam lie side by side in Unicode.
INDIAN_LETTER = regex.compile(r"[\u0900-\u0d7f](?<=\p{L})")
VIRAMAS = "\u094d\u09cd\u0a4d\u0acd\u0b4d\u0bcd\u0c4d\u0ccd\u0d4d"
CONJUNCT = regex.compile(rf"[{VIRAMAS}][\p{{M}}\u200d]*\p{{L}}")
# Unicode's clusters end at the virama in Kannada, Gurmukhi and Tamil. An akshara goes on to the
# next consonant in the first two, and in Tamil's kṣa and śrī.
AKSHARA = regex.compile(
    r"""(?:
        \X(?<=\u0ccd\u200d?)(?=[\u0c95-\u0cb9\u0cde])
      | \X(?<=\u0a4d\u200d?)(?=[\u0a15-\u0a39\u0a5c\u0a5e])
      | \u0b95\u0bcd(?=\u0bb7)
      | [\u0bb6\u0bb8]\u0bcd(?=\u0bb0\u0bc0)
    )*\X""",
    regex.VERBOSE,
)
CLUSTER_SPLITTING_VIRAMA = regex.compile("[\u0a4d\u0bcd\u0ccd]")
# Only these can share a cluster with a neighbour, in a text whose line ends are spaces.
JOINING = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}]")


def character_units(text: str) -> Sequence[str]:
    """Grapheme clusters. Where each is one code point, the text itself, which is far quicker."""
    line = on_one_line(text)
    return characters(line) if JOINING.search(line) else line


def has_indian_script(text: str) -> bool:
    return INDIAN_LETTER.search(text) is not None


def aksharas_are_clusters(text: str) -> bool:
    return CLUSTER_SPLITTING_VIRAMA.search(text) is None


def aksharas(text: str) -> list[str]:
    """Like grapheme clusters, but with every conjunct whole."""
    return AKSHARA.findall(on_one_line(text))


def is_conjunct(akshara: str) -> bool:
    return CONJUNCT.search(akshara) is not None
