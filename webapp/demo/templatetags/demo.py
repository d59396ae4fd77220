from typing import Any

from django import template

from webapp.accounts.models import User
from webapp.demo.demos import demo_of

register = template.Library()


@register.inclusion_tag("demo/offer.html")
def demo_offer(user: User) -> dict[str, Any]:
    """A card that makes this person's demo, or leads to the one that they have."""
    return {"demo": demo_of(user)}
