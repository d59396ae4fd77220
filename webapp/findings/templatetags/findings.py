from typing import Any

from django import template
from django.template import Context

from webapp.documents.models import Page
from webapp.findings.groups import groups_of
from webapp.findings.models import Finding, State

register = template.Library()

SHOWN_OF_A_KIND = 3


@register.inclusion_tag("findings/panel.html", takes_context=True)
def findings_panel(context: Context, page: Page) -> dict[str, Any]:
    """The open findings of the page's document, with the page's own first and marked."""
    own = Finding.objects.filter(document=page.document_id)
    states = set(own.order_by().values_list("state", flat=True).distinct())
    groups = []
    if State.OPEN in states:
        by_document = groups_of(own.filter(state=State.OPEN), SHOWN_OF_A_KIND, first=page)
        groups = by_document.get(page.document_id, [])
    return {
        "request": context["request"],
        "collection": context["collection"],
        "page_in_view": page,
        "groups": sorted(groups, key=lambda group: group.shown[0].page_id != page.pk),
        "has_accepted": State.ACCEPTED in states,
    }


@register.simple_tag(takes_context=True)
def embedded_picture(context: Context, finding: Finding) -> str:
    """In an exported report, its page as a `data:` address, if that was among those drawn."""
    return context["pictures"].get(finding.pk, "")
