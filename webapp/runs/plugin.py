from collections.abc import Iterator
from typing import Any

from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Section, register_section
from webapp.runs.filters import SHOWN
from webapp.runs.models import ACTIVE
from webapp.runs.progress import progress_of

RUNS_SHOWN = 3


def overview(collection: Collection) -> dict[str, Any]:
    active = list(collection.runs.filter(state__in=ACTIVE)[:RUNS_SHOWN])
    ended = collection.runs.exclude(state__in=ACTIVE)[: RUNS_SHOWN - len(active)]
    return {"runs": progress_of([*active, *ended])}


def headlines(collection: Collection) -> Iterator[Headline]:
    for topic, show, noun in [
        (Topic.RUNNING, "active", "run under way,runs under way"),
        (Topic.FAILED, "failures", "run with failures,runs with failures"),
    ]:
        url = reverse("runs:index", args=[collection.pk], query={"show": show})
        yield Headline(topic, "runs", collection.runs.filter(SHOWN[show][1]).count(), noun, url)


register_section(Section("runs", "Runs", position=90, overview=overview, headlines=headlines))
