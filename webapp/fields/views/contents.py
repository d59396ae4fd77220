"""What a set holds: documents with their fields, lines and patterns."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.fields.filters import FragmentFilters, PatternFilters, SetDocumentFilters
from webapp.fields.labelling import LineLabelling
from webapp.fields.summaries import DOCUMENTS_WITH_LINES, label_bars, sets_of
from webapp.ui.listing import listing

DOCUMENTS_A_PAGE = 24


@collection_view(Role.VIEWER)
def documents(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(sets_of(collection), pk=set_id)
    own = DOCUMENTS_WITH_LINES.filter(fragment_set=fragment_set)
    found = listing(request, SetDocumentFilters, own, DOCUMENTS_A_PAGE)
    fields = fragment_set.fields()
    context = {
        "set": fragment_set,
        "listing": found,
        "fields": fields,
        "rows": [(document, document.cells(fields)) for document in found.page],
        "unread_count": own.exclude(problem="").count(),
    }
    return render(request, "fields/documents.html", context)


@collection_view(Role.VIEWER)
def lines(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(sets_of(collection), pk=set_id)
    own = fragment_set.fragments.select_related("document")
    context = {
        "set": fragment_set,
        "bars": label_bars(fragment_set),
        "listing": listing(request, FragmentFilters, own),
    }
    return render(request, "fields/lines.html", context)


@collection_view(Role.VIEWER)
def patterns(request: HttpRequest, collection: Collection, set_id: int) -> HttpResponse:
    fragment_set = get_object_or_404(sets_of(collection), pk=set_id)
    context = {
        "set": fragment_set,
        "listing": listing(request, PatternFilters, fragment_set.patterns.all()),
        "kept_count": fragment_set.patterns.count(),
        "has_labels": fragment_set.patterns.exclude(label="").exists(),
    }
    return render(request, "fields/patterns.html", context)


@collection_view(Role.VIEWER)
def line(request: HttpRequest, collection: Collection, line_id: int) -> HttpResponse:
    """The line on its page. Those who may correct it see it in the review queue."""
    labelling = LineLabelling()
    found = get_object_or_404(labelling.results(collection), pk=line_id)
    if collection.can_review:
        query = {"set": found.fragment_set_id, "subject": found.pk}
        return redirect(reverse("labels:queue", args=[collection.pk, labelling.key], query=query))
    context = {"result": found, "card": labelling.card(collection, found)}
    return render(request, "fields/line.html", context)
