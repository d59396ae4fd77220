"""Machines that share only PostgreSQL, the key and a storage folder."""

from contextlib import ExitStack

import pytest

from tests.live.faulty_site import FaultySite, two_people_lose_no_correction
from tests.live_site import wait_until
from tests.postgresql import postgresql_url


class Network:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        (folder / "storage").mkdir()
        self._shared = {
            "DATABASE_URL": stack.enter_context(postgresql_url()),
            "PRESSMARK_SECRET_KEY": "the key that every machine has",
            "PRESSMARK_FILES": str(folder / "storage"),
        }
        self.site = self.machine("web")
        self.site.add_people()
        self.workers = [self.machine(name) for name in ["first", "second", "third"]]
        self.site.start("--workers", "0")
        for machine in self.workers:
            machine.launch("worker", "--workers", "1")

    def machine(self, name, **environment):
        signals = self._folder / "signals"
        machine = FaultySite(self._folder / name, signals, **self._shared | environment)
        return self._stack.enter_context(machine)

    def running(self):
        return [machine for machine in self.workers if machine.process.poll() is None]

    def sql(self, statement):
        import psycopg

        with psycopg.connect(self._shared["DATABASE_URL"]) as connection:
            return connection.execute(statement).fetchall()


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with ExitStack() as stack:
        yield Network(tmp_path_factory.mktemp("network"), stack)


def test_machines_split_a_run_and_the_others_finish_the_items_of_one_that_dies(network):
    site = network.site
    gates = ["held-1", "held-2", "held-3"]
    batch = site.upload(*(f"{name}.pdf" for name in [*gates, *range(12)]), analysed=True)
    assert {site.holder_of(gate) for gate in gates} == site.worker_pids(3)
    (dying,) = (
        machine
        for machine in network.workers
        if site.holder_of("held-1") in [process.pid for process in machine.processes()]
    )
    dying.kill()
    site.let_go(*gates)

    documents = batch.ends_whole()
    assert (len(documents), all(one["genre"] for one in documents)) == (15, True)
    assert batch.attempts()["held-1.pdf"] == 2
    helpers = {machine for (machine,) in batch.machines().values()}
    assert helpers == {machine.folder.name for machine in network.running()}
    assert not any(any((machine.data / "files").iterdir()) for machine in network.workers)


def test_two_people_who_correct_the_same_result_lose_nothing(network):
    batch = network.site.upload("a.pdf", "b.pdf", "c.pdf", analysed=True)
    batch.ends_whole()
    two_people_lose_no_correction(batch)


def test_work_goes_on_after_every_connection_to_the_database_breaks(network):
    site = network.site
    batch = site.upload("held-4.pdf")
    site.holder_of("held-4")
    broken = network.sql(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
        "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )
    assert len(broken) > len(network.running())
    site.let_go("held-4")
    batch.ends_whole()
    site.upload("a.pdf", "b.pdf").ends_whole()


def test_workers_that_lose_the_storage_folder_wait_for_it_and_refuse_no_file(network):
    site = network.site
    batch = site.upload("held-5.pdf")
    site.holder_of("held-5")
    away = site.files.rename(site.files.with_name("unmounted"))
    site.let_go("held-5")
    for machine in network.running():
        wait_until(lambda m=machine: "The workers are waiting" in m.output, "the workers wait")
    away.rename(site.files)
    batch.ends_whole()
    assert batch.attempts() == {"held-5.pdf": 1}


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("PRESSMARK_SECRET_KEY", "secret key differs"), ("PRESSMARK_FILES", "not the site's storage")],
)
def test_a_worker_without_the_key_or_the_storage_folder_refuses_to_start(network, setting, reason):
    refused = network.machine(setting, **{setting: ""}).command("worker")
    assert (refused.returncode, reason in refused.stderr) == (1, True), refused.stderr
