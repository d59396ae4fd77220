import math
import uuid
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.models.deletion import Collector
from django.utils import timezone

from engine.errors import InputError
from tests import hazards
from webapp.collections.models import Collection
from webapp.runs import leases
from webapp.runs.broker import RunBroker, waiting_messages
from webapp.runs.lifecycle import cancel_run, retry_run, start_run
from webapp.runs.models import Item, Worker
from webapp.runs.site_storage import mark_storage
from webapp.runs.supervisor import LAPSED_TICKS, Supervisor
from webapp.runs.tasks import NewItem, SmallItemTask, Task, all_tasks
from webapp.runs.worker import do_batch, do_item, feed_queue, work_on

BROKEN = set()
BATCHES = []


class Note(Task):
    """Stores each item as a new row, so that storing twice would show."""

    name = label = "test.note"

    def plan(self, run):
        return [NewItem(label, is_long=label == "long") for label in run.options["items"]]

    def compute(self, item, workbench):
        if item.label == "refuse":
            raise InputError("Not this one.")
        if item.label in BROKEN:
            workbench.call(hazards.segfault)
        return f"{self.name} {item.label}"

    def store(self, item, computed):
        Collection.objects.create(name=computed)
        if item.label == "half":
            raise RuntimeError("half stored")


class Essential(Note):
    name = label = "test.essential"
    is_essential = True


class Long(Note):
    name = label = "test.long"
    is_long = True


class Sum(Note):
    name = label = "test.sum"

    def plan(self, run):
        return [NewItem(f"of {len(stored())}")]


class Small(SmallItemTask, Note):
    name = label = "test.small"

    def compute_batch(self, items, workbench):
        BATCHES.append("".join(item.label[0] for item in items))
        labels = [item.label for item in items]
        in_time = items[: labels.index("slow") + 1] if "slow" in labels else items
        return [Note.compute(self, item, workbench) for item in in_time]

    def store_batch(self, items, computed):
        for item, one in zip(items, computed, strict=True):
            Note.store(self, item, one)


def stored():
    notes = Collection.objects.filter(name__startswith="test.").order_by("pk")
    return [name.partition(" ")[2] for name in notes.values_list("name", flat=True)]


@pytest.fixture
def start(collection, monkeypatch):
    BROKEN.clear()
    BATCHES.clear()
    # However busy the machine is, every item then counts as quick.
    monkeypatch.setattr("webapp.runs.worker.BATCH_S", 10**6)
    for task in (Note, Essential, Long, Sum, Small):
        monkeypatch.setitem(all_tasks(), task.name, task())

    def start(*items, tasks=(Note,)):
        return start_run(collection, "Notes", tasks, by=None, options={"items": items})

    return start


def state_of(run):
    run.refresh_from_db()
    return run.state


def tick(supervisor, count):
    for _ in range(count):
        supervisor._tick()


def another_worker():
    return Worker.objects.create(cluster=uuid.uuid4(), host="other", pid=2)


def test_stages_follow_each_other_and_each_item_is_done_once(start, work):
    run = start("a", "b", tasks=[Note, Sum])
    assert state_of(run) == "queued"
    work()
    work()
    assert (state_of(run), stored()) == ("finished", ["a", "b", "of 2"])


def test_a_run_with_nothing_to_do_finishes_at_once(start):
    assert state_of(start()) == "finished"


def test_a_crash_is_tried_three_times_and_a_refusal_once_and_each_fails_alone(start, work):
    run = start("crash", "refuse", "fine")
    BROKEN.add("crash")
    work()
    crash, refusal, _ = Item.objects.all()
    assert (crash.state, crash.attempts, "crashed" in crash.error) == ("failed", 3, True)
    assert (refusal.state, refusal.attempts, refusal.error) == ("refused", 1, "Not this one.")
    assert (state_of(run), stored()) == ("finished", ["fine"])


def test_a_result_that_fails_while_it_is_stored_leaves_nothing(start, work):
    start("half")
    work()
    assert (stored(), Item.objects.get().state) == ([], "failed")


def test_an_essential_failure_fails_the_run_with_its_reason(start, work):
    run = start("refuse", tasks=[Essential, Sum])
    work()
    assert (state_of(run), run.error, stored()) == ("failed", "Not this one.", [])
    with pytest.raises(InputError, match="nothing to retry"):
        retry_run(run)


def test_a_step_from_another_version_fails_its_items_and_no_worker(start, work):
    start("a").stages.update(task_name="test.gone")
    work()
    assert "another version" in Item.objects.get(state="refused").error


def test_a_retry_does_what_failed_and_the_later_stages_again(start, work):
    run = start("crash", "fine", tasks=[Note, Sum])
    BROKEN.add("crash")
    work()
    BROKEN.clear()
    retry_run(run)
    work()
    assert (state_of(run), stored()) == ("finished", ["fine", "of 1", "crash", "of 3"])


