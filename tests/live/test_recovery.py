"""Workers and servers are killed in mid-run, and no work is lost or done twice."""

import os
import signal
from collections import Counter

import pytest

from tests.generated import named, pdf, zip_of
from tests.live_site import is_alive, wait_until
from tests.postgresql import postgresql_url

DOCUMENTS = 150
TEXT = "The harbour at the mouth of the river was surveyed in the spring. " * 20


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def database(request, site):
    if request.param == "SQLite":
        yield
        return
    with postgresql_url() as url:
        site.environment["DATABASE_URL"] = url
        yield


def test_each_item_has_one_result_after_a_worker_and_then_the_server_are_killed(site, database):
    site.add_administrator()
    site.start("--workers", "2")
    home = f"collections/{site.api('collections/', name='Harbour')['id']}"
    files = {f"{n}.pdf": pdf(f"{n}. {TEXT}", TEXT) for n in range(DOCUMENTS)}
    batch = site.api(f"{home}/uploads/", name="box")
    site.api(f"{home}/files/", file=named("box.zip", zip_of(files)), upload=batch["id"])
    site.api(f"{home}/uploads/{batch['id']}/close/", close=True)

    def stage(label):
        stages = site.api(f"{home}/runs/{batch['run']}/")["stages"]
        return next(stage for stage in stages if stage["name"] == label)

    def busy_pid():
        return next((w["pid"] for w in site.api("status/")["workers"] if w["doing"]), None)

    wait_until(lambda: stage("Reading files")["done"] > 5, "reading is under way")
    os.kill(wait_until(busy_pid, "a worker is busy"), signal.SIGKILL)
    wait_until(lambda: stage("Telling genres")["done"] > 5, "genres are under way")
    site.kill()
    site.start("--workers", "0")
    assert stage("Telling genres")["done"] < DOCUMENTS
    assert site.interrupt() == 0
    site.start("--workers", "2")

    (run,) = site.wait_for_runs(home.partition("/")[2])
    assert (run["state"], run["failed_items"]) == ("finished", 0)
    assert all(stage["done"] == stage["total"] for stage in run["stages"])

    def listed(path):
        return site.api(f"{home}/{path}/?page_size=1000")["results"]

    assert Counter(file["outcome"] for file in listed("files")) == {
        "added": DOCUMENTS,
        "unpacked": 1,
    }
    assert Counter(result["name"] for result in listed("genres")) == Counter(list(files))
    assert max(item["attempts"] for item in listed(f"runs/{batch['run']}/items")) <= 2


def test_killing_only_the_server_leaves_nothing_running(site):
    site.add_administrator()
    site.start("--workers", "2")
    wait_until(lambda: len(site.api("status/")["workers"]) == 2, "the workers are up")
    processes = site.processes()
    site.process.kill()
    wait_until(lambda: not any(map(is_alive, processes)), "every process has ended", timeout_s=30)
    assert len(processes) > 3
