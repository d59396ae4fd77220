from collections.abc import Iterator

from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection, Role
from webapp.findings.models import State


def headlines(collection: Collection) -> Iterator[Headline]:
    count = collection.findings.filter(state=State.OPEN).count()
    url = reverse("findings:index", args=[collection.pk], query={"state": State.OPEN})
    advice = "Something is wrong with an upload. An editor uploads a sound copy, or accepts it."
    yield Headline(Topic.REVIEW, "findings", count, "open finding", url, advice, url, Role.EDITOR)
