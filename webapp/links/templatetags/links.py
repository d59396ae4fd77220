from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html

from webapp.collections.models import Collection
from webapp.links.models import Link, Links

register = template.Library()


@register.simple_tag
def links_of(collection: Collection) -> Links:
    return Link.objects.of(collection)


@register.simple_tag(takes_context=True)
def share_by_link(context: Context, kind: str, **target: int) -> str:
    """An owner's way to a new link, as in `{% share_by_link "document" document=7 %}`."""
    if not (collection := context["collection"]).can_manage:
        return ""
    query = {"kind": kind} | {field: int(pk) for field, pk in target.items()}
    address = reverse("links:new", args=[collection.pk], query=query)
    return format_html('<a class="button" href="{}">Share by link</a>', address)
