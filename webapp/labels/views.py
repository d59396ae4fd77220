from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from engine.errors import InputError
from webapp.accounts.models import user_of
from webapp.collections.access import collection_view
from webapp.collections.models import Collection, Role
from webapp.labels import changes, dealing
from webapp.labels.labellings import labelling_for
from webapp.labels.posting import number_in, seen_change
from webapp.parts import analyses, with_dependants
from webapp.ui.forms import next_url, refusal_as_message
from webapp.ui.listing import paginate
from webapp.ui.templatetags.ui import counted


def _go_on(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    return redirect(next_url(request) or reverse("labels:history", args=[collection.pk, key]))


def _show_again(
    request: HttpRequest, collection: Collection, key: str, subject_id: int
) -> HttpResponse:
    """A newer label has taken it out of the queue, where it could not be answered again."""
    queue_url, then = reverse("labels:queue", args=[collection.pk, key]), next_url(request)
    path, _, query = then.partition("?")
    if path == queue_url:
        return redirect(f"{path}?{query}{'&' if query else ''}subject={subject_id}")
    if "is_card" in request.POST:
        return redirect(f"{queue_url}?{urlencode({'subject': subject_id, 'next': then})}")
    return _go_on(request, collection, key)


@collection_view(Role.REVIEWER)
@require_safe
def queue(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    """The least certain result, past the `skip` first; or else the `subject` asked for.

    With `next`, the answer leads back there and not on through the queue.
    """
    labelling, reviewer = labelling_for(key), user_of(request)
    # Before the card is read, or a label made in between would pass for seen.
    seen = changes.latest_change_id(collection)
    waiting = labelling.queue(collection, request.GET)
    skip = number_in(request.GET.get("skip")) or 0
    subject_id = number_in(request.GET.get("subject"))
    if subject_id and (result := labelling.results(collection).filter(pk=subject_id).first()):
        holder = dealing.open_card(collection, labelling, result, reviewer)
    else:
        result, holder = dealing.deal(collection, labelling, waiting, skip, reviewer)
    query = request.GET.copy()
    query.pop("subject", None)
    query.pop("next", None)
    queue_url = reverse("labels:queue", args=[collection.pk, key], query=query)
    context = {
        "key": key,
        "noun": labelling.subject,
        "is_learned_from": labelling.is_learned_from,
        "result": result,
        "card": labelling.card(collection, result) if result else None,
        "colleague": None if holder == reviewer else holder,
        "waiting_count": waiting.count(),
        "next_skip": skip + (waiting.filter(labelling.on_card_of(result)).count() if result else 0),
        "queue_url": queue_url,
        "back": next_url(request),
        "seen": seen,
    }
    return render(request, "labels/queue.html", context)


@collection_view(Role.REVIEWER)
@require_POST
def answer(request: HttpRequest, collection: Collection, key: str) -> HttpResponse:
    """Each `answer` is "<subject id>:<value>". A `value` replaces the values of them all."""
    labelling = labelling_for(key)
    with refusal_as_message(request):
        answers = {}
        for posted in request.POST.getlist("answer"):
            subject, _, value = posted.partition(":")
            if (subject_id := number_in(subject)) is None:
                raise InputError("Choose an answer first.")
            answers[subject_id] = request.POST.get("value") or value
        # Of many that are ticked, one that cannot be confirmed does not hold up the rest.
        sound, faults = changes.sift(collection, labelling, answers)
        try:
            changes.review(
                collection,
                labelling,
                sound or answers,
                by=user_of(request),
                seen=seen_change(request),
            )
        except changes.ChangedMeanwhileError as clash:
            messages.error(request, str(clash))
            return _show_again(request, collection, key, clash.subject_id)
        if faults:
            confirmed = counted(len(sound), labelling.subject)
            messages.warning(request, f"Confirmed {confirmed}, and left out {' '.join(faults)}")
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
    own = labelling_for(key).key
    key = next(one.part_of or own for one in analyses() if one.key == own)
    found = collection.label_changes.filter(analysis__in=with_dependants(key))
    context = {"key": key, "page": paginate(request, found.select_related("made_by"))}
    return render(request, "labels/history.html", context)
