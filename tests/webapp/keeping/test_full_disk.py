"""On a full data disk the site says so, and people can still back up and make room."""

import io
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.test import Client
from django.utils import timezone

from tests.generated import named
from webapp import room
from webapp.documents.models import Original
from webapp.documents.originals import store_original, sweep_originals
from webapp.intake import uploads
from webapp.runs import leases
from webapp.runs.models import Item
from webapp.runs.supervisor import Supervisor


@pytest.fixture
def disk(monkeypatch):
    usage = SimpleNamespace(total=100_000, free=50_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    return usage


def queue_a_file(collection):
    return uploads.receive(collection, None, io.BytesIO(b"queued"), "a.pdf").upload.run_id


def test_the_reserve_is_given_up_when_the_disk_fills_and_taken_back_later(disk, data_folder):
    def reserve_after(free_bytes):
        disk.free = free_bytes
        room.keep_reserve()
        sizes = [path.stat().st_size for path in data_folder.glob("reserve")]
        return sum(sizes), room.is_data_disk_full()

    assert reserve_after(50_000) == (5000, False)
    assert reserve_after(0) == (0, True)
    assert reserve_after(5000) == (0, True)
    assert reserve_after(50_000) == (5000, False)


def test_health_and_uploads_say_so(disk, collection, client_of):
    disk.free = 0
    health = Client().get("/healthz")
    assert (health.status_code, "disk is full" in health.json()["detail"]) == (503, True)
    address = f"/api/v1{collection.get_absolute_url()}files/"
    assert client_of("editor").post(address, {"file": named("a", b"a")}).status_code == 507


def test_work_waits_and_no_workers_are_started(disk, collection, client_of, work, monkeypatch):
    run = queue_a_file(collection)
    disk.free = 0
    work()
    assert Item.objects.values_list("state", "attempts").get() == ("queued", 0)
    viewer = client_of("viewer")
    assert "Waiting for room" in viewer.get(f"{collection.get_absolute_url()}runs/{run}/").text
    assert "The disk is full" in viewer.get("/status/").text
    started = []
    monkeypatch.setattr("webapp.runs.supervisor.ClusterProcess", started.append)
    Supervisor(2)._tick()
    assert started == []


def test_a_backup_writes_nothing_on_the_data_disk(document, command, settings, tmp_path):
    settings.SCRATCH_FOLDER = tmp_path / "takes no file"
    assert command("backup", tmp_path / "backup.tar").exit_code == 0


def test_erased_files_go_within_minutes_but_not_those_of_work_under_way(disk, collection, worker):
    def ago(minutes):
        return timezone.now() - timedelta(minutes=minutes)

    leases.claim(queue_a_file(collection), worker)
    Item.objects.update(claimed_at=ago(20))
    for minutes in (30, 10, 1):
        original = store_original(io.BytesIO(bytes(minutes)))
        Original.objects.filter(pk=original.pk).update(stored_at=ago(minutes))
    disk.free = 0
    sweep_originals()
    assert set(Original.objects.values_list("size_bytes", flat=True)) == {len("queued"), 10, 1}
