"""Catalogue ids as entries of the index, since their words alone do not tell 4/1 from 1/4.

A change here needs a migration that calls `indexing.index_names`.
"""

import hashlib
import unicodedata

from webapp.documents.search.words import words_in_order

# No word has this sign, so no search for words finds these entries.
MARK = "§"


def entries_of(catalogue_id: str) -> list[str]:
    if not catalogue_id:
        return []
    words = words_in_order(catalogue_id)
    shelves = (_entry("shelf", *words[:length]) for length in range(1, len(words) + 1))
    return [exactly(catalogue_id), *([in_the_same_words(catalogue_id)] if words else []), *shelves]


def exactly(text: str) -> str:
    """The entry of this id, in any letter case."""
    return _entry("id", unicodedata.normalize("NFD", unicodedata.normalize("NFD", text).casefold()))


def in_the_same_words(text: str) -> str:
    """The entry that “HB 4/1” shares with “hb04.1”."""
    return _entry("words", *words_in_order(text))


def on_the_shelf(text: str) -> str:
    """The entry of every id that begins with these words: “HB 4/1” for “HB 4”, but not “HB 40”."""
    return _entry("shelf", *words_in_order(text))


def _entry(*parts: str) -> str:
    # A digest is one word to both databases, and short whatever the id.
    return MARK + hashlib.blake2b(" ".join(parts).encode(), digest_size=8).hexdigest()
