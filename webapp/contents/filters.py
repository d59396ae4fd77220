import django_filters
from django import forms
from django.db.models import F, Q, QuerySet

from engine.pages.findings import Kind
from webapp.contents.models import Passage
from webapp.contents.scopes import Scope, matching
from webapp.documents.filters import DocumentSearch, ResultSort, collection_id_of
from webapp.documents.models import LAST_YEAR
from webapp.search.query import Query
from webapp.ui.listing import IdFilter, NamedConditionFilter
from webapp.ui.search import SearchBox

NOTES = Passage.objects.filter(kind=Kind.FOOTNOTE).select_related("document")
TABLES = Passage.objects.filter(kind=Kind.TABLE, row_count__gt=0).select_related("document")
CAPTIONS = (
    Passage.objects.filter(kind__in=[kind for kind in Kind if kind != Kind.FOOTNOTE])
    .exclude(caption="")
    .select_related("document")
)
RUNS_OVER = {"joined": ("Over several pages", Q(last_number__gt=F("number")))}


class ScopeSearch(SearchBox):
    def __init__(self, scope: Scope) -> None:
        super().__init__(label=f"Search the {scope.value}")
        self.scope = scope

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        found = matching(collection_id_of(self), self.scope, Query.of(value))
        return queryset.filter(pk__in=found.values("passage"))


class YearFilter(django_filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, label: str, lookup: str) -> None:
        super().__init__("document__year", lookup, label=label, min_value=0, max_value=LAST_YEAR)


def _filters(
    name: str, scope: Scope, shown: dict[str, tuple[str, Q]], **sorts: str
) -> type[django_filters.FilterSet]:
    """`sorts` gives the label of each further field by which the largest come first."""
    declared = {
        "q": ScopeSearch(scope),
        "book": DocumentSearch("document", in_text=False, label="Book or file"),
        "document": IdFilter(label="The id of one document"),
        "page_id": IdFilter(label="The id of the page on which it begins"),
        "position": IdFilter(label="Its position among that page's of its kind, from 1"),
        "show": NamedConditionFilter(shown, label="Show"),
        "from_year": YearFilter("From year", "gte"),
        "to_year": YearFilter("To year", "lte"),
        "sort": ResultSort(
            default_label="Document and page",
            fields={"document__year": "year", "document__name": "name"} | {k: k for k in sorts},
            choices=[("year", "Year"), ("name", "Name"), *((f"-{k}", sorts[k]) for k in sorts)],
            then=Passage._meta.ordering or (),
        ),
    }
    return type(name, (django_filters.FilterSet,), declared)


NoteFilters = _filters(
    "NoteFilters",
    Scope.FOOTNOTES,
    {"unanchored": ("With no anchor found", Q(anchor="")), **RUNS_OVER},
)
TableFilters = _filters(
    "TableFilters",
    Scope.TABLES,
    {"corrected": ("Corrected", Q(is_corrected=True)), **RUNS_OVER},
    row_count="Most rows",
)
CaptionFilters = _filters(
    "CaptionFilters",
    Scope.CAPTIONS,
    {kind.value: (f"Of {kind}s", Q(kind=kind)) for kind in Kind if kind != Kind.FOOTNOTE},
)
