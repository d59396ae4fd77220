"""A person's demo is an ordinary collection, known by the run that filled it."""

from dataclasses import dataclass
from functools import cached_property

from django.db import models, transaction

from webapp.accounts.models import User
from webapp.collections.access import collections_of
from webapp.collections.models import Collection
from webapp.collections.sharing import create_collection
from webapp.demo.tasks import MakeSamples
from webapp.runs.lifecycle import start_run
from webapp.runs.models import UNSUCCESSFUL, Item, Run, RunState


class State(models.TextChoices):
    RUNNING = "running"
    READY = "ready"
    # Something failed or was cancelled, and its run can be retried.
    INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class Demo:
    collection: Collection
    run: Run

    @cached_property
    def unfinished_runs(self) -> list[Run]:
        """Of those that make the demo, the runs that are under way or have left something out."""
        # Read before its items: a run that is seen to have ended has started all the others.
        making = Run.objects.get(pk=self.run.pk)
        parts = Item.objects.filter(stage__run=making).values_list("data", flat=True)
        started = [pk for part in parts for pk in part.get("runs", ())]
        drawing = self.collection.acceptance_checks.filter(started_by=None).values("run")
        is_ours = models.Q(pk__in=started) | models.Q(pk__in=drawing)
        runs = [making, *self.collection.runs.filter(is_ours).order_by("pk")]
        failures = Item.objects.filter(stage__run__in=runs, state__in=UNSUCCESSFUL)
        flawed = set(failures.values_list("stage__run", flat=True))
        return [run for run in runs if run.state != RunState.FINISHED or run.pk in flawed]

    @property
    def state(self) -> State:
        if any(run.is_active for run in self.unfinished_runs):
            return State.RUNNING
        return State.INCOMPLETE if self.unfinished_runs else State.READY


def demo_of(user: User) -> Demo | None:
    """None once it has been deleted, or they have left it."""
    collections = collections_of(user)
    run = Run.objects.filter(
        started_by=user, stages__task_name=MakeSamples.name, collection__in=collections.values("pk")
    ).first()
    return Demo(collections.get(pk=run.collection_id), run) if run else None


@transaction.atomic
def start_demo(user: User) -> Demo:
    """Someone who has a demo keeps it, so a second click makes no second one."""
    User.objects.select_for_update().get(pk=user.pk)
    if demo := demo_of(user):
        return demo
    collection = create_collection("Demo", user)
    overview = collection.get_absolute_url()
    run = start_run(collection, "Samples for the demo", [MakeSamples], by=user, result_url=overview)
    return Demo(collection, run)
