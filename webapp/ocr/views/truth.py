"""A test set's pages: listing them, setting their conditions and correcting their text."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.ocr.conditions import CONDITIONS, condition_label, value_label
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view, require_role
from webapp.collections.models import Collection, Role
from webapp.ocr.conditions import conditions_in_use, last_edit, set_conditions
from webapp.ocr.corrections import CorrectedMeanwhileError, correct_page, needs_line_editor
from webapp.ocr.filters import TruthPageFilters
from webapp.ocr.forms import ConditionForm, CorrectionForm
from webapp.ocr.views.sets import find_test_set
from webapp.ui.forms import bound, refusal_as_message, refusal_on
from webapp.ui.listing import listing
from webapp.ui.templatetags.ui import counted


@collection_view(Role.VIEWER)
def pages(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    # Read first, so that an edit in between is a conflict and is not lost.
    based_on = last_edit(test_set)
    columns = conditions_in_use(test_set)
    listed = listing(request, TruthPageFilters, test_set.pages.with_last_correction())
    context = {
        "test_set": test_set,
        "listing": listed,
        "based_on": based_on,
        "columns": columns.values(),
        "rows": [
            (each, [value_label(each.conditions.get(name, ""), name) for name in columns])
            for each in listed.page
        ],
        "suggestions": (CONDITIONS | columns).values(),
    }
    return render(request, "ocr/truth_pages.html", context)


@collection_view(Role.EDITOR)
@require_POST
def conditions(request: HttpRequest, collection: Collection, test_set_id: int) -> HttpResponse:
    """Set a condition on the ticked pages, or on all that pass the filters in the query."""
    test_set = find_test_set(collection, test_set_id)
    on_all = "all" in request.POST
    form = bound(ConditionForm, request, test_set=test_set, needs_choice=not on_all)
    if form.is_valid():
        given = form.cleaned_data
        filtered = TruthPageFilters(request.GET, test_set.pages.with_last_correction())
        with refusal_as_message(request):
            chosen = filtered.qs if on_all else given["pages"]
            values = {given["condition"]: given["value"]}
            count = set_conditions(test_set, chosen, values, given["based_on"])
            done = "set on" if given["value"] else "removed from"
            messages.success(request, f"{given['condition']} was {done} {counted(count, 'page')}.")
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))
    return redirect(
        reverse("ocr:truth-pages", args=[collection.pk, test_set_id], query=request.GET)
    )


@collection_view(Role.VIEWER)
def page(
    request: HttpRequest, collection: Collection, test_set_id: int, truth_page_id: int
) -> HttpResponse:
    test_set = find_test_set(collection, test_set_id)
    page = get_object_or_404(test_set.pages, pk=truth_page_id)
    # The version is read first, so that a correction in between is a conflict and is not lost.
    version, text = test_set.truth.number, page.text
    initial = {"text": text.text if text else "", "based_on": version}
    form = bound(CorrectionForm, request, initial=initial)
    if form.is_bound:
        require_role(collection, Role.REVIEWER)
    is_conflict = False
    if form.is_valid():
        with refusal_on(form):
            try:
                made = correct_page(page, by=user_of(request), **form.cleaned_data)
            except CorrectedMeanwhileError:
                # Their text is now shown, so the next save is a knowing one.
                is_conflict = True
                form.data = {"text": form.data.get("text", ""), "based_on": version}
                raise
            messages.success(request, f"Saved as {made} of the ground truth.")
            return redirect(page)
    context = {
        "test_set": test_set,
        "page": page,
        "text": text,
        "form": form,
        "is_conflict": is_conflict,
        "needs_line_editor": needs_line_editor(page),
        "conditions": {
            condition_label(name): value_label(value, name)
            for name, value in page.conditions.items()
        },
        "corrections": page.corrections.select_related("made_by", "text").reverse(),
        "previous": test_set.pages.filter(pk__lt=page.pk).last(),
        "next": test_set.pages.filter(pk__gt=page.pk).first(),
    }
    return render(request, "ocr/truth_page.html", context)
