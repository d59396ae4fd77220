from collections.abc import Sequence
from typing import Any

import django_filters
from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet

from webapp.documents.models import Document, Outcome, Page
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter, containing


class DocumentWords(WordsFilter):
    def matching(self, word: str) -> Q:
        pages = Page.objects.filter(containing("text", word), document=OuterRef("pk"))
        return super().matching(word) | Q(Exists(pages))


class ResultWords(WordsFilter):
    """For an analysis's results: `fields` are their document's, and `own_fields` their own.

    Each table is searched by itself, from end to end. A join would search a document again for
    each of its pages, and jump about the disk.
    """

    def __init__(
        self, fields: Sequence[str], own_fields: Sequence[str] = (), **kwargs: Any
    ) -> None:
        super().__init__(fields, **kwargs)
        self.own_fields = own_fields

    def matching(self, word: str) -> Q:
        collection = Q(collection=_collection_id(self))
        found = Q(document__in=Document.objects.filter(collection, super().matching(word)))
        for field in self.own_fields:
            found |= Q(
                pk__in=self.parent.queryset.model.objects.filter(
                    collection, containing(field, word)
                )
            )
        return found


class ResultSort(SortFilter):
    """For an analysis's results, which may be sorted by a field of their document."""

    def filter(self, queryset: QuerySet, value: list[str] | None) -> QuerySet:
        if any("document__" in self.get_ordering_value(one) for one in value or () if one):
            # True of every row, but only when told so can the database use the documents' index.
            queryset = queryset.filter(document__collection=_collection_id(self))
        return super().filter(queryset, value)


def _collection_id(filter: django_filters.Filter) -> int:
    return filter.parent.request.resolver_match.kwargs["collection_id"]


class DocumentFilters(django_filters.FilterSet):
    q = DocumentWords(["name", "path", "title"], label="Search names and text")
    sort = SortFilter(
        default_label="First added",
        fields={"id": "added", "name": "name", "page_count": "pages"},
        choices=[
            ("-added", "Last added"),
            ("name", "Name"),
            ("-pages", "Most pages"),
            ("pages", "Fewest pages"),
        ],
    )


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
