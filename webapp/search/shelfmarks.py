"""Catalogue ids and titles as entries of the index, since words alone do not tell 4/1 from 1/4.

A change here needs a migration that calls `indexing.index_names` and `records.shown.index_shown`.
"""

import hashlib
import unicodedata
from collections.abc import Mapping

from engine.reading.names import page_name
from webapp.search.words import whole, words_in_order

# No word has this sign, so no search for words finds these entries.
MARK = "§"


def entries_of(catalogue_id: str) -> list[str]:
    if not catalogue_id:
        return []
    words = words_in_order(catalogue_id)
    shelves = (_entry("shelf", *words[:length]) for length in range(1, len(words) + 1))
    return [exactly(catalogue_id), *([in_the_same_words(catalogue_id)] if words else []), *shelves]


def titles_of(fields: Mapping[str, str]) -> list[str]:
    """A title also counts without its subtitle, and a file's name without its ending."""
    title, name = fields["title"], fields["name"]
    texts = (title, title.partition(":")[0], name, page_name(name))
    return list(dict.fromkeys(titled(text) for text in texts if text))


def titled(text: str) -> str:
    return _entry("title", *map(whole, words_in_order(text)))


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