def test_cancelling_keeps_what_is_done_and_discards_what_is_under_way(start, work, worker, sandbox):
    run = start("a", "b", "c")
    do_item(leases.claim(run.pk, worker), sandbox)
    under_way = leases.claim(run.pk, worker)
    cancel_run(run)
    do_item(under_way, sandbox)
    work()
    assert (state_of(run), stored()) == ("cancelled", ["a"])
    retry_run(run)
    work()
    assert (state_of(run), stored()) == ("finished", ["a", "b", "c"])


def test_cancelling_stops_a_long_computation(start, worker, sandbox, monkeypatch):
    run = start("a")
    item = leases.claim(run.pk, worker)
    cancel_run(run)
    monkeypatch.setattr(Note, "compute", lambda self, item, bench: bench.call(hazards.hang))
    do_item(item, sandbox)
    assert Item.objects.get().state == "cancelled"


def test_a_worker_whose_lease_ran_out_stores_nothing(start, work, sandbox):
    run, slow = start("a"), another_worker()
    item = leases.claim(run.pk, slow)
    Worker.objects.filter(pk=slow.pk).update(seen_at=timezone.now() - timedelta(seconds=20))
    tick(Supervisor(0), LAPSED_TICKS)
    work()
    do_item(item, sandbox)
    assert (stored(), Item.objects.get().attempts) == (["a"], 2)


def test_a_lease_that_lapsed_while_the_database_was_locked_can_still_be_renewed(start, worker):
    supervisor = Supervisor(0)
    leases.claim(start("a").pk, worker)
    for _ in range(3):
        Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=17))
        tick(supervisor, LAPSED_TICKS - 1)
        leases.renew(Worker.objects.all())
        tick(supervisor, 1)
    assert Item.objects.values_list("state", "attempts").get() == ("running", 1)


@pytest.mark.parametrize(("step", "name"), [(Note, "store"), (Sum, "plan"), (leases, "lock_run")])
def test_an_item_waits_for_a_locked_database_and_loses_no_attempt(
    start, work, monkeypatch, step, name
):
    run, act = start("a", tasks=[Note, Sum]), getattr(step, name)
    failures = [OperationalError("database is locked")] * 5

    def locked_at_first(*arguments):
        if failures:
            raise failures.pop()
        return act(*arguments)

    monkeypatch.setattr(step, name, locked_at_first)
    monkeypatch.setattr("webapp.runs.worker._pause", lambda error: None)
    work()
    assert (state_of(run), stored()) == ("finished", ["a", "of 1"])
    assert set(Item.objects.values_list("attempts", flat=True)) == {1}


def test_a_live_workers_item_is_left_alone(start, worker):
    leases.claim(start("a").pk, worker)
    Supervisor(0)._tick()
    assert Item.objects.get().state == "running"


def test_an_item_that_kills_three_workers_fails(start):
    run = start("a")
    for _ in range(3):
        leases.claim(run.pk, another_worker())
        leases.retire(Worker.objects.all())
    assert (state_of(run), Item.objects.get().error) == ("finished", leases.WORKER_DIED)


def test_a_clean_stop_costs_no_attempt(start, worker):
    leases.claim(start("a").pk, worker)
    leases.retire(Worker.objects.all(), crashed_pids=())
    assert Item.objects.values_list("state", "attempts").get() == ("queued", 0)


@pytest.mark.parametrize("label", ["a", "refuse"])
def test_a_worker_without_the_sites_files_puts_its_item_back(
    start, worker, sandbox, settings, tmp_path, label
):
    mark_storage()
    settings.MEDIA_ROOT = tmp_path
    assert work_on(start(label).pk, worker, sandbox, math.inf) is False
    assert (Item.objects.values_list("state", "attempts").get(), stored()) == (("queued", 0), [])


def test_long_items_leave_one_worker_free(start, worker):
    long, short, other = start("a", "b", tasks=[Long]), start("c"), another_worker()
    assert leases.claim(long.pk, worker)
    assert leases.claim(long.pk, other) is None
    assert leases.claim(short.pk, other)


def test_short_items_pass_the_long_ones_of_their_own_stage(start, worker):
    run, other = start("long", "long", "short"), another_worker()
    assert [leases.claim(run.pk, one).label for one in (worker, other)] == ["long", "short"]


def test_small_items_are_done_together_but_for_long_ones_and_those_there_was_no_time_for(
    start, work
):
    run = start("a", "b", "long", "slow", "c", "d", tasks=[Small, Sum])
    work()
    assert BATCHES == ["a", "bscd", "l", "cd"]
    assert (state_of(run), stored()) == ("finished", ["a", "b", "slow", "long", "c", "d", "of 6"])
    assert set(Item.objects.values_list("attempts", flat=True)) == {1}


def test_a_batch_leaves_the_other_workers_their_share(start, worker):
    run, other = start(*"abcdefgh", tasks=[Small]), another_worker()
    batches = [leases.claim_batch(leases.claim(run.pk, one), 99) for one in (worker, other)]
    assert [len(batch) for batch in batches] == [4, 2]


