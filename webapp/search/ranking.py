"""Puts what a search has found in order, the same on both databases."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice

import numpy as np

from webapp.search import shelfmarks
from webapp.search.finding import MANY, Ids, find, having, pages_with, words_at
from webapp.search.models import PAGE_KEYS, Words
from webapp.search.query import Query

# So many pages are read in order to score them. Others come after those.
SCORED = 1000
# BM25's constants, and the length in characters of an ordinary page as it is indexed.
SATURATION, LENGTH_WEIGHT, USUAL_LENGTH = 1.2, 0.75, 4100
# A rank is one byte. Those above this are for what a document is called.
BEST_BY_TEXT = 240
# A list shows one page of each document, and this many of its matching pages are weighed for that.
WEIGHED_A_DOCUMENT = 10
# If any of these matches, the rest are not looked at.
OPENING_PAGES = 20


def score(indexed: str, query: Query) -> float:
    length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * len(indexed) / USUAL_LENGTH
    counts = [term.count_in(indexed) for term in query.loose]
    counts += (phrase.count_in(indexed) for phrase in query.phrases)
    if query.together and query.loose and all(counts):
        counts += [query.together.count_in(indexed)] * len(counts)
    return sum(count / (count + SATURATION * length) for count in counts)


def ranked_pages(query: Query, document_ids: Sequence[int] | Ids) -> Ids:
    """The keys of all the matching pages, the best first."""
    return best_first(pages_with(query, document_ids), query)


def best_first(keys: Ids, query: Query) -> Ids:
    """Of pages, given in order."""
    keys = _by_promise(keys)
    scores = _scores(keys[:SCORED], query)
    return np.append(keys[:SCORED][np.argsort(-scores, kind="stable")], keys[SCORED:])


def _by_promise(keys: Ids) -> Ids:
    """Given in order. If they are too many to score, the documents with most come first."""
    if len(keys) <= SCORED:
        return keys
    starts = np.flatnonzero(np.diff(keys // PAGE_KEYS, prepend=-1))
    counts = np.diff(starts, append=len(keys))
    # Numbers of two bytes are sorted by radix.
    places = (-counts).clip(-(2**15)).astype(np.int16)
    return keys[np.argsort(np.repeat(places, counts), kind="stable")]


def _scores(keys: Ids, query: Query) -> np.ndarray:
    found = {key: score(words, query) for key, words in words_at(keys.tolist())}
    return np.array([found.get(key, 0) for key in keys.tolist()])


def ranks_of(
    typed: str, found: Sequence[int], *, in_text: bool, names: int = Words.NAMES
) -> dict[int, int]:
    """By document, the higher the better. Empty if nothing sets any apart."""
    query = Query.of(typed)
    if len(found) < 2:
        return {}
    ranks = _by_text(query, found) if in_text and len(found) <= MANY else {}
    entries = (
        shelfmarks.on_the_shelf,
        shelfmarks.titled,
        shelfmarks.in_the_same_words,
        shelfmarks.exactly,
    )
    named = [
        find(query, in_text=False, within=np.array(found), names=names) if in_text else [],
        *(having(one(typed), names) for one in entries),
    ]
    for rank, ids in enumerate(named, BEST_BY_TEXT + 1):
        # Sorting keeps a list from walking its index, so only where it sets a few apart.
        if len(ids) < MANY:
            ranks |= dict.fromkeys(ids, rank)
    # The last needs a byte too, or it would come after the others that have no rank.
    return ranks and {max(found): 0} | ranks


def _by_text(query: Query, found: Sequence[int]) -> dict[int, int]:
    """By its best page, and by how many more it has."""
    # Phrases are not looked for again, except on the pages that are scored.
    keys = _by_promise(pages_with(Query(query.terms), found))
    documents, places, counts = np.unique(
        keys // PAGE_KEYS, return_inverse=True, return_counts=True
    )
    best = np.zeros(len(documents))
    np.maximum.at(best, places[:SCORED], _scores(keys[:SCORED], query))
    merits = best / (len(query.loose) + len(query.phrases)) + 0.15 * np.log(counts)
    ranks = 1 + merits / merits.max(initial=1e-9) * (BEST_BY_TEXT - 1)
    return dict(zip(documents.tolist(), ranks.astype(int).tolist(), strict=True))


def best_pages(query: Query, page_counts: Mapping[int, int]) -> dict[int, int]:
    """For these documents, the number of a page that has every word, or else the longest."""
    best: dict[int, tuple[float, int]] = {}
    longest = sorted(query.terms, key=lambda term: -len(term.word))
    fallbacks = [Query(one.terms, (one,)) for one in query.phrases] or [
        Query((t,)) for t in longest
    ]
    # Reading a few documents' pages is quicker than asking the index for a common word.
    keys = [
        pk * PAGE_KEYS + number
        for pk, count in page_counts.items()
        for number in range(1, 1 + min(count, OPENING_PAGES))
    ]
    opening = list(words_at(keys))
    for asked in [query, *(fallbacks if len(query.terms) > 1 else ())]:
        left = (row for row in opening if row[0] // PAGE_KEYS not in best)
        met = [(key, words) for key, words in left if asked.is_met_by(words)]
        done = best.keys() | {key // PAGE_KEYS for key, _ in met}
        longer = [pk for pk, n in page_counts.items() if n > OPENING_PAGES and pk not in done]
        for key, words in [*met, *_first_found(asked, longer)]:
            pk, number = divmod(key, PAGE_KEYS)
            best[pk] = max(best.get(pk, (-1, 0)), (score(words, query), -number))
    return {pk: -number for pk, (_, number) in best.items()}


def _first_found(query: Query, document_ids: Sequence[int]) -> Iterator[tuple[int, str]]:
    by_document = groupby(pages_with(query, document_ids).tolist(), lambda key: key // PAGE_KEYS)
    return words_at([key for _, own in by_document for key in islice(own, WEIGHED_A_DOCUMENT)])
