from typing import Any

from django import template
from django.template import Context

from webapp.documents.models import Page
from webapp.labels.changes import latest_change_id
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Origin
from webapp.parts import with_dependants

register = template.Library()


@register.inclusion_tag("labels/answer_fields.html", takes_context=True)
def answer_fields(context: Context, next: str = "") -> dict[str, Any]:
    """The hidden fields of a form that posts to "labels:answer"."""
    return {
        "seen": context["seen"] if "seen" in context else latest_change_id(context["collection"]),
        "next": next or context["request"].get_full_path(),
    }


@register.inclusion_tag("labels/last_change.html", takes_context=True)
def last_change(
    context: Context, key: str, queue_url: str = "", page: Page | None = None
) -> dict[str, Any]:
    """The reader's latest review, with a button that undoes it. A queue then shows it again.

    With a `page`, it is their latest of that page, be it of the analysis or of a part of it.
    """
    request, collection = context["request"], context["collection"]
    own = collection.label_changes.filter(
        made_by=request.user, origin=Origin.REVIEWED, is_undone=False
    )
    if page:
        change = own.filter(analysis__in=with_dependants(key), labels__page=page).first()
    else:
        change = own.filter(analysis=key).first()
    labels = list(change.labels.order_by("pk")[:2]) if change else []
    next = here = queue_url or request.get_full_path()
    if labels and queue_url:
        next = f"{queue_url}{'&' if '?' in queue_url else '?'}subject={labels[0].subject_id}"
    offer = labelling_for(key).offer(collection, labels[0].subject_id) if len(labels) == 1 else None
    return {
        "collection": collection,
        "change": change,
        "next": next,
        "has_key": bool(queue_url),
        "offer": offer,
        "here": here,
    }