def test_items_that_take_a_batchs_time_are_done_singly(start, work, monkeypatch):
    monkeypatch.setattr("webapp.runs.worker.BATCH_S", 0)
    start(*"abc", tasks=[Small])
    work()
    assert BATCHES == ["a", "b", "c"]


@pytest.mark.parametrize(("label", "ending"), [("refuse", ("refused", 1)), ("half", ("failed", 3))])
def test_an_item_of_a_batch_fails_alone(start, work, label, ending):
    start("a", "b", label, "c", tasks=[Small])
    work()
    done = ("done", 1)
    assert list(Item.objects.values_list("state", "attempts")) == [done, done, ending, done]
    assert (len(BATCHES[1]), stored()) == (3, ["a", "b", "c"])


def test_a_worker_that_dies_with_a_batch_is_charged_to_the_item_that_does_it_again(
    start, client_of
):
    run = start("a", "b", tasks=[Small])

    def take():
        return leases.claim_batch(leases.claim(run.pk, another_worker()), 9)

    assert len(take()) == 2
    assert len(client_of("viewer").get("/api/v1/status/").json()["workers"]) == 1
    leases.retire(Worker.objects.all())
    (harmless,) = take()
    leases.finish(harmless, lambda: None)
    for _ in range(3):
        take()
        leases.retire(Worker.objects.all())
    assert list(Item.objects.values_list("state", "attempts")) == [("done", 1), ("failed", 3)]


def test_a_cancelled_batch_stores_nothing(start, work, worker, sandbox):
    run = start("a", "slow", "b", tasks=[Small])
    batch = leases.claim_batch(leases.claim(run.pk, worker), 9)
    cancel_run(run)
    do_batch(Small(), batch, sandbox)
    assert ({item.state for item in Item.objects.all()}, stored()) == ({"cancelled"}, [])
    retry_run(run)
    work()
    assert stored() == ["a", "slow", "b"]


def test_a_run_gives_way_when_its_time_slice_ends(start, worker, sandbox):
    assert work_on(start("a", "b").pk, worker, sandbox, for_s=0) is True
    assert stored() == ["a"]


def test_deleting_a_collection_in_mid_run_harms_no_worker(start, collection, worker, sandbox):
    run = start("a", "b")
    item = leases.claim(run.pk, worker)
    collection.delete()
    do_item(item, sandbox)
    assert (work_on(run.pk, worker, sandbox, math.inf), stored()) == (False, [])


def test_a_collections_rows_are_listed_in_the_transaction_that_deletes_them(
    start, collection, monkeypatch
):
    start("a")
    depths, collect = [], Collector.collect

    def noting_depth(*arguments, **options):
        depths.append(len(connection.atomic_blocks))
        return collect(*arguments, **options)

    monkeypatch.setattr(Collector, "collect", noting_depth)
    collection.delete()
    assert min(depths) > len(connection.atomic_blocks)


def test_a_lease_that_is_getting_old_is_renewed(worker):
    Worker.objects.update(seen_at=timezone.now() - timedelta(seconds=20))
    leases.renew(Worker.objects.all())
    assert list(leases.live_workers()) == [worker]


def test_lost_messages_are_replaced_up_to_one_a_worker(start, worker):
    large, small, _ = start(*"abcde"), start("f"), another_worker()
    while RunBroker().dequeue():
        pass
    assert waiting_messages() == {}
    feed_queue()
    feed_queue()
    assert waiting_messages() == {large.pk: 2, small.pk: 1}


@pytest.mark.parametrize(("is_busy", "count"), [(False, 8), (True, 2)])
def test_checks_are_fewer_while_every_worker_is_busy(start, worker, monkeypatch, is_busy, count):
    run, checked = start("a"), []
    monkeypatch.setattr("webapp.runs.supervisor._call_each", checked.append)
    if is_busy:
        leases.claim(run.pk, worker)
    tick(Supervisor(0), 8)
    assert len(checked) == count


def test_a_run_says_that_it_waits_for_a_worker(start, client_of):
    run, viewer = start("a"), client_of("viewer")
    assert "none is running" in viewer.get(run.get_absolute_url()).text
    assert "No worker is running" in viewer.get("/status/").text
    another_worker()
    assert "free worker" in viewer.get(f"/api/v1{run.get_absolute_url()}").json()["waiting_for"]
    status = viewer.get("/api/v1/status/").json()
    assert (len(status["workers"]), status["queued_items"]) == (1, 1)


def test_the_run_page_gives_each_reason_and_retries(start, work, client_of):
    run, editor = start("crash", "refuse"), client_of("editor")
    BROKEN.add("crash")
    work()
    page = editor.get(run.get_absolute_url()).text
    assert all(text in page for text in ["crashed", "Not this one.", "Retry what failed"])
    editor.post(f"{run.get_absolute_url()}retry/")
    assert state_of(run) == "queued"
    assert editor.post(f"/api/v1{run.get_absolute_url()}cancel/").json()["state"] == "cancelled"
