"""Erasing on a real SQLite file with its log, while the site is running."""

import sqlite3
import tarfile
import urllib.request
from contextlib import closing

from django.core import signing

from tests.generated import named, title_page
from tests.live_site import NO_PROXY, LiveSite, wait_until
from tests.releases.freeze import RELEASES
from tests.traces import traces_under

NAME, TITLE, TEXT = WORDS = ["nnnquokka", "tttwombat", "xxxnumbat"]


def database_of(site):
    return closing(sqlite3.connect(site.database, isolation_level=None))


def wait_for_erasing(site):
    with database_of(site) as database:
        waiting = (
            "SELECT id FROM collections_erasure "
            "UNION SELECT id FROM collections_deletion WHERE expires_at < datetime('now', '1 day')"
        )
        wait_until(lambda: not database.execute(waiting).fetchall(), "all is erased")


def delete(site, path):
    headers = {"Authorization": f"Token {site.token}"}
    request = urllib.request.Request(f"{site.url}/api/v1/{path}", None, headers, method="DELETE")
    NO_PROXY.open(request).close()


def test_nothing_remains_in_the_data_folder_or_a_later_backup(tmp_path):
    with LiveSite(tmp_path) as site:
        site.add_administrator()
        site.start("--workers", "1")
        pk = site.api("collections/", name="Harbour")["id"]
        for name, title, author in [(NAME, TITLE, TEXT), ("other", "Tides", "Quay")]:
            site.api(
                f"collections/{pk}/files/", file=named(f"{name}.pdf", title_page(title, author))
            )
        site.wait_for_runs(pk)
        (document,) = site.api(f"collections/{pk}/documents/?q={TEXT}")["results"]
        delete(site, f"collections/{pk}/documents/{document['id']}/")
        delete(site, f"bin/{site.api(f'collections/{pk}/bin/')['results'][0]['id']}/")
        # This leaves the log as it is, and housekeeping comes with the next start.
        site.kill()
        assert {word for _, word in traces_under(site.data, WORDS)} == set(WORDS)

        site.start("--workers", "0")
        wait_for_erasing(site)
        assert site.command("backup", site.data / "later.tar").returncode == 0
        assert traces_under(site.data, WORDS) == []
        assert not list(site.files.rglob(document["sha256"]))
        assert site.api(f"collections/{pk}/documents/?q=quay")["count"] == 1
        assert "are sound" in site.command("verify").stdout


def test_an_upgrade_clears_what_the_first_release_left(tmp_path):
    with LiveSite(tmp_path) as site:
        with tarfile.open(RELEASES / "0.1.0" / "data-folder.tar.xz") as archive:
            archive.extractall(site.data, filter="data")
        session = signing.dumps(
            {"_messages": TITLE},
            key=(site.data / "secret-key").read_text().strip(),
            salt="django.contrib.sessions.SessionStore",
        )
        with database_of(site) as database:
            database.executescript(f"""
                PRAGMA secure_delete = OFF;
                INSERT INTO documents_words VALUES (9000, 1, ' {TEXT} ', 1, 9000);
                DELETE FROM documents_words WHERE id = 9000;
                UPDATE documents_uploadedfile SET path = '{NAME}', document_id = NULL WHERE id = 1;
                UPDATE runs_item SET label = '{NAME}' WHERE json_extract(data, '$.file') = 1;
                INSERT INTO django_session VALUES ('unread', '{session}', '2999-01-01');
            """)
        words = [NAME, TEXT, session.partition(":")[0]]
        assert {word for _, word in traces_under(site.data, words)} == set(words)
        site.start("--workers", "0")
        wait_for_erasing(site)
        places = {place for place, _ in traces_under(site.data, words)}
        (copy,) = site.data.glob("database/before-*.sqlite3")
        assert places == {f"database/{copy.name}"}
