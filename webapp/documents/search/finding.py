"""Asks the database's full-text index, which migration 0007 describes, for documents."""

from collections.abc import Sequence

import numpy as np
from django.db import connection
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.db.models.lookups import In

from webapp.documents.models import Words
from webapp.documents.search.words import Term

# Beyond this, walking a list's own index is quicker than looking each document up and sorting.
MANY = 2000

HAVING_TERM = {
    "sqlite": f"SELECT group_concat(rowid / {Words.PARTS}) FROM documents_search "
    f"WHERE documents_search MATCH %s AND rowid %% {Words.PARTS} <= %s",
    "postgresql": "SELECT string_agg(document_id::text, ',') FROM documents_words "
    "WHERE vector @@ %s::tsquery AND part <= %s",
}


def find(terms: Sequence[Term], *, in_text: bool = True) -> list[int]:
    """The ids of the documents, in any collection, that have every term somewhere.

    They are fetched once, because a list both counts and pages its rows.
    """
    found = None
    # The longest is likely the rarest, and may end the search.
    for term in sorted(terms, key=lambda term: -len(term.word)):
        having = _having(term, last_part=Words.PARTS if in_text else Words.NAMES)
        found = having if found is None else found[np.isin(found, having)]
        if not found.size:
            break
    return [] if found is None else np.unique(found).tolist()


def among(field: str, ids: Sequence[int]) -> Q:
    """Like `field__in`, with one parameter however many ids there are."""
    listed = ",".join(map(str, ids))
    if connection.vendor == "postgresql":
        return Q(In(F(field), RawSQL("SELECT unnest(%s::bigint[])", [f"{{{listed}}}"])))
    # SQLite expects few, so a sum has to hide the column from its indexes.
    column = F(field) + 0 if len(ids) > MANY else F(field)
    return Q(In(column, RawSQL("SELECT value FROM json_each(%s)", [f"[{listed}]"])))


def _having(term: Term, last_part: int) -> np.ndarray:
    quote, star = ('"', "*") if connection.vendor == "sqlite" else ("'", ":*")
    query = f"{quote}{term.word}{quote}{star if term.is_beginning else ''}"
    with connection.cursor() as cursor:
        cursor.execute(HAVING_TERM[connection.vendor], [query, last_part])
        return np.fromstring(cursor.fetchone()[0] or "", dtype=np.int64, sep=",")
