import django_filters
from django import forms
from django.db.models import Case, F, Q, QuerySet, When

from engine.audit.estimates import GOOD, POOR
from webapp.audit.models import VolumeQuality
from webapp.documents.filters import DocumentSearch, having_result
from webapp.ui.listing import IdFilter, NamedConditionFilter, SortFilter

# As a filter's value: those that have none.
NONE = "none"
GRADES = {
    "poor": (f"Poor: above {POOR:.0%}", Q(cer__gt=POOR)),
    "fair": (f"Fair: {GOOD:.0%} to {POOR:.0%}", Q(cer__gt=GOOD, cer__lte=POOR)),
    "good": (f"Good: up to {GOOD:.0%}", Q(cer__lte=GOOD)),
}
OF_VOLUMES = GRADES | {
    "poor_pages": ("With poor pages", Q(poor__gt=0)),
    "lost": ("With lost lines", Q(pages_with_lost_lines__gt=0)),
    "unjudged": ("With pages not judged", Q(pages__gt=F("judged"))),
}
OF_PAGES = GRADES | {
    "lost": ("With lost lines", Q(lost_count__gt=0)),
    "unjudged": ("Not judged", Q(cer=None)),
}
LABEL = "Estimated OCR quality"
SETTLED_GENRE = Case(
    When(document__genre_result__needs_review=False, then="document__genre_result__genre")
)


class DocumentQualityFilter(NamedConditionFilter):
    def __init__(self) -> None:
        super().__init__(OF_VOLUMES, label=LABEL)

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if not value:
            return queryset
        return queryset.filter(
            having_result(self, super().filter(VolumeQuality.objects.all(), value))
        )


class GroupFilter(django_filters.CharFilter):
    """Set by the link of a group in a breakdown."""

    def __init__(self, field_name: str, label: str) -> None:
        super().__init__(field_name, label=f"{label}, or `{NONE}`", widget=forms.HiddenInput)

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        if value == NONE:
            return queryset.filter(Q(**{self.field_name: ""}) | Q(**{self.field_name: None}))
        return super().filter(queryset, value)


class PageFilters(django_filters.FilterSet):
    q = DocumentSearch("document", in_text=False, label="Book or file")
    quality = NamedConditionFilter(OF_PAGES, label=LABEL)
    document = IdFilter(label="The id of one document")
    language = GroupFilter("language", "Tesseract's code")
    engine = GroupFilter("engine", "The engine as it is named")
    sort = SortFilter(
        default_label="Worst first",
        fields={"cer": "cer", "document_id": "document"},
        choices=[("cer", "Best first"), ("document", "Document")],
    )


class VolumeFilters(django_filters.FilterSet):
    q = DocumentSearch("document", in_text=False, label="Book or file")
    quality = NamedConditionFilter(OF_VOLUMES, label=LABEL)
    delivery = IdFilter(label="The id of the last upload that brought any of it")
    genre = GroupFilter("genre", "A genre that needs no review")
    year_from = IdFilter(field_name="document__year", lookup_expr="gte", label="The first year")
    year_to = IdFilter(field_name="document__year", lookup_expr="lte", label="The last year")
    sort = SortFilter(
        default_label="Worst first",
        fields={"cer": "cer", "poor": "poor", "document__name": "name", "document__year": "year"},
        choices=[
            ("cer", "Best first"),
            ("-poor", "Most poor pages"),
            ("year", "Year"),
            ("name", "Name"),
        ],
    )

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return super().filter_queryset(queryset.alias(genre=SETTLED_GENRE))
