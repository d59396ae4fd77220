from typing import Any

from django.http import HttpRequest

from webapp.accounts.models import name_key


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Count every spelling of a name together, or each would get its own five tries."""
    return name_key((credentials or request.POST).get("username", ""))[:150]
