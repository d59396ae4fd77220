from typing import Any

from django import template

from webapp.audit.rereading.views import state_of
from webapp.collections.models import Collection

register = template.Library()


@register.simple_tag
def rereading_state(collection: Collection) -> dict[str, Any]:
    return state_of(collection, {})
