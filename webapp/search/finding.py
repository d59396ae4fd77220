"""Asks the database's full-text index, which migration 0001 describes, for documents and pages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import reduce
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BinaryField, F, Func, IntegerField, Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, In
from numpy.typing import NDArray

from webapp.search.models import PAGE_KEYS, PageWords, Words
from webapp.search.query import Phrase, Query, Term
from webapp.search.words import SHORTEST_BEGINNING, beginnings_of

# Beyond this, walking a list's own index is quicker than looking each document up.
MANY = 20_000
# Up to this, PostgreSQL checks the documents that are left sooner than it lists a common word's.
FEW = 1000
# Pages, whose words are held in memory meanwhile.
READ_AT_ONCE = 2000

Ids = NDArray[np.int64]


def find(query: Query, *, in_text: bool = True) -> list[int]:
    """The ids of the documents, in any collection, that have every word and phrase somewhere.

    They are fetched once, because a list both counts and pages its rows.
    """
    found = None
    # The longest is likely the rarest, and may end the search.
    for term in sorted(query.terms, key=lambda term: -len(term.word)):
        holders = _holders(term, in_text, found)
        found = holders if found is None else found[np.isin(found, holders)]
        if not found.size:
            return []
    if found is None:
        return []
    for phrase in (one for one in query.phrases if not one.is_one_entry):
        named = np.isin(found, _named_with(phrase, found))
        pages = pages_with(Query(phrase.terms, (phrase,)), found[~named] if in_text else [])
        found = found[named | np.isin(found, pages // PAGE_KEYS)]
    return np.unique(found).tolist()


def having(entry: str) -> list[int]:
    """The ids of the documents, in any collection, that have this entry of `shelfmarks`."""
    return _holders(Term(entry, is_exact=True), False, None).tolist()


def _holders(term: Term, in_text: bool, within: Ids | None) -> Ids:
    last_part = Words.PARTS if in_text else Words.NAMES
    if connection.vendor == "sqlite":
        found = _ids(
            f"SELECT group_concat(rowid / {Words.PARTS}) FROM search_words_index "
            f"WHERE search_words_index MATCH %s AND rowid %% {Words.PARTS} <= %s",
            [_spelled(term), last_part],
        )
    else:
        few = within.tolist() if within is not None and within.size <= FEW else None
        found = _ids(
            "SELECT string_agg(document_id::text, ',') FROM search_words "
            "WHERE vector @@ %s::tsquery AND part <= %s "
            "AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[]))",
            [_spelled(term), last_part, few, few],
        )
    if not term.halves:
        return found
    # One at a time, since they may be in different parts.
    each = [_holders(half, in_text, within) for half in term.halves]
    return np.append(found, reduce(np.intersect1d, each))


def _named_with(phrase: Phrase, document_ids: Ids) -> list[int]:
    holders = (_holders(term, False, document_ids) for term in phrase.terms)
    candidates = reduce(np.intersect1d, holders, document_ids).tolist()
    rows = Words.objects.filter(listed("document", candidates), part=Words.NAMES)
    return [pk for pk, words in rows.values_list("document", "words") if phrase.count_in(words)]


def pages_with(query: Query, document_ids: Sequence[int] | Ids) -> Ids:
    """In order, the keys of these documents' pages that have every word and phrase."""
    ids = np.asarray(document_ids, np.int64)
    if not (query.terms and ids.size):
        return np.zeros(0, np.int64)
    first, last = int(ids.min()) * PAGE_KEYS, (int(ids.max()) + 1) * PAGE_KEYS
    if connection.vendor == "sqlite":
        keys = _ids(
            "SELECT group_concat(rowid) FROM search_pagewords_index "
            "WHERE search_pagewords_index MATCH %s AND rowid BETWEEN %s AND %s",
            [_expression(query), first, last],
        )
    else:
        few = ids.tolist() if ids.size <= FEW else None
        keys = _ids(
            "SELECT string_agg(key::text, ',') FROM search_pagewords "
            "WHERE vector @@ %s::tsquery AND key + 0 BETWEEN %s AND %s "
            "AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[]))",
            [_expression(query), first, last, few, few],
        )
    keys = keys[np.isin(keys // PAGE_KEYS, ids)]
    # The index gives the pages that have a phrase's words, and their text says if it is there.
    if phrases := [phrase for phrase in query.phrases if not phrase.is_one_entry]:
        read = words_at(keys.tolist())
        met = (key for key, words in read if all(one.count_in(words) for one in phrases))
        keys = np.fromiter(met, np.int64)
    return np.sort(keys, kind="stable")


def words_at(keys: Sequence[int]) -> Iterator[tuple[int, str]]:
    for start in range(0, len(keys), READ_AT_ONCE):
        rows = PageWords.objects.filter(listed("key", keys[start : start + READ_AT_ONCE]))
        yield from rows.values_list("key", "words")


def _expression(query: Query) -> str:
    both, either = (" AND ", " OR ") if connection.vendor == "sqlite" else (" & ", " | ")
    return both.join(
        f"({_spelled(term)}{either}({both.join(map(_spelled, term.halves))}))"
        if term.halves
        else _spelled(term)
        for term in query.terms
    )


def _spelled(term: Term) -> str:
    if term.is_beginning and len(term.word) == SHORTEST_BEGINNING:
        term = Term(beginnings_of([term.word])[0], is_exact=True)
    if connection.vendor == "sqlite":
        return f'"{term.word}"{"*" if term.is_beginning else ""}'
    return f"'{term.word}'{':*' if term.is_beginning else ''}"


def ids_of(rows: QuerySet) -> Ids:
    """In no order, and five times sooner than as a list."""
    try:
        sql, parameters = rows.order_by().values("id").query.sql_with_params()
    except EmptyResultSet:
        return np.zeros(0, np.int64)
    joined = "group_concat(id)" if connection.vendor == "sqlite" else "string_agg(id::text, ',')"
    return _ids(f"SELECT {joined} FROM ({sql}) AS found", parameters)


def _ids(sql: str, parameters: Sequence[Any]) -> Ids:
    """From a query that gives them as one text, which is far quicker than a row for each."""
    is_sqlite = connection.vendor == "sqlite"
    with nullcontext() if is_sqlite else transaction.atomic(), connection.cursor() as cursor:
        if not is_sqlite:
            # For a common word the planner would unpack every vector, whose size it does not count.
            # So would a bitmap that outgrew its memory.
            cursor.execute(
                "SET LOCAL enable_seqscan = off; SET LOCAL work_mem = '64MB'; SET LOCAL jit = off"
            )
        cursor.execute(sql, parameters)
        return np.fromstring(cursor.fetchone()[0] or "", dtype=np.int64, sep=",")


def among(field: str, ids: Sequence[int]) -> Q:
    """Like `field__in`, with one parameter however many ids there are."""
    if len(ids) > MANY:
        # PostgreSQL would expect an equality to keep very few rows.
        return Q(GreaterThan(_byte(field, ids, 1), b"\0"))
    return listed(field, ids)


def listed(field: str, ids: Sequence[int]) -> Q:
    if connection.vendor == "sqlite":
        return Q(In(F(field), RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])))
    return Q(In(F(field), RawSQL("SELECT unnest(%s::bigint[])", [f"{{{json.dumps(ids)[1:-1]}}}"])))


def byte_of(field: str, values: Mapping[int, int]) -> Func:
    """Reads one byte for each id, from 1, so the database has nothing to sort or hash first.

    It is empty or 0 for an id that has none.
    """
    return _byte(field, list(values), list(values.values()))


def _byte(field: str, ids: Sequence[int], values: Sequence[int] | int) -> Func:
    places = np.array(ids)
    row = np.zeros(places.max() + 1, np.uint8)
    row[places] = values
    place = Cast(field, IntegerField())
    return Func(Value(row[1:].tobytes()), place, 1, function="substr", output_field=BinaryField())
