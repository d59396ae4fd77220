import django_filters
from django.db.models import BigIntegerField, Case, Q, QuerySet, When

from webapp.documents.models import Outcome
from webapp.documents.search import shelfmarks
from webapp.documents.search.finding import MANY, among, find, having
from webapp.documents.search.words import terms_of
from webapp.ui.listing import SortFilter
from webapp.ui.search import SearchBox, WordsFilter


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
        within = self.parent.form.cleaned_data.get("within")
        if within == "id":
            found = having(shelfmarks.exactly(value))
        elif within == "shelf":
            found = having(shelfmarks.on_the_shelf(value))
        else:
            found = find(terms_of(value), in_text=self.in_text and not within)
        rows = queryset.filter(among(self.field_name, found))
        if self.parent.form.cleaned_data.get("sort"):
            return rows
        return self._shelfmarks_first(rows, value, len(found))

    def _shelfmarks_first(self, rows: QuerySet, query: str, found_count: int) -> QuerySet:
        """That very id, then ids of the same words, then its shelf; each in the list's order."""
        entries = (shelfmarks.exactly, shelfmarks.in_the_same_words, shelfmarks.on_the_shelf)
        ranks = [
            When(among(self.field_name, ids), then=rank)
            for rank, ids in enumerate(having(entry(query)) for entry in entries)
            # Sorting keeps a list from walking its index, so only where it sets a few apart.
            if 0 < len(ids) < min(found_count, MANY)
        ]
        if not ranks:
            return rows
        usual_order = rows.query.order_by or rows.model._meta.ordering
        return rows.order_by(Case(*ranks, default=len(entries)), *usual_order, "pk")


class SearchScope(django_filters.ChoiceFilter):
    """As `within`, narrows a search: most books have a title's words or a shelfmark's numbers."""

    def __init__(self) -> None:
        choices = [("names", "Titles, names"), ("id", "Catalogue id"), ("shelf", "Shelf")]
        super().__init__(label="Look in", choices=choices, empty_label="Everything")

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        return queryset


class ResultSort(SortFilter):
    """For an analysis's results, which may be sorted by a field of their document."""

    def filter(self, queryset: QuerySet, value: list[str] | None) -> QuerySet:
        if any("document__" in self.get_ordering_value(one) for one in value or () if one):
            # True of every row, but only when told so can the database use the documents' index.
            queryset = queryset.filter(document__collection=_collection_id(self))
        return super().filter(queryset, value)


def having_result(filter: django_filters.Filter, results: QuerySet) -> Q:
    """The condition that a document has a row among an analysis's `results`."""
    return Q(pk__in=results.filter(collection=_collection_id(filter)).values("document"))


def _collection_id(filter: django_filters.Filter) -> int:
    return filter.parent.request.resolver_match.kwargs["collection_id"]


class DocumentFilters(django_filters.FilterSet):
    q = DocumentSearch("pk")
    within = SearchScope()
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


def offer_filter(name: str, filter: django_filters.Filter) -> None:
    """Add an analysis's filter to the list of documents, on its page, in the API and in exports."""
    filter.field_name = name
    offered = DocumentFilters.base_filters
    offered[name] = filter
    offered["sort"] = offered.pop("sort")


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
