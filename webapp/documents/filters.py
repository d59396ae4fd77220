from functools import cache
from typing import Any

import django_filters
from django.db.models import Q, QuerySet

from webapp.documents.analyses import results_by_key
from webapp.documents.matches import documents_with, text_scopes
from webapp.documents.models import Document
from webapp.search import shelfmarks
from webapp.search.finding import among, byte_of, having, ids_of
from webapp.search.models import PAGE_KEYS
from webapp.search.query import Query
from webapp.search.ranking import ranks_of
from webapp.ui.listing import SortFilter
from webapp.ui.search import SearchBox


class DocumentSearch(SearchBox):
    """Keeps the rows whose document, named by `field_name`, has every word."""

    def __init__(
        self, field_name: str, *, in_text: bool = True, label: str = "Search titles, names and text"
    ) -> None:
        super().__init__(field_name=field_name, label=label)
        self.in_text = in_text

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        within, query = self.parent.form.cleaned_data.get("within"), Query.of(value)
        in_text = self.in_text and not within
        if within == "id":
            found = having(shelfmarks.exactly(value))
        elif within == "shelf":
            found = having(shelfmarks.on_the_shelf(value))
        elif scope := text_scopes().get(within):
            pages, in_text = scope.pages(collection_id_of(self), query), True
            found = sorted(set((pages // PAGE_KEYS).tolist()))
        else:
            found = documents_with(collection_id_of(self), query, in_text=in_text)
        rows = queryset.filter(among(self.field_name, found))
        if self.parent.form.cleaned_data.get("sort"):
            return rows
        # What other collections hold must not show in the order.
        own = Document.objects.filter(among("pk", found), collection=collection_id_of(self))
        found = ids_of(own).tolist()
        if not (ranks := ranks_of(value, found, in_text=in_text)):
            return rows
        usual_order = rows.query.order_by or rows.model._meta.ordering
        return rows.order_by(byte_of(self.field_name, ranks).desc(), *usual_order, "pk")


class SearchScope(django_filters.ChoiceFilter):
    """As `within`, narrows a search: most books have a title's words or a shelfmark's numbers."""

    def __init__(self) -> None:
        choices = [("names", "Titles, names"), ("id", "Catalogue id"), ("shelf", "Shelf")]
        choices += ((name, scope.label) for name, scope in text_scopes().items())
        super().__init__(label="Look in", choices=choices, empty_label="Everything")

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        return queryset


class ResultSort(SortFilter):
    """For an analysis's results, which may be sorted by a field of their document."""

    def filter(self, queryset: QuerySet, value: list[str] | None) -> QuerySet:
        if any("document__" in self.get_ordering_value(one) for one in value or () if one):
            # True of every row, but only when told so can the database use the documents' index.
            queryset = queryset.filter(document__collection=collection_id_of(self))
        return super().filter(queryset, value)


def having_result(filter: django_filters.Filter, results: QuerySet) -> Q:
    """The condition that a document has a row among an analysis's `results`."""
    return Q(pk__in=results.filter(collection=collection_id_of(filter)).values("document"))


def collection_id_of(filter: django_filters.Filter) -> int:
    return filter.parent.request.resolver_match.kwargs["collection_id"]


@cache
def document_filters() -> type[django_filters.FilterSet]:
    """With those of the analyses."""
    offered = {
        name: one for results in results_by_key().values() for name, one in results.filters.items()
    }
    sorts = [one for results in results_by_key().values() for one in results.sorts]
    sort = SortFilter(
        default_label="Best match, or first added",
        fields={"id": "added", "name": "name", "page_count": "pages"}
        | {one.lookup: one.name for one in sorts},
        choices=[
            ("-added", "Last added"),
            ("name", "Name"),
            ("-pages", "Most pages"),
            ("pages", "Fewest pages"),
            *((f"-{one.name}", one.falling) for one in sorts),
            *((one.name, one.rising) for one in sorts),
        ],
    )
    declared = {"q": DocumentSearch("pk"), "within": SearchScope(), **offered, "sort": sort}
    filters: Any = type("DocumentFilters", (django_filters.FilterSet,), dict(declared))
    # Otherwise the form would have them in the order in which their modules were imported.
    filters.base_filters = {name: filters.base_filters[name] for name in declared}
    return filters
