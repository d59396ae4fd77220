import django_filters
from django.db.models import Q

from webapp.documents.filters import DocumentSearch, ResultSort
from webapp.ui.listing import NamedConditionFilter

STATES = {
    "doubtful": ("Needs review", Q(needs_review=True)),
    "suggested": ("Suggested", Q(needs_review=False, is_confirmed=False)),
    "confirmed": ("Confirmed", Q(is_confirmed=True)),
}
# Whatever its state, so it has no bar among those.
DISPUTED = ~Q(disputed="")


class RecordFilters(django_filters.FilterSet):
    q = DocumentSearch("document")
    state = NamedConditionFilter(
        STATES | {"disputed": ("Disagrees with its import", DISPUTED)}, label="Review"
    )
    sort = ResultSort(
        default_label="First added",
        fields={"document__title": "title", "confidence": "confidence"},
        choices=[
            ("title", "Title"),
            ("-confidence", "Most certain"),
            ("confidence", "Least certain"),
        ],
    )
