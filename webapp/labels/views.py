from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.labels import changes
from webapp.labels.labellings import labelling_for
from webapp.labels.posting import next_url, number_in, seen_change
from webapp.ui.forms import refusal_as_message
from webapp.ui.listing import paginate


def _go_on(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    return redirect(next_url(request) or reverse("labels:history", args=[collection.pk, key]))


def _show_again(
    request: HttpRequest, collection: Collection, key: str, subject_id: int
) -> HttpResponse:
    """A colleague's review has taken it out of the queue, where it could not be answered again."""
    path, _, query = next_url(request).partition("?")
    if path != reverse("labels:queue", args=[collection.pk, key]):
        return _go_on(request, collection, key)
    return redirect(f"{path}?{query}{'&' if query else ''}subject={subject_id}")


@collection_view(Role.REVIEWER)
def queue(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    """The least certain result, past the `skip` first; or else the `subject` asked for."""
    labelling = labelling_for(key)
    waiting = labelling.queue(collection, request.GET)
    skip = number_in(request.GET.get("skip")) or 0
    result = None
    if subject_id := number_in(request.GET.get("subject")):
        result = labelling.results(collection).filter(pk=subject_id).first()
    result = result or next(iter(waiting[skip : skip + 1]), None)
    query = request.GET.copy()
    query.pop("subject", None)
    context = {
        "key": key,
        "noun": labelling.subject,
        "is_learned_from": labelling.is_learned_from,
        "result": result,
        "card": labelling.card(collection, result) if result else None,
        "waiting_count": waiting.count(),
        "next_skip": skip + labelling.shown_together(result, waiting) if result else skip,
        "next": reverse("labels:queue", args=[collection.pk, key], query=query),
    }
    return render(request, "labels/queue.html", context)


@collection_view(Role.REVIEWER)
@require_POST
def answer(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    """Each `answer` is "<subject id>:<value>". A `value` replaces the values of them all."""
    with refusal_as_message(request):
        answers = {}
        for posted in request.POST.getlist("answer"):
            subject, _, value = posted.partition(":")
            if (subject_id := number_in(subject)) is None:
                raise InputError("Choose an answer first.")
            answers[subject_id] = request.POST.get("value") or value
        seen = seen_change(request)
        try:
            changes.review(collection, labelling_for(key), answers, by=user_of(request), seen=seen)
        except changes.ReviewedMeanwhileError as clash:
            messages.error(request, str(clash))
            return _show_again(request, collection, key, clash.subject_id)
    return _go_on(request, collection, key)


@collection_view(Role.REVIEWER)
@require_POST
def undo(request: HttpRequest, collection: Collection, change_id: int) -> HttpResponse:
    change = get_object_or_404(collection.label_changes, pk=change_id)
    with refusal_as_message(request):
        changes.undo(collection, change, by=user_of(request))
        messages.success(request, f"Undone: {change}")
    return _go_on(request, collection, change.analysis)


@collection_view(Role.VIEWER)
def history(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    found = collection.label_changes.filter(analysis=labelling_for(key).key)
    context = {"key": key, "page": paginate(request, found.select_related("made_by"))}
    return render(request, "labels/history.html", context)
