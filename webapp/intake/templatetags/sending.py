from typing import Any

from django import template

from webapp.documents.models import Outcome, Upload
from webapp.documents.outstanding import HELD_BY_CANCELLING

register = template.Library()


@register.inclusion_tag("intake/sending.html", takes_context=True)
def sending_state(context: template.Context, upload: Upload) -> dict[str, Any]:
    """What an upload still waits for or has ended without, and how to go on."""
    held = upload.files.filter(HELD_BY_CANCELLING)
    waiting = held.filter(is_cleared=False).count()
    return {
        "collection": context["collection"],
        "upload": upload,
        "to_come": upload.expected.count(),
        "missing": upload.files.filter(outcome=Outcome.MISSING, is_cleared=False).count(),
        "waiting": waiting,
        "is_overtaken": not waiting and held.exists(),
    }
