from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.documents.analyses import active_runs, count_unanalysed
from webapp.documents.search.matches import attach_matches
from webapp.labels.posting import next_url, seen_change
from webapp.records import labelling, summaries
from webapp.records.filters import RecordFilters
from webapp.records.forms import RecordForm
from webapp.records.models import DocumentRecord
from webapp.ui.forms import refusal_on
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
    document = get_object_or_404(collection.documents, pk=document_id)
    form = RecordForm(request.POST) if request.method == "POST" else None
    then = next_url(request) or document.get_absolute_url()
    if form and form.is_valid():
        with refusal_on(form):
            seen = seen_change(request)
            labelling.correct(
                collection, document, form.cleaned_data, by=user_of(request), seen=seen
            )
            if then == document.get_absolute_url():
                messages.success(request, "The record is confirmed.")
            return redirect(then)
    record = DocumentRecord.objects.filter(document=document).first()
    record = record or DocumentRecord(document=document, collection=collection)
    context = {"result": record, "card": summaries.review_card(record, form), "next": then}
    return render(request, "records/correct.html", context)
