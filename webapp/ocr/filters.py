import django_filters
from django import forms
from django.db.models import Q, QuerySet

from engine.ocr.conditions import value_label
from engine.ocr.scoring import Problem
from webapp.documents.models import Outcome
from webapp.ocr.models import AWAITING, UNREADABLE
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


class TruthPageFilters(django_filters.FilterSet):
    """For pages `with_last_correction`."""

    KINDS = {
        "corrected": Q(corrected_in__isnull=False),
        "awaiting_checking": AWAITING,
        "unreadable": UNREADABLE,
        "without_image": Q(image=None),
        "without_conditions": Q(conditions={}),
    }

    q = WordsFilter(["name"], label="Search page names")
    show = django_filters.ChoiceFilter(
        label="Show",
        empty_label="All pages",
        choices=[(kind, kind.replace("_", " ").capitalize()) for kind in KINDS],
        method="of_kind",
    )
    having = django_filters.CharFilter(label="With the condition value", method="with_value")

    def of_kind(self, pages: QuerySet, _: str, kind: str) -> QuerySet:
        return pages.filter(self.KINDS[kind])

    def with_value(self, pages: QuerySet, _: str, value: str) -> QuerySet:
        # Matched here: the databases share no way to search the values of a JSON object.
        ids = [
            pk
            for pk, conditions in pages.values_list("pk", "conditions")
            if any(
                value.casefold() in (own.casefold(), value_label(own, name).casefold())
                for name, own in conditions.items()
            )
        ]
        return pages.filter(pk__in=ids)


class TextFileFilters(django_filters.FilterSet):
    q = WordsFilter(["path", "format", "encoding"], label="Search paths, formats and encodings")
    outcome = django_filters.ChoiceFilter(
        label="Outcome",
        choices=[
            (each.value, each.label) for each in (Outcome.ADDED, Outcome.SKIPPED, Outcome.REFUSED)
        ],
    )


class ReportPageFilters(PageFilters):
    """Down to one group of a breakdown."""

    condition = django_filters.CharFilter(
        method="with_value", widget=forms.HiddenInput, help_text="A condition's name."
    )
    value = django_filters.CharFilter(
        method=lambda pages, *_: pages,
        widget=forms.HiddenInput,
        help_text="That condition's value. With none, the pages that lack the condition.",
    )

    def with_value(self, pages: QuerySet, _: str, condition: str) -> QuerySet:
        # A team's own name could be taken for an index or a path in a JSON lookup.
        value = self.form.cleaned_data.get("value", "")
        rows = pages.filter(page__isnull=False).values_list("pk", "page__conditions")
        return pages.filter(pk__in=[pk for pk, own in rows if own.get(condition, "") == value])
