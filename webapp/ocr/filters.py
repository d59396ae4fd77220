import django_filters

from engine.ocr.scoring import Problem
from webapp.documents.models import Outcome
from webapp.ui.listing import SortFilter
from webapp.ui.search import WordsFilter


class PageFilters(django_filters.FilterSet):
    q = WordsFilter(["name"], label="Search page names")
    problem = django_filters.ChoiceFilter(
        label="Problem",
        empty_label="All pages",
        choices=[(problem.value, problem.label) for problem in Problem],
    )
    sort = SortFilter(
        default_label="Page name",
        fields=["char_accuracy", "word_accuracy", "char_errors"],
        choices=[
            ("char_accuracy", "Lowest character accuracy"),
            ("-char_accuracy", "Highest character accuracy"),
            ("word_accuracy", "Lowest word accuracy"),
            ("-char_errors", "Most character errors"),
        ],
    )


class TextFileFilters(django_filters.FilterSet):
    q = WordsFilter(["path", "encoding"], label="Search paths and encodings")
    outcome = django_filters.ChoiceFilter(
        label="Outcome",
        choices=[
            (each.value, each.label) for each in (Outcome.ADDED, Outcome.SKIPPED, Outcome.REFUSED)
        ],
    )
