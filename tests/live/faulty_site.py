"""A live site on which faults can be set off, and what must be true after each."""

import hashlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.generated import named, pdf, zip_of
from tests.live_site import LiveSite, wait_until
from tests.support import ROOT

PEOPLE = ["librarian", "colleague"]
ANALYSES = ["genre", "pages", "records", "audit"]
TEXT = "The harbour at the mouth of the river was surveyed in the spring. " * 20


def document(name, ending=b""):
    return named(name, pdf(f"{name}. {TEXT}") + ending)


class FaultySite(LiveSite):
    def __init__(self, folder, signals, **environment):
        folder.mkdir(exist_ok=True)
        signals.mkdir(exist_ok=True)
        self.signals = signals
        program = [sys.executable, "-m", "tests.live.hazardous"]
        environment |= {"HAZARDS": str(signals), "PYTHONPATH": str(ROOT)}
        super().__init__(folder, program, **environment)

    def add_people(self):
        added = self.command("cast", *PEOPLE)
        assert added.returncode == 0, added.stderr
        self.tokens = dict(zip(PEOPLE, added.stdout.split(), strict=True))
        self.token = self.tokens["librarian"]

    def holder_of(self, name):
        """The process that has come to this gate, and waits there."""
        mark = wait_until(lambda: next(self.signals.glob(f"{name}.at.*"), None), f"{name} is held")
        return int(mark.suffix[1:])

    def let_go(self, *names):
        for name in names:
            (self.signals / f"{name}.open").touch()

    def worker_pids(self, count):
        def pids():
            workers = self.api("status/")["workers"]
            return len(workers) == count and {worker["pid"] for worker in workers}

        return wait_until(pids, f"{count} workers are up")

    def open_batch(self, *, analysed=False):
        made = {"name": "Harbour", "switched_off": [] if analysed else ANALYSES}
        status, collection = self.call("POST", "collections/", made)
        assert status == 201, collection
        home = f"collections/{collection['id']}"
        opened = self.api(f"{home}/uploads/", name="box")
        return Batch(self, collection["id"], home, opened["id"], opened["run"])

    def upload(self, *names, analysed=False):
        batch = self.open_batch(analysed=analysed)
        for name in names:
            batch.send(document(name))
        batch.close()
        return batch

    def stored_files(self):
        """Whole ones and parts alike, without the mark at the top."""
        return sorted(path for path in self.files.glob("*/**/*") if path.is_file())


@dataclass
class Batch:
    site: FaultySite
    collection: int
    home: str
    id: int
    run: int

    def send(self, file):
        return self.site.api(f"{self.home}/files/", file=file, upload=self.id)

    def close(self):
        self.site.api(f"{self.home}/uploads/{self.id}/close/", close=True)

    def listed(self, path):
        return self.site.api(f"{self.home}/{path}/?page_size=1000")["results"]

    def readings(self):
        items = self.listed(f"runs/{self.run}/items")
        return {item["label"]: item for item in items if item["stage"] == "Reading files"}

    def attempts(self):
        return {label: item["attempts"] for label, item in self.readings().items()}

    def machines(self):
        """For each file, the machines that have committed a result."""
        journal = (self.site.signals / "stored").read_text().splitlines()
        notes = [line.split() for line in journal]
        return {
            label: [machine for pk, machine in notes if int(pk) == item["id"]]
            for label, item in self.readings().items()
        }

    def ends_whole(self, *, failed=()):
        """Each item is done once or has failed with a reason, and nothing is half-stored."""
        (run,) = self.site.wait_for_runs(self.collection)
        assert (run["state"], run["failed_items"]) == ("finished", len(failed))
        assert all(stage["done"] + stage["failed"] == stage["total"] for stage in run["stages"])
        once = {label: int(label not in failed) for label in self.readings()}
        wait_until(
            lambda: {label: len(by) for label, by in self.machines().items()} == once,
            "each file is stored once",
            timeout_s=30,
        )
        files = self.listed("files")
        refused = [file for file in files if file["outcome"] not in ("added", "unpacked")]
        assert {file["path"] for file in refused} == set(failed)
        assert all(file["outcome"] in ("refused", "failed") and file["reason"] for file in refused)
        added = sorted((file["sha256"], 1) for file in files if file["outcome"] == "added")
        documents = self.listed("documents")
        assert sorted((one["sha256"], one["page_count"]) for one in documents) == added

        stored = self.site.stored_files()
        assert [hashlib.sha256(p.read_bytes()).hexdigest() for p in stored] == [
            p.name for p in stored
        ]
        assert {sha256 for sha256, _ in added} <= {path.name for path in stored}
        return documents


def at_once(site, method, path, bodies):
    """Each person sends their own body at the same moment. Gives each one's status and answer."""
    together = threading.Barrier(len(PEOPLE))

    def send(person, body):
        together.wait()
        return site.call(method, path, body, token=site.tokens[person])

    with ThreadPoolExecutor(len(PEOPLE)) as threads:
        return dict(zip(PEOPLE, threads.map(send, PEOPLE, bodies), strict=True))


def one_is_told(answers):
    """Of two clashing corrections one is saved, and the other's author hears whose. Gives both."""
    first, second = sorted(answers, key=lambda person: answers[person][0])
    assert (answers[first][0], answers[second][0] in (400, 409)) == (201, True), answers
    assert first in str(answers[second][1])
    return first, second


def two_people_lose_no_correction(batch):
    site, home = batch.site, batch.home
    site.api(f"{home}/members/", username="colleague", role="editor")
    genres = dict(zip(PEOPLE, ["minutes", "slides"], strict=True))
    for subject in [one["id"] for one in batch.listed("documents")]:
        seen = max((change["id"] for change in batch.listed("label-changes")), default=0)
        reviews = {
            person: {"analysis": "genre", "answers": [{"subject": subject, "value": genre}]}
            | {"seen": seen}
            for person, genre in genres.items()
        }
        answers = at_once(site, "POST", f"{home}/label-changes/", reviews.values())
        first, second = one_is_told(answers)
        assert site.api(f"{home}/documents/{subject}/")["genre"] == genres[first]

        knowing = reviews[second] | {"seen": answers[first][1]["id"]}
        site.call("POST", f"{home}/label-changes/", knowing, token=site.tokens[second])
        assert site.api(f"{home}/documents/{subject}/")["genre"] == genres[second]
        assert [change["made_by"] for change in batch.listed("label-changes")[:2]] == [
            second,
            first,
        ]

        record = f"{home}/records/{subject}/"
        at_once(site, "PATCH", record, [{"title": "Tide tables"}, {"authors": "Harbour Board"}])
        saved = site.api(record)
        assert (saved["title"], saved["authors"]) == ("Tide tables", "Harbour Board")

    truth = named("truth.zip", zip_of({"1.txt": "The tide tables"}))
    test_set = f"test-sets/{site.api(f'{home}/test-sets/', name='Tides', truth=truth)['id']}"
    site.wait_for_runs(batch.collection)
    (page,) = site.api(f"{test_set}/pages/")["results"]
    address = f"{test_set}/pages/{page['id']}/"
    edits = [{"text": f"By the {person}", "based_on": 1} for person in PEOPLE]
    first, _ = one_is_told(at_once(site, "POST", f"{address}corrections/", edits))
    assert site.api(address)["text"] == f"By the {first}"
