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
from webapp.labels.posting import seen_change
from webapp.records import summaries
from webapp.records.cards import review_card
from webapp.records.filters import RecordFilters
from webapp.records.forms import ImportForm, RecordForm
from webapp.records.importing import import_records
from webapp.records.labelling import RecordLabelling
from webapp.records.models import DocumentRecord
from webapp.ui.forms import bound, next_url, refusal_on
from webapp.ui.listing import listing


@collection_view(Role.VIEWER)
def index(request: HttpRequest, collection: Collection) -> HttpResponse:
    records = DocumentRecord.objects.filter(collection=collection).select_related("document")
    shown = listing(request, RecordFilters, records)
    attach_matches((row.document for row in shown.page), shown.search)
    context = {
        "listing": shown,
        "states": summaries.state_bars(collection),
        "disputed": summaries.count_disputed(collection),
        "runs": active_runs(collection, "records"),
        "missing": count_unanalysed(collection, records),
    }
    return render(request, "records/index.html", context)


@collection_view(Role.REVIEWER)
def correct(request: HttpRequest, collection: Collection, document_id: int) -> HttpResponse:
    """Saving confirms what was changed, and `confirm` what the page asked about, or all of it."""
    document = get_object_or_404(collection.documents, pk=document_id)
    # Before the record is read, or a label made in between would pass for seen.
    seen = changes.latest_change_id(collection)
    record = DocumentRecord.objects.filter(document=document).first()
    record = record or DocumentRecord(document=document, collection=collection)
    then = next_url(request) or document.get_absolute_url()
    form, asked = None, [name for name in FIELD_LABELS if name in request.POST.getlist("asked")]
    if request.method == "POST":
        posted, refusal = RecordForm.posted(record, request.POST), ""
        try:
            if _save(request, collection, record, posted, asked):
                return redirect(then)
        except InputError as error:
            refusal = str(error)
        form = posted.shown_again(record)
        if refusal:
            form.add_error(None, refusal)
    card = review_card(record, form, asked)
    context = {"result": record, "card": card, "next": then, "seen": seen}
    return render(request, "records/correct.html", context)


def _save(
    request: HttpRequest,
    collection: Collection,
    record: DocumentRecord,
    form: RecordForm,
    asked: list[str],
) -> bool:
    """False if one of the fields to save has an error."""
    confirmed = []
    if "confirm" in request.POST:
        # A page from before an upgrade has fewer fields, and confirms only those.
        on_page = {*request.POST, *request.POST.get("fields", "").split()} & FIELD_LABELS.keys()
        confirmed = [
            name for name in on_page if request.POST["confirm"] != "asked" or name in asked
        ]
    names = [name for name in FIELD_LABELS if name in confirmed or name in form.changed_data]
    if not (names or form.typed_names):
        messages.info(request, "You have changed nothing, so nothing was saved or confirmed.")
        return True
    if any(name in form.errors for name in names):
        return False
    answer = {name: form.cleaned_data[name] for name in names}
    if answer.get("date") and "date" in form.changed_data and "year" not in form.changed_data:
        answer.pop("year", None)  # It follows the new date.
    elif "year" in form.changed_data and answer.get("date") and "date" not in form.changed_data:
        answer["date"] = ""  # It is in the year that has been corrected.
    answer["names"] = [{"printed": printed, **one} for printed, one in form.typed_names.items()]
    by, seen = user_of(request), seen_change(request)
    changes.review(collection, RecordLabelling(), {record.pk: answer}, by=by, seen=seen)
    if not confirmed:
        saved = [*(FIELD_LABELS[name] for name in names), *(f"“{one}”" for one in form.typed_names)]
        messages.success(request, f"Saved: {', '.join(saved)}. The rest stays as it was.")
    elif "is_card" not in request.POST:
        labels = ", ".join(FIELD_LABELS[name] for name in names)
        is_whole = len(names) == len(FIELD_LABELS)
        messages.success(
            request, "The record is confirmed." if is_whole else f"Confirmed: {labels}."
        )
    return True


@collection_view(Role.EDITOR)
def details(request: HttpRequest, collection: Collection) -> HttpResponse:
    form, outcome = bound(ImportForm, request), None
    if form.is_valid():
        with refusal_on(form):
            outcome = import_records(collection, by=user_of(request), **form.cleaned_data)
    disputed = summaries.count_disputed(collection) if outcome else 0
    context = {"form": form, "outcome": outcome, "disputed": disputed}
    return render(request, "records/details.html", context)
