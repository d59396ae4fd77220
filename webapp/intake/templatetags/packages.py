from typing import Any

from django import template

from webapp.documents.models import Page
from webapp.intake.models import Description

register = template.Library()


@register.inclusion_tag("intake/package_panel.html", takes_context=True)
def package_panel(context: dict[str, Any], page: Page) -> dict[str, Any]:
    """What a document's package said of it, and the earlier scans of the page in view."""
    document = page.document
    return {
        "collection": context["collection"],
        "csrf_token": context["csrf_token"],
        "document": document,
        "page": page,
        "description": Description.objects.defer("record").filter(document=document).first(),
        "kept_count": document.kept_files.count(),
        "earlier_scans": page.earlier_scans.select_related("scan__document")
        .defer("scan__text")
        .order_by("-pk"),
    }
