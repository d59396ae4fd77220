from collections.abc import Iterator

from django.urls import reverse

from webapp.acceptance import scopes
from webapp.acceptance.checking import obstacle_to
from webapp.acceptance.drawing import DrawLines
from webapp.acceptance.models import State
from webapp.acceptance.traces import clear_lines
from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.parts import Analysis


def headlines(collection: Collection) -> Iterator[Headline]:
    """It counts checks, since nobody knows how many lines one will need."""
    checks = list(collection.acceptance_checks.filter(state=State.OPEN).order_by("pk"))
    # One that is held up must not keep a reviewer from those behind it.
    first = next((check for check in checks if not obstacle_to(check)), None)
    url = reverse("acceptance:index", args=[collection.pk])
    queue_url = reverse("acceptance:next", args=[collection.pk, first.pk]) if first else ""
    advice = "Check random lines against the print, until there is a verdict on the OCR."
    noun = "open acceptance check"
    yield Headline(Topic.REVIEW, "acceptance", len(checks), noun, url, advice, queue_url)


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
