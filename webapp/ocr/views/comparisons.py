from itertools import groupby
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from engine.ocr.rendering import MEDIA_TYPES
from engine.ocr.rendering.html import comparison_sections
from engine.ocr.rules import Rules
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.full_reports import compare_runs, links_of
from webapp.ocr.models import TestRun
from webapp.ocr.reports import all_test_runs
from webapp.ui.forms import refusal_on


class PairOfRunsForm(forms.Form):
    """Offers the collection's runs, and so accepts no other."""

    a = forms.TypedChoiceField(label="Baseline", coerce=int, required=False)
    b = forms.TypedChoiceField(label="Run to compare with it", coerce=int, required=False)

    def __init__(self, data: Any, collection: Collection) -> None:
        super().__init__(data)
        test_runs = all_test_runs().filter(test_set__collection=collection)
        self.test_runs = {each.pk: each for each in test_runs.order_by("-test_set", "-id")}
        choices = [
            (str(test_set), [(each.pk, _described(each)) for each in own])
            for test_set, own in groupby(self.test_runs.values(), lambda each: each.test_set)
        ]
        field: Any
        for field in self.fields.values():
            field.choices = [("", "Choose a run"), *choices]
            field.error_messages["invalid_choice"] = "This collection has no such run."

    def chosen(self) -> list[TestRun]:
        ids = self.cleaned_data.values() if self.is_valid() else ()
        return [self.test_runs[pk] for pk in ids if pk]


def _described(test_run: TestRun) -> str:
    foldings = ", ".join(Rules.from_record(test_run.rules).folding_labels).lower()
    readers = "; read by an earlier release" if test_run.has_earlier_readers else ""
    return f"{test_run} (truth {test_run.truth}{readers}{foldings and '; folded: '}{foldings})"


@collection_view(Role.VIEWER)
def compare(request: HttpRequest, collection: Collection) -> HttpResponse:
    form = PairOfRunsForm(request.GET, collection)
    context: dict[str, object] = {"form": form}
    if len(chosen := form.chosen()) == 2:
        with refusal_on(form):
            context |= _compared(*chosen)
    return render(request, "ocr/comparison.html", context)


def _compared(first: TestRun, second: TestRun) -> dict[str, object]:
    comparison = compare_runs(first, second)
    route, query = "api:full-comparison-export", {"baseline": first.pk}
    return {
        "first": first,
        "second": second,
        "findings": comparison_sections(comparison, links_of(first), links_of(second)),
        "exports": {
            extension: reverse(route, args=[second.pk, extension], query=query)
            for extension in MEDIA_TYPES
        },
    }
