from typing import Any

from django import template

from engine.text.layer import Layer
from webapp.collections.models import Collection
from webapp.documents.models import Page
from webapp.text import summaries

register = template.Library()


@register.simple_tag(takes_context=True)
def page_text(context: template.Context, page: Page) -> dict[str, Any]:
    """With the marks of the search in the page's address."""
    query = context["request"].GET
    return summaries.view_of(page, query.get("q", ""), with_doubts=query.get("doubts") != "off")


@register.filter
def misfits(layer: Layer, page: Page) -> bool:
    return page.has_image and layer.is_of_another_shape(page.width, page.height)


@register.inclusion_tag("text/state.html", takes_context=True)
def text_state(
    context: template.Context, collection: Collection, is_folded: bool = False
) -> dict[str, Any]:
    # The request gives the address from which it refreshes itself.
    page = {name: context.get(name) for name in ("csrf_token", "request")}
    return (
        summaries.state_of(collection) | page | {"collection": collection, "is_folded": is_folded}
    )
