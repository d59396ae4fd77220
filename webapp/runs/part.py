from collections.abc import Iterator
from typing import Any

from django.db.models import Model
from django.urls import reverse

from webapp.collections.headlines import Headline, Topic
from webapp.collections.models import Collection
from webapp.collections.sections import Group, Section, Tab
from webapp.parts import Part
from webapp.runs import binning
from webapp.runs.filters import SHOWN
from webapp.runs.models import ACTIVE
from webapp.runs.progress import progress_of
from webapp.runs.site_storage import require_storage
from webapp.runs.tasks import clear_abandoned_workbenches
from webapp.runs.traces import clear_items
from webapp.ui.models import Submission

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


RUNS = Part(
    section=Section(
        "runs",
        "Runs",
        Group.ADMINISTRATION,
        [Tab("Runs", "runs:index", also=["runs"])],
        position=90,
        overview=overview,
        headlines=headlines,
    ),
    put_away={Model: binning.stop_held_runs},
    brought_back={Model: binning.resume_runs},
    trace_clearers=[clear_items],
    chores=[clear_abandoned_workbenches, Submission.forget_old, binning.erase_expired],
    health=[require_storage],
)
