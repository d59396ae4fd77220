"""Asks the database's full-text index, which migration 0001 describes, for documents and pages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import reduce
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BinaryField, F, Func, IntegerField, Model, Q, QuerySet, Value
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
# So few documents' words are read sooner than the index lists a common word's documents.
READ_INSTEAD = 100
# Pages, whose words are held in memory meanwhile.
READ_AT_ONCE = 2000

Ids = NDArray[np.int64]
# The first and the last part of `Words`.
Parts = tuple[int, int]


def find(
    query: Query, *, in_text: bool = True, within: Ids | None = None, names: int = Words.NAMES
) -> list[int]:
    """The ids of the documents, in any collection, that have every word and phrase somewhere.

    They are fetched once, because a list both counts and pages its rows. Those that are not
    `within` may be left out. `names` is the part of `Words` that is searched besides the text.
    """
    if not query.terms:
        return []
    found = within if in_text else _rows(query.terms, (names, names), within)
    # One at a time, as they may be in different parts. Numbers and long words are rarest.
    rarest_first = sorted(query.terms, key=lambda term: (not term.word.isdigit(), -len(term.word)))
    parts = min(names, Words.NAMES + 1), max(names, Words.SHOWN - 1)
    for term in rarest_first if in_text else ():
        holders = _holders(term, parts, found)
        found = holders if found is None else _both(found, holders)
        if not found.size:
            break
    if found is None or not found.size:
        return []
    for phrase in (one for one in query.phrases if not one.is_one_entry):
        named = np.isin(found, _named_with(phrase, names, found))
        pages = pages_with(Query(phrase.terms, (phrase,)), found[~named] if in_text else [])
        found = found[named | np.isin(found, pages // PAGE_KEYS)]
    # NumPy's `unique` takes twenty times as long.
    return np.flatnonzero(np.bincount(found)).tolist()


def having(entry: str, names: int = Words.NAMES) -> list[int]:
    """The ids of the documents, in any collection, that have this entry of `shelfmarks`."""
    return _rows([Term(entry, is_exact=True)], (names, names)).tolist()


def _both(some: Ids, others: Ids) -> Ids:
    return some[np.isin(some, others)]


def _holders(term: Term, parts: Parts, within: Ids | None) -> Ids:
    found = _rows([Term(term.word, term.is_exact)], parts, within)
    if not term.halves:
        return found
    return np.append(found, reduce(_both, (_holders(half, parts, within) for half in term.halves)))


def _rows(terms: Sequence[Term], parts: Parts, within: Ids | None = None) -> Ids:
    """The document of each part that has all the terms. It may include some not `within`."""
    if within is not None and within.size <= READ_INSTEAD:
        rows = Words.objects.filter(listed("document", within.tolist()), part__range=parts)
        read, query = rows.values_list("document", "words").iterator(10), Query(tuple(terms))
        return np.array([pk for pk, words in read if query.is_met_by(words)], np.int64)
    if connection.vendor == "sqlite":
        return _ids(
            f"SELECT group_concat(rowid / {Words.PARTS}) FROM search_words_index "
            f"WHERE search_words_index MATCH %s AND rowid %% {Words.PARTS} BETWEEN %s AND %s",
            [_expression(terms), *parts],
        )
    few = within.tolist() if within is not None and within.size <= FEW else None
    return _ids(
        "SELECT string_agg(document_id::text, ',') FROM search_words "
        "WHERE vector @@ %s::tsquery AND part BETWEEN %s AND %s "
        "AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[]))",
        [_expression(terms), *parts, few, few],
    )


def _named_with(phrase: Phrase, names: int, document_ids: Ids) -> list[int]:
    candidates = _both(document_ids, _rows(phrase.terms, (names, names), document_ids)).tolist()
    rows = Words.objects.filter(listed("document", candidates), part=names)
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
            [_expression(query.terms), first, last],
        )
    else:
        few = ids.tolist() if ids.size <= FEW else None
        keys = _ids(
            "SELECT string_agg(key::text, ',') FROM search_pagewords "
            "WHERE vector @@ %s::tsquery AND key + 0 BETWEEN %s AND %s "
            "AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[]))",
            [_expression(query.terms), first, last, few, few],
        )
    keys = keys[np.isin(keys // PAGE_KEYS, ids)]
    # The index gives the pages that have a phrase's words, and their text says if it is there.
    if phrases := [phrase for phrase in query.phrases if not phrase.is_one_entry]:
        read = words_at(keys.tolist())
        met = (key for key, words in read if all(one.count_in(words) for one in phrases))
        keys = np.fromiter(met, np.int64)
    return np.sort(keys, kind="stable")


def rows_with(model: type[Model], terms: Sequence[Term]) -> Ids:
    """Of another app's table, whose `words` are indexed as a page's are."""
    table = model._meta.db_table
    if connection.vendor == "sqlite":
        sql = f"SELECT group_concat(rowid) FROM {table}_index WHERE {table}_index MATCH %s"
    else:
        sql = f"SELECT string_agg(id::text, ',') FROM {table} WHERE vector @@ %s::tsquery"
    return _ids(sql, [_expression(terms)])


def words_at(keys: Sequence[int]) -> Iterator[tuple[int, str]]:
    for start in range(0, len(keys), READ_AT_ONCE):
        rows = PageWords.objects.filter(listed("key", keys[start : start + READ_AT_ONCE]))
        yield from rows.values_list("key", "words")


def _expression(terms: Sequence[Term]) -> str:
    both, either = (" AND ", " OR ") if connection.vendor == "sqlite" else (" & ", " | ")
    return both.join(
        f"({_spelled(term)}{either}({both.join(map(_spelled, term.halves))}))"
        if term.halves
        else _spelled(term)
        for term in terms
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
