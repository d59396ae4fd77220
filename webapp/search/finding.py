"""Asks the database's full-text index, which migration 0001 describes, for documents and pages."""

import json
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import reduce

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BinaryField, F, Func, IntegerField, Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, In
from numpy.typing import NDArray

from webapp.search.models import PAGE_KEYS, Words
from webapp.search.query import Phrase, Query, Term
from webapp.search.words import JOINT

# Beyond this, walking a list's own index is quicker than looking each document up.
MANY = 20_000
# Up to this, PostgreSQL checks the documents that are left sooner than it lists a common word's.
FEW = 1000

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
        alone = Query(phrase.terms, (phrase,))
        holders = _named_with(alone)
        if in_text:
            holders = np.append(holders, pages_with(alone, found) // PAGE_KEYS)
        found = found[np.isin(found, holders)]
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


def _named_with(query: Query) -> Ids:
    checks, spellings = _phrase_checks(query.phrases, "search_words")
    if connection.vendor == "sqlite":
        return _ids(
            "SELECT group_concat(document_id) FROM search_words_index CROSS JOIN search_words "
            f"ON document_id = search_words_index.rowid / {Words.PARTS} AND part = {Words.NAMES} "
            "WHERE search_words_index MATCH %s "
            f"AND search_words_index.rowid %% {Words.PARTS} = {Words.NAMES} {checks}",
            [_expression(query), *spellings],
        )
    return _ids(
        "SELECT string_agg(document_id::text, ',') FROM search_words "
        f"WHERE vector @@ %s::tsquery AND part = {Words.NAMES} {checks}",
        [_expression(query), *spellings],
    )


def pages_with(query: Query, document_ids: Sequence[int] | Ids) -> Ids:
    """In order, the keys of these documents' pages that have every word and phrase."""
    ids = np.asarray(document_ids, np.int64)
    if not (query.terms and ids.size):
        return np.zeros(0, np.int64)
    checks, spellings = _phrase_checks(query.phrases, "search_pagewords")
    first, last = int(ids.min()) * PAGE_KEYS, (int(ids.max()) + 1) * PAGE_KEYS
    if connection.vendor == "sqlite":
        joined = (
            "CROSS JOIN search_pagewords ON key = search_pagewords_index.rowid" if checks else ""
        )
        keys = _ids(
            "SELECT group_concat(search_pagewords_index.rowid) FROM search_pagewords_index "
            f"{joined} WHERE search_pagewords_index MATCH %s "
            f"AND search_pagewords_index.rowid BETWEEN %s AND %s {checks}",
            [_expression(query), first, last, *spellings],
        )
    else:
        few = ids.tolist() if ids.size <= FEW else None
        keys = _ids(
            "SELECT string_agg(key::text, ',') FROM search_pagewords "
            "WHERE vector @@ %s::tsquery AND key + 0 BETWEEN %s AND %s "
            f"AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[])) {checks}",
            [_expression(query), first, last, few, few, *spellings],
        )
    return np.sort(keys[np.isin(keys // PAGE_KEYS, ids)], kind="stable")


def _phrase_checks(phrases: Sequence[Phrase], table: str) -> tuple[str, list[str]]:
    """The index gives the rows that have a phrase's words, and their text says if it is there."""
    phrases = [phrase for phrase in phrases if not phrase.is_one_entry]
    position = "instr" if connection.vendor == "sqlite" else "strpos"
    either = " OR ".join([f"{position}(replace({table}.words, '{JOINT}', %s), %s) > 0"] * 2)
    given = [part for phrase in phrases for pair in phrase.spellings.items() for part in pair]
    return "".join(f" AND ({either})" for _ in phrases), given


def _expression(query: Query) -> str:
    both, either = (" AND ", " OR ") if connection.vendor == "sqlite" else (" & ", " | ")
    return both.join(
        f"({_spelled(term)}{either}({both.join(map(_spelled, term.halves))}))"
        if term.halves
        else _spelled(term)
        for term in query.terms
    )


def _spelled(term: Term) -> str:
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


def _ids(sql: str, parameters: Sequence[object]) -> Ids:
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
        return Q(GreaterThan(byte_of(field, dict.fromkeys(ids, 1)), b"\0"))
    return listed(field, ids)


def listed(field: str, ids: Sequence[int]) -> Q:
    if connection.vendor == "sqlite":
        return Q(In(F(field), RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])))
    return Q(In(F(field), RawSQL("SELECT unnest(%s::bigint[])", [f"{{{json.dumps(ids)[1:-1]}}}"])))


def byte_of(field: str, values: Mapping[int, int]) -> Func:
    """Reads one byte for each id, from 1, so the database has nothing to sort or hash first.

    It is empty or 0 for an id that has none.
    """
    row = np.zeros(max(values) + 1, np.uint8)
    row[list(values)] = list(values.values())
    place = Cast(field, IntegerField())
    return Func(Value(row[1:].tobytes()), place, 1, function="substr", output_field=BinaryField())
