import django_filters
from django.db.models import Q

from webapp.ui.listing import NamedConditionFilter, SortFilter
from webapp.ui.search import WordsFilter

STATES = {
    "doubtful": ("Needs review", Q(needs_review=True)),
    "suggested": ("Suggested", Q(needs_review=False, is_confirmed=False)),
    "confirmed": ("Confirmed", Q(is_confirmed=True)),
}


class RecordFilters(django_filters.FilterSet):
    q = WordsFilter(
        ["document__title", "authors", "document__name"], label="Search titles, authors and names"
    )
    state = NamedConditionFilter(STATES, label="Review")
    sort = SortFilter(
        default_label="First added",
        fields={"document__title": "title", "confidence": "confidence"},
        choices=[
            ("title", "Title"),
            ("-confidence", "Most certain"),
            ("confidence", "Least certain"),
        ],
    )
