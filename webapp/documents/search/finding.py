"""Asks the database's full-text index, which migration 0007 describes, for documents."""

import json
from collections.abc import Sequence

import numpy as np
from django.db import connection, transaction
from django.db.models import BinaryField, F, Func, IntegerField, Q, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan, In

from webapp.documents.models import Words
from webapp.documents.search.words import Term

# Beyond this, walking a list's own index is quicker than looking each document up.
MANY = 20_000
# Up to this, PostgreSQL checks the documents that are left sooner than it lists a common word's.
FEW = 1000


def find(terms: Sequence[Term], *, in_text: bool = True) -> list[int]:
    """The ids of the documents, in any collection, that have every term somewhere.

    They are fetched once, because a list both counts and pages its rows.
    """
    last_part = Words.PARTS if in_text else Words.NAMES
    found = None
    # The longest is likely the rarest, and may end the search.
    for term in sorted(terms, key=lambda term: -len(term.word)):
        if connection.vendor == "sqlite":
            listed = _ask_sqlite(term, last_part)
        else:
            few = found.tolist() if found is not None and found.size <= FEW else None
            listed = _ask_postgresql(term, last_part, within=few)
        holders = np.fromstring(listed, dtype=np.int64, sep=",")
        found = holders if found is None else found[np.isin(found, holders)]
        if not found.size:
            break
    return [] if found is None else list(set(found.tolist()))


def having(entry: str) -> list[int]:
    """The ids of the documents, in any collection, that have this entry of `shelfmarks`."""
    return find([Term(entry)], in_text=False)


def among(field: str, ids: Sequence[int]) -> Q:
    """Like `field__in`, with one parameter however many ids there are."""
    if len(ids) > MANY:
        return _flagged(field, ids)
    if connection.vendor == "sqlite":
        return Q(In(F(field), RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])))
    return Q(In(F(field), RawSQL("SELECT unnest(%s::bigint[])", [f"{{{json.dumps(ids)[1:-1]}}}"])))


def _flagged(field: str, ids: Sequence[int]) -> Q:
    """Reads one byte for each id, from 1, so the database has nothing to sort or hash first."""
    flags = np.zeros(max(ids) + 1, np.uint8)
    flags[ids] = 1
    place = Cast(field, IntegerField())
    flag = Func(Value(flags[1:].tobytes()), place, 1, function="substr", output_field=BinaryField())
    # PostgreSQL would expect an equality to keep very few rows.
    return Q(GreaterThan(flag, b"\0"))


def _ask_sqlite(term: Term, last_part: int) -> str:
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT group_concat(rowid / {Words.PARTS}) FROM documents_search "
            f"WHERE documents_search MATCH %s AND rowid %% {Words.PARTS} <= %s",
            [f'"{term.word}"{"*" if term.is_beginning else ""}', last_part],
        )
        return cursor.fetchone()[0] or ""


def _ask_postgresql(term: Term, last_part: int, within: list[int] | None) -> str:
    with transaction.atomic(), connection.cursor() as cursor:
        # For a common word the planner would unpack every vector, whose size it does not count.
        cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(
            "SELECT string_agg(document_id::text, ',') FROM documents_words "
            "WHERE vector @@ %s::tsquery AND part <= %s "
            "AND (%s::bigint[] IS NULL OR document_id = ANY(%s::bigint[]))",
            [f"'{term.word}'{':*' if term.is_beginning else ''}", last_part, within, within],
        )
        return cursor.fetchone()[0] or ""
