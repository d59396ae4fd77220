from django import template

from webapp.acceptance.report import Report, for_listing
from webapp.collections.models import Collection

register = template.Library()

LATEST = 3


@register.simple_tag
def latest_checks(collection: Collection) -> list[Report]:
    return [Report(check) for check in for_listing(collection.acceptance_checks.all())[:LATEST]]
