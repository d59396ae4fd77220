import django_filters
from django.db.models import BigIntegerField, Case, F, Q, QuerySet, Value, When

from webapp.documents.models import Outcome, UploadedFile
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


def as_shown(files: QuerySet[UploadedFile]) -> QuerySet[UploadedFile]:
    """What a cancelled upload holds is stored as skipped, but waits for it to be resumed."""
    waiting = When(IN_CANCELLED, then=Value(Outcome.PENDING.value))
    return files.annotate(shown_outcome=Case(waiting, default=F("outcome")))


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)
    show = NamedConditionFilter(SHOWN, label="Show")


class PageFileFilters(FileFilters):
    """For files `as_shown`."""

    outcome = django_filters.ChoiceFilter("shown_outcome", label="Outcome", choices=Outcome.choices)


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
