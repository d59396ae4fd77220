from collections.abc import Iterator

from django.db.models import Count, Min
from django.urls import reverse

from webapp.acceptance import scopes
from webapp.acceptance.drawing import DrawLines
from webapp.acceptance.models import State
from webapp.acceptance.traces import clear_lines
from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.parts import Analysis


def headlines(collection: Collection) -> Iterator[Headline]:
    """It counts checks, since nobody knows how many lines one will need."""
    checks = collection.acceptance_checks.filter(state=State.OPEN)
    found = checks.aggregate(count=Count("pk"), first=Min("pk"))
    url = reverse("acceptance:index", args=[collection.pk])
    queue_url = (
        reverse("acceptance:next", args=[collection.pk, found["first"]]) if found["count"] else ""
    )
    advice = "Check random lines against the print, until there is a verdict on the OCR."
    noun = "open acceptance check"
    yield Headline(Topic.REVIEW, "acceptance", found["count"], noun, url, advice, queue_url)


ACCEPTANCE = Analysis(
    key="acceptance",
    needs=["audit"],
    section=Section(
        "acceptance",
        "Acceptance checks",
        Group.OCR,
        [Tab("Checks", "acceptance:index", also=["acceptance"])],
        position=47,
        headlines=headlines,
    ),
    tasks=[DrawLines],
    trace_clearers=[clear_lines],
    upload_links=scopes.links_from,
    renumbered=scopes.follow,
    text_changed=scopes.follow,
)
