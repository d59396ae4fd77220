"""An upload's documents go through its analyses a few at a time."""

import pytest

from engine.errors import InputError
from tests.generated import image, pdf
from webapp.documents.analyses import documents_to_come
from webapp.pages.models import PageResult
from webapp.records.models import DocumentRecord
from webapp.runs import leases
from webapp.runs.lifecycle import cancel_run, retry_run, start_run
from webapp.runs.models import Item
from webapp.runs.progress import progress_of
from webapp.runs.tasks import NewItem, WaveTask, all_tasks
from webapp.runs.waves import Waves
from webapp.runs.worker import do_item

BROKEN = set()
DONE = []


class First(WaveTask):
    """Has three subjects, a wave each. Like an analysis, it leaves alone what it has done."""

    name = label = "a"

    def waves(self, run):
        return Waves.cut([(1, 1), (2, 1), (3, 1)], 1)

    def plan(self, run):
        labels = [f"{self.name}{pk}" for pk in run.wave]
        if BROKEN & {f"plan {label}" for label in labels}:
            raise InputError("No plan.")
        return [NewItem(label) for label in labels if label not in DONE]

    def compute(self, item, workbench):
        if item.label in BROKEN:
            raise RuntimeError

    def store(self, item, computed):
        DONE.append(item.label)


class Second(First):
    name = label = "b"


class Third(First):
    name = label = "c"


@pytest.fixture
def run(collection, monkeypatch):
    BROKEN.clear()
    DONE.clear()
    for task in (First, Second, Third):
        monkeypatch.setitem(all_tasks(), task.name, task())
    return start_run(collection, "Waves", [First, Second], by=None)


def progress(run):
    run.refresh_from_db()
    return progress_of([run])[0]


def test_waves_grow_so_that_a_large_run_has_few():
    assert Waves.cut([(4, 150), (7, 60), (8, 900), (9, 1)], 200) == Waves([7, 8, 9], [2, 3, 4], {})
    assert len(Waves.cut(((pk, 100) for pk in range(10_000)), 200)) < 40


def test_a_stage_ends_only_with_its_last_wave(run, worker, sandbox):
    seen = []
    while item := leases.claim(run.pk, worker):
        now = progress(run)
        seen.append((item.label, now.step, now.current.done, now.current.total))
        do_item(item, sandbox)
    assert seen == [
        *[("a1", 1, 0, 3), ("b1", 1, 0, 3), ("a2", 1, 1, 3)],
        *[("b2", 1, 1, 3), ("a3", 1, 2, 3), ("b3", 2, 2, 3)],
    ]
    assert (progress(run).run.state, run.stages.filter(ended_at=None).count()) == ("finished", 0)


def test_a_slow_item_holds_up_only_what_needs_it(run, worker, sandbox, work):
    do_item(leases.claim(run.pk, worker), sandbox)
    slow = leases.claim(run.pk, worker)
    work()
    assert (DONE, progress(run).run.state) == (["a1", "a2", "a3"], "running")
    do_item(slow, sandbox)
    work()
    assert (DONE[3:], progress(run).run.state) == (["b1", "b2", "b3"], "finished")


def test_a_retried_item_of_an_early_wave_goes_before_what_follows_it(run, worker, sandbox, work):
    BROKEN.update(["a1", "b1"])
    while "a2" not in DONE:
        do_item(leases.claim(run.pk, worker), sandbox)
    cancel_run(run)
    BROKEN.clear()
    retry_run(run)
    work()
    assert (DONE, progress(run).run.state) == (["a2", "a1", "a3", "b1", "b2", "b3"], "finished")


@pytest.mark.parametrize("fault", ["plan a2", "plan b1", "plan b3"])
def test_a_plan_that_fails_stops_every_stage_until_it_is_retried(run, work, fault):
    BROKEN.add(fault)
    work()
    assert (progress(run).run.state, run.error) == ("failed", "No plan.")
    assert not Item.objects.filter(state="queued").exists()
    BROKEN.clear()
    retry_run(run)
    work()
    assert (len(DONE), len(set(DONE)), progress(run).run.state) == (6, 6, "finished")


@pytest.fixture
def in_lanes(run, collection, monkeypatch):
    """The first two stages go side by side, and the third waits for both."""
    cancel_run(run)
    monkeypatch.setattr("webapp.runs.lanes.all_lanes", lambda: [{"b"}, {"a"}])
    return start_run(collection, "Lanes", [First, Second, Third], by=None)


def test_the_earliest_wave_is_taken_first_and_within_it_the_first_lane(in_lanes, work):
    work()
    assert DONE == ["b1", "a1", "c1", "b2", "a2", "c2", "b3", "a3", "c3"]


def test_a_slow_item_holds_up_no_other_lane(in_lanes, worker, sandbox, work):
    do_item(leases.claim(in_lanes.pk, worker), sandbox)
    slow = leases.claim(in_lanes.pk, worker)
    work()
    assert (DONE, progress(in_lanes).current.done) == (["b1", "b2", "b3"], 0)
    do_item(slow, sandbox)
    work()
    assert (len(DONE), progress(in_lanes).run.state) == (9, "finished")


@pytest.mark.parametrize("work", [lambda: None])
def test_a_books_pages_are_read_while_another_worker_tells_its_genre(upload, worker, sandbox, work):
    run = upload({f"book/{n}.png": image(n) for n in (1, 2)}).run
    while (item := leases.claim(run.pk, worker)).stage.task_name != "genre.predict":
        do_item(item, sandbox)
    while other := leases.claim(run.pk, worker):
        do_item(other, sandbox)
    assert (PageResult.objects.count(), DocumentRecord.objects.count()) == (2, 0)


@pytest.mark.parametrize("work", [lambda: None])
def test_a_document_has_its_record_before_the_next_is_analysed(
    upload, worker, sandbox, monkeypatch, work
):
    monkeypatch.setattr("webapp.documents.analyses.WAVE_PAGES", 1)
    run = upload({"a.pdf": pdf("The minutes"), "b.pdf": pdf("The accounts")}).run
    while not DocumentRecord.objects.exclude(model="").exists():
        do_item(leases.claim(run.pk, worker), sandbox)
    (waiting,) = documents_to_come(progress(run).run, "records")
    assert (waiting.name, hasattr(waiting, "genre_result")) == ("b.pdf", False)
    while not (item := leases.claim(run.pk, worker)).label.startswith("b.pdf"):
        do_item(item, sandbox)
    assert PageResult.objects.get().document.name == "a.pdf"
    do_item(item, sandbox)
    while item := leases.claim(run.pk, worker):
        do_item(item, sandbox)
    assert progress(run).run.state == "finished"
    assert DocumentRecord.objects.exclude(model="").count() == 2
