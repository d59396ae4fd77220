import glob
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.models import CharField, Lookup, Q, QuerySet, TextField
from django.db.models.lookups import IRegex
from django.forms import SearchInput
from django_filters import CharFilter

MAX_WORDS = 10
# The end of Unicode's second plane, past which no letter has a case.
LAST_CASED = 0x1FFFF


class SearchBox(CharFilter):
    def __init__(self, *, label: str = "Search", **kwargs: Any) -> None:
        super().__init__(label=label, max_length=200, widget=SearchInput, **kwargs)


class WordsFilter(SearchBox):
    """Keeps the rows that have every word in one of `fields`, in any letter case."""

    def __init__(self, fields: Sequence[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.fields = fields

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        for word in (value or "").split()[:MAX_WORDS]:
            queryset = queryset.filter(self.matching(word))
        return queryset

    def matching(self, word: str) -> Q:
        return Q(*(containing(field, word) for field in self.fields), _connector=Q.OR)


def containing(field: str, word: str) -> Q:
    return Q(**{f"{field}__{'icontains' if word.isascii() else 'any_case'}": word})


@CharField.register_lookup
@TextField.register_lookup
class ContainsInAnyCase(Lookup):
    """SQLite's LIKE knows the case of ASCII letters only, and its REGEXP calls Python each row."""

    lookup_name = "any_case"

    @property
    def spellings(self) -> list[str]:
        # Some PDFs spell accents apart.
        return sorted({unicodedata.normalize(form, self.rhs) for form in ("NFC", "NFD")})

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return compiler.compile(IRegex(self.lhs, "|".join(map(re.escape, self.spellings))))

    def as_sqlite(self, compiler: Any, connection: Any) -> Any:
        column, parameters = self.process_lhs(compiler, connection)
        patterns = [pattern for word in self.spellings for pattern in _globs(word)]
        either = " OR ".join(f"{column} GLOB %s" for _ in patterns)
        return f"({either})", [one for pattern in patterns for one in (*parameters, pattern)]


def _globs(word: str) -> list[str]:
    """One for each case of the first letter: GLOB is slow when it starts with a choice."""
    rest = "".join(f"[{_cases(one)}]" if _cases(one) else glob.escape(one) for one in word[1:])
    return [f"*{glob.escape(first)}{rest}*" for first in _cases(word[0]) or word[0]]


def _cases(character: str) -> str:
    return "".join(re.findall(re.escape(character), _cased_letters(), re.IGNORECASE))


@cache
def _cased_letters() -> str:
    letters = map(chr, range(LAST_CASED + 1))
    return "".join(letter for letter in letters if letter.lower() != letter.upper())
