import django_filters
from django import forms
from django.db.models import Q, QuerySet

from webapp.pages.models import DOUBTFUL
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter

SHOWN = {
    "": Q(footnote=True),
    "doubtful": Q(footnote_confidence__range=DOUBTFUL),
    "without": Q(footnote=False),
    "all": Q(),
}
LARGEST_ID = 2**63 - 1


class ShowFilter(django_filters.ChoiceFilter):
    """Unlike other filters, it narrows the list when it is left empty too."""

    def filter(self, queryset: QuerySet, value: str | None) -> QuerySet:
        return queryset.filter(SHOWN[value or ""])


class IdFilter(django_filters.Filter):
    field_class = forms.IntegerField


class PageFilters(django_filters.FilterSet):
    q = WordsFilter(["page__document__name", "page__document__path"], label="Search names")
    document = IdFilter(
        "page__document",
        label="The id of one document",
        widget=forms.HiddenInput,
        min_value=1,
        max_value=LARGEST_ID,
    )
    show = ShowFilter(
        label="Show",
        empty_label="Pages with footnotes",
        choices=[
            ("doubtful", "Doubtful pages"),
            ("without", "Pages without footnotes"),
            ("all", "All pages"),
        ],
    )
    sort = SortFilter(
        default_label="Document and page",
        fields={"footnote_confidence": "confidence"},
        choices=[("-confidence", "Most likely"), ("confidence", "Least likely")],
    )
