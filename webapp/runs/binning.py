"""Work on what is deleted stops, and goes on if that is restored."""

from collections.abc import Iterable

from django.dispatch import receiver

from webapp.collections import bin
from webapp.collections.binnable import was_brought_back, was_put_away
from webapp.collections.models import Deletion
from webapp.runs.lifecycle import cancel_run, retry_run, stage_to_retry
from webapp.runs.models import ACTIVE, Run, RunState
from webapp.runs.supervisor import housekeeping

STOPPED = "stopped-runs"


def stop_runs(runs: Iterable[Run], deletion: Deletion) -> None:
    for run in runs:
        cancel_run(run)
        deletion.notes.setdefault(STOPPED, []).append(run.pk)


@receiver(was_put_away)
def stop_held_runs(deletion: Deletion, **_: object) -> None:
    stop_runs(deletion.holder.runs.filter(state__in=ACTIVE), deletion)


@receiver(was_brought_back)
def resume_runs(deletion: Deletion, **_: object) -> None:
    stopped = deletion.collection.runs.filter(pk__in=deletion.notes.get(STOPPED, []))
    for run in stopped.filter(state=RunState.CANCELLED).order_by("pk"):
        if stage_to_retry(run):
            retry_run(run)


@receiver(housekeeping)
def erase_expired(**_: object) -> None:
    bin.erase_expired()
