"""Finds words within footnotes, tables or captions alone."""

from collections.abc import Iterable

from django.db.models import QuerySet, TextChoices

from webapp.batching import BATCH
from webapp.contents.models import PassageWords
from webapp.search.finding import among, rows_with
from webapp.search.query import Query, Term
from webapp.search.words import APART, indexed


class Scope(TextChoices):
    FOOTNOTES = "footnotes"
    TABLES = "tables"
    CAPTIONS = "captions"
    # The cells and captions of corrected tables again, which every search of the text looks in.
    CORRECTED = "corrected"

    @property
    def entry(self) -> str:
        """No word has both digits and letters, so nobody can type it."""
        return f"2{self.value}"


def words_in(scope: Scope, texts: Iterable[str]) -> str:
    """No phrase runs from one text, such as a cell's, into the next."""
    found = list(dict.fromkeys(filter(None, map(indexed, texts))))
    return APART.join([f" {scope.entry} ", *found]) if found else ""


def matching(collection_id: int, scope: Scope, query: Query) -> QuerySet[PassageWords]:
    """Those that have every word and phrase."""
    terms = [*query.terms, Term(scope.entry, is_exact=True)]
    ids = rows_with(PassageWords, terms).tolist() if query.terms else []
    rows = PassageWords.objects.filter(passage__collection=collection_id)
    # The index gives the rows that have a phrase's words, and their text says if it is there.
    if phrases := [phrase for phrase in query.phrases if not phrase.is_one_entry]:
        read = rows.filter(among("pk", ids)).values_list("pk", "words").iterator(BATCH)
        ids = [pk for pk, words in read if all(one.count_in(words) for one in phrases)]
    return rows.filter(among("pk", ids))
