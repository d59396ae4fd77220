import django_filters
from django.db.models import BigIntegerField

from webapp.documents.models import Outcome
from webapp.ui.search import WordsFilter


class FileFilters(django_filters.FilterSet):
    q = WordsFilter(["path"], label="Search paths")
    outcome = django_filters.ChoiceFilter(label="Outcome", choices=Outcome.choices)


class ApiFileFilters(FileFilters):
    upload = django_filters.NumberFilter(
        label="The id of one upload", min_value=0, max_value=BigIntegerField.MAX_BIGINT
    )
