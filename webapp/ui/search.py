import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from django.db.models import Q, QuerySet
from django.forms import SearchInput
from django_filters import CharFilter

MAX_WORDS = 10


class WordsFilter(CharFilter):
    """Keeps the rows that have every word in one of `fields`, in any letter case."""

    def __init__(self, fields: Sequence[str], *, label: str = "Search", **kwargs: Any) -> None:
        super().__init__(label=label, max_length=200, widget=SearchInput, **kwargs)
        self.fields = fields

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        for word in (value or "").split()[:MAX_WORDS]:
            queryset = queryset.filter(self.matching(word))
        return queryset

    def matching(self, word: str) -> Q:
        return Q(*(containing(field, word) for field in self.fields), _connector=Q.OR)


def containing(field: str, word: str) -> Q:
    if word.isascii():
        return Q(**{f"{field}__icontains": word})
    # SQLite's LIKE knows the case of ASCII letters only; some PDFs spell accents apart.
    spellings = {re.escape(unicodedata.normalize(form, word)) for form in ("NFC", "NFD")}
    return Q(**{f"{field}__iregex": "|".join(sorted(spellings))})
