import django_filters
from django.db.models import BigIntegerField, Q

from webapp.documents.models import Outcome
from webapp.documents.outstanding import IN_CANCELLED, IN_UNFINISHED, UNMENDED
from webapp.ui.listing import NamedConditionFilter
from webapp.ui.search import WordsFilter

SHOWN = {
    "": ("All files", Q()),
    "problems": ("Not taken in", UNMENDED),
    "cleared": ("Cleared", Q(is_cleared=True)),
    "cancelled": ("Waiting, upload cancelled", IN_CANCELLED),
    "unfinished": ("Waiting, upload unfinished", IN_UNFINISHED),
}


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)
    show = NamedConditionFilter(SHOWN, label="Show")


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
