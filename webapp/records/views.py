from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from engine.errors import InputError
from engine.records.suggestion import FIELD_LABELS
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs, count_unanalysed
from webapp.documents.matches import attach_matches
from webapp.labels import changes
from webapp.labels.posting import next_url, seen_change
from webapp.records import summaries
from webapp.records.details import import_details
from webapp.records.filters import RecordFilters
from webapp.records.forms import DetailsTableForm, RecordForm
from webapp.records.labelling import RecordLabelling
from webapp.records.models import DocumentRecord
from webapp.ui.forms import bound, refusal_on
from webapp.ui.listing import listing


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    records = DocumentRecord.objects.filter(collection=collection).select_related("document")
    shown = listing(request, RecordFilters, records)
    attach_matches((row.document for row in shown.page), shown.search)
    context = {
        "listing": shown,
        "states": summaries.state_bars(collection),
        "runs": active_runs(collection, "records"),
        "missing": count_unanalysed(collection, records),
    }
    return render(request, "records/index.html", context)


@collection_view(Role.REVIEWER)
def correct(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    """Saving confirms what was changed, and `confirm` the whole record."""
    document = get_object_or_404(collection.documents, pk=document_id)
    # Before the record is read, or a label made in between would pass for seen.
    seen = changes.latest_change_id(collection)
    record = DocumentRecord.objects.filter(document=document).first()
    record = record or DocumentRecord(document=document, collection=collection)
    then = next_url(request) or document.get_absolute_url()
    form = None
    if request.method == "POST":
        posted, refusal = RecordForm.posted(record.texts, request.POST), ""
        try:
            if _save(request, collection, record, posted):
                return redirect(then)
        except InputError as error:
            refusal = str(error)
        # What the person did not type is shown as it is now, since this page counts as seen.
        form = RecordForm.filled(record.texts, posted.typed)
        if refusal:
            form.add_error(None, refusal)
    card = summaries.review_card(record, form)
    context = {"result": record, "card": card, "next": then, "seen": seen}
    return render(request, "records/correct.html", context)


def _save(
    request: HttpRequest, collection: Collection, record: DocumentRecord, form: RecordForm
) -> bool:
    """False if one of the fields to save has an error."""
    is_whole = "confirm" in request.POST
    names = list(form.fields) if is_whole else form.changed_data
    if not names:
        messages.info(request, "You have changed nothing, so nothing was saved or confirmed.")
        return True
    if any(name in form.errors for name in names):
        return False
    answers = {record.pk: {name: form.cleaned_data[name] for name in names}}
    seen = seen_change(request)
    changes.review(collection, RecordLabelling(), answers, by=user_of(request), seen=seen)
    if not is_whole:
        saved = ", ".join(FIELD_LABELS[name] for name in names)
        messages.success(request, f"Saved: {saved}. The other fields stay as they were.")
    elif "is_card" not in request.POST:
        messages.success(request, "The record is confirmed.")
    return True


@collection_view(Role.EDITOR)
def details(request: HttpRequest, collection: Collection) -> HttpResponse:
    form, outcome = bound(DetailsTableForm, request), None
    if form.is_valid():
        with refusal_on(form):
            outcome = import_details(collection, by=user_of(request), **form.cleaned_data)
    return render(request, "records/details.html", {"form": form, "outcome": outcome})
