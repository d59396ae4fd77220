"""A site with something of everything moves to a real server, to PostgreSQL, and back."""

import json
import sqlite3
import urllib.request
from contextlib import closing

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.engine.fields.cards import as_csv, cards
from tests.generated import pdf, zip_of
from tests.live_site import NO_PROXY, LiveSite
from tests.postgresql import postgresql_url
from tests.webapp.keeping.sites import every_file, every_row
from webapp.accounts.models import ApiToken
from webapp.fields import actions
from webapp.fields.tasks.training import CrossValidate, ScoreModel
from webapp.keeping.backup import back_up
from webapp.keeping.restore import restore
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for
from webapp.ocr import filing
from webapp.public.harvesting.stamping import stamp_what_is_touched
from webapp.runs import leases
from webapp.runs.models import Item

LISTS = ["documents", "files", "label-changes", "records", "field-models"]


def zipped(files):
    return SimpleUploadedFile("files.zip", zip_of(files))


def fill(collection, owner, upload, work):
    """Gives the test set."""
    upload({"सूची.pdf": pdf("The minutes of the harbour board", "Tide tables")})
    review(collection, labelling_for("genre"), {collection.documents.get().pk: "form"}, by=owner)
    actions.add_file(collection, owner, SimpleUploadedFile("cards.csv", as_csv(cards(8))))
    truth = zipped({"1.txt": "ज्वार\nlow tide"})
    test_set = filing.make_test_set(collection, name="Logs", truth=truth, by=owner)
    output = zipped({"1.txt": "ज्वार\nlow tlde"})
    test_run = filing.file_test_run(test_set, engine="Reader", version="1", output=output, by=owner)
    work()
    test_run.engine_outputs.create(page=test_set.pages.get(), data=bytes(range(256)))
    stamp_what_is_touched()
    return test_set


def forget_an_app(database):
    """As if the database came from a release that had no queue."""
    with closing(sqlite3.connect(database, isolation_level=None)) as raw:
        raw.execute("DELETE FROM django_migrations WHERE app = 'django_q'")
        for table in ("ormq", "schedule", "task"):
            raw.execute(f"DROP TABLE IF EXISTS django_q_{table}")


def test_a_site_moves_whole(
    collection, people, client_of, upload, work, worker, wipe, tmp_path, monkeypatch
):
    quick = [stage for stage in actions.TRAINING if stage not in (CrossValidate, ScoreModel)]
    monkeypatch.setattr(actions, "TRAINING", quick)
    owner, client = people["owner"], client_of("owner")
    test_set = fill(collection, owner, upload, work)
    paths = [f"collections/{collection.pk}/{name}/" for name in LISTS]
    paths.append(f"collections/{collection.pk}/page-results/?show=all")
    shown = {path: client.get(f"/api/v1/{path}").json()["results"] for path in paths}
    assert all(shown.values())
    _, token = ApiToken.issue(owner, "Scripts")
    settled = every_row(), every_file()
    back_up(tmp_path / "settled.tar")

    output = zipped({"1.txt": "low tide"})
    under_way = filing.file_test_run(
        test_set, engine="Reader", version="2", output=output, by=owner
    )
    last_try = leases.claim(under_way.run_id, worker)
    Item.objects.filter(pk=last_try.pk).update(attempts=leases.MAX_ATTEMPTS)
    back_up(tmp_path / "busy.tar")

    (tmp_path / "live").mkdir()
    with LiveSite(tmp_path / "live") as site:
        assert site.command("restore", tmp_path / "busy.tar").returncode == 0
        forget_an_app(site.database)
        site.token = token
        site.start("--workers", "1")
        (copy,) = (site.data / "database").glob("before-*.sqlite3")
        with closing(sqlite3.connect(copy)) as raw:
            assert raw.execute("SELECT name FROM documents_document").fetchall() == [("सूची.pdf",)]
            assert not raw.execute(
                "SELECT * FROM django_migrations WHERE app='django_q'"
            ).fetchall()

        assert site.command("backup", tmp_path / "running.tar").returncode == 0
        assert "is in use" in site.command("restore", tmp_path / "running.tar").stderr
        assert {run["state"] for run in site.wait_for_runs(collection.pk)} == {"finished"}
        for path in paths:
            found = json.dumps(site.api(path)["results"]).replace(site.url, "http://testserver")
            assert json.loads(found) == shown[path]
        assert site.api(f"test-sets/{test_set.pk}/runs/")["count"] == 2
        cookie = client.cookies["pressmark_session"].OutputString([])
        page = urllib.request.Request(f"{site.url}/", headers={"Cookie": cookie})
        assert b"Harbour papers" in NO_PROXY.open(page).read()
        assert "are sound" in site.command("verify").stdout

    (tmp_path / "moved").mkdir()
    with (
        postgresql_url(is_migrated=False) as url,
        LiveSite(tmp_path / "moved", DATABASE_URL=url) as site,
    ):
        assert site.command("restore", tmp_path / "settled.tar").returncode == 0
        assert site.command("backup", tmp_path / "moved.tar").returncode == 0
    wipe()
    restore(tmp_path / "moved.tar")
    settled[0]["runs.Worker"] = []
    assert (every_row(), every_file()) == settled
