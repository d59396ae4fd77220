from collections.abc import Iterator

from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection, Role
from webapp.findings.checking import CHECKING, follow_requirements
from webapp.findings.models import State
from webapp.findings.onlookers import forget_unwanted
from webapp.parts import Part


def headlines(collection: Collection) -> Iterator[Headline]:
    count = collection.findings.filter(state=State.OPEN).count()
    url = reverse("findings:index", args=[collection.pk], query={"state": State.OPEN})
    advice = "Something is wrong with an upload. An editor uploads a sound copy, or accepts it."
    yield Headline(Topic.REVIEW, "findings", count, "open finding", url, advice, url, Role.EDITOR)


FINDINGS = Part(
    headlines=headlines,
    tasks=CHECKING,
    after_upload=CHECKING,
    settings_changed=follow_requirements,
    chores=[forget_unwanted],
)
