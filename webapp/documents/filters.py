from collections.abc import Sequence
from typing import Any

import django_filters
from django.db.models import BigIntegerField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact

from webapp.documents.models import Document, Outcome, Page
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter, containing


class DocumentWords(WordsFilter):
    def matching(self, word: str) -> Q:
        pages = Page.objects.filter(containing("text", word), document=OuterRef("pk"))
        return super().matching(word) | Q(Exists(pages))


class NamingWords(WordsFilter):
    """Searches the `fields` of each row's `document`, and the row's `own_fields`.

    Each table is searched by itself, from end to end. A join would search a document again for
    each of its pages, and an index would jump about the table.
    """

    def __init__(
        self,
        fields: Sequence[str],
        own_fields: Sequence[str] = (),
        document: str = "document",
        **kwargs: Any,
    ) -> None:
        super().__init__(fields, **kwargs)
        self.own_fields, self.document = own_fields, document

    def matching(self, word: str) -> Q:
        # The sum hides the column from its indexes.
        in_collection = Exact(F("collection") + 0, _collection_id(self))
        documents = Document.objects.filter(in_collection, super().matching(word))
        found = Q(**{f"{self.document}__in": documents})
        for field in self.own_fields:
            rows = self.parent.queryset.model.objects
            found |= Q(pk__in=rows.filter(in_collection, containing(field, word)))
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
