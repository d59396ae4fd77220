"""Work on what is deleted stops, and goes on if that is restored. Housekeeping erases it."""

from collections.abc import Iterable

from webapp.collections import bin
from webapp.collections.compaction import compact_database
from webapp.collections.models import Deletion, Erasure
from webapp.collections.traces import Scope, clear_traces
from webapp.runs.lifecycle import cancel_run, retry_run, stage_to_retry
from webapp.runs.models import ACTIVE, Item, Run, RunState

STOPPED = "stopped-runs"


def stop_runs(runs: Iterable[Run], deletion: Deletion) -> None:
    for run in runs:
        cancel_run(run)
        deletion.notes.setdefault(STOPPED, []).append(run.pk)


def stop_held_runs(thing: object, deletion: Deletion) -> None:
    stop_runs(deletion.holder.runs.filter(state__in=ACTIVE), deletion)


def resume_runs(thing: object, deletion: Deletion) -> None:
    stopped = deletion.collection.runs.filter(pk__in=deletion.notes.get(STOPPED, []))
    for run in stopped.filter(state=RunState.CANCELLED).order_by("pk"):
        if stage_to_retry(run):
            retry_run(run)


def erase_expired() -> None:
    bin.erase_expired()
    finish_erasures()


def finish_erasures() -> None:
    """Clear the traces at once, and again when the work that was under way has ended."""
    erasures = list(Erasure.objects.select_related("collection"))
    busy = {erasure.pk for erasure in erasures if _work_goes_on(erasure)}
    due = [one for one in erasures if not (one.awaits_work and one.pk in busy)]
    if not due:
        return
    collections = {one.collection for one in due if one.collection}
    ids = [pk for collection in collections for pk in collection.with_holders()]
    clear_traces(Scope(ids, max(one.given_up_at for one in due)))
    if compact_database():
        Erasure.objects.filter(pk__in=[one.pk for one in due if one.pk not in busy]).delete()
        Erasure.objects.filter(pk__in=busy).update(awaits_work=True)


def _work_goes_on(erasure: Erasure) -> bool:
    """A run of its collection may hold its name, and any item may keep its file from the sweep."""
    runs = Run.objects.filter(collection=erasure.collection_id, state__in=ACTIVE)
    items = Item.objects.filter(worker__isnull=False, claimed_at__lte=erasure.given_up_at)
    return runs.filter(created_at__lte=erasure.given_up_at).exists() or items.exists()
