"""Filters a report's pages, down to one group of a breakdown."""

import django_filters
from django import forms
from django.db.models import QuerySet

from webapp.ocr.filters import PageFilters


class ReportPageFilters(PageFilters):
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
