from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.ocr.checklists import checklist_of, record_checks
from webapp.ocr.engines.forms import ChecklistForm
from webapp.ocr.reports import run_in
from webapp.ui.forms import bound, refusal_on


@collection_view(Role.EDITOR)
def fill_in(request: HttpRequest, collection: Collection, test_run_id: int) -> HttpResponse:
    test_run = run_in(collection, test_run_id)
    form = bound(ChecklistForm, request, own=checklist_of(test_run, is_automatic=False))
    if form.is_valid():
        with refusal_on(form):
            record_checks(test_run, form.changed_checks(), by=user_of(request))
            messages.success(request, "The checklist has been saved.")
            return redirect(test_run)
    rows = [
        {"tried": check, "answer": form[check.key], "note": form[f"{check.key}_note"]}
        for check in checklist_of(test_run, is_automatic=True)
    ]
    return render(request, "ocr/checklist.html", {"test_run": test_run, "form": form, "rows": rows})
