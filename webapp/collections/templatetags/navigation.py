from typing import Any

from django import template
from django.template import Context

from webapp.collections.headlines import Topic
from webapp.collections.navigation import Navigation, navigation_of
from webapp.collections.review import queue_after
from webapp.collections.sections import all_headlines

register = template.Library()


@register.simple_tag(takes_context=True)
def navigation(context: Context) -> Navigation:
    route = context["request"].resolver_match
    return navigation_of(context["collection"], route, context.get("key") or route.app_name)


@register.inclusion_tag("collections/next_review.html", takes_context=True)
def next_review(context: Context, key: str, has_more: bool = False) -> dict[str, Any]:
    """For the end of the queue whose headline has this key."""
    collection = context["collection"]
    waiting = [one for one in all_headlines(collection) if one.topic == Topic.REVIEW]
    return {
        "collection": collection,
        "next": queue_after(key, waiting, collection, has_more=has_more),
    }
