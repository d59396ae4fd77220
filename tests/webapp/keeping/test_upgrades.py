import uuid

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from engine.errors import InputError
from tests.webapp.keeping.sites import every_row, manifest_of
from webapp import cli
from webapp.cli import site
from webapp.data_folder import open_data_folder
from webapp.keeping import schema
from webapp.locks import open_lock, try_lock
from webapp.runs.models import Worker


@pytest.fixture
def go_back():
    """To a release whose labels had no `line_id`."""
    yield lambda: call_command("migrate", "labels", "0001", verbosity=0)
    if not schema.is_up_to_date():
        call_command("migrate", verbosity=0)


@pytest.fixture
def migrate(command, monkeypatch, capsys):
    """Runs `pressmark migrate`, and gives what it says."""

    def run():
        monkeypatch.setattr("sys.argv", ["pressmark", "migrate"])
        try:
            cli._run_django_command()
        except SystemExit as refusal:
            return refusal.code
        finally:
            site._use_lock().close()
            site._use_lock.cache_clear()
        return capsys.readouterr().err

    return run


def test_an_earlier_releases_site_upgrades_and_its_backup_restores(
    collection, document, go_back, migrate, command, wipe, data_folder, tmp_path
):
    collection.label_changes.create().labels.create(document=document, value="minutes")
    before, archive = every_row(), tmp_path / "backup.tar"
    go_back()
    assert command("backup", archive).exit_code == 0
    assert "line_id" not in manifest_of(archive)["tables"]["labels.label"]["fields"]

    with open_lock(data_folder / "use.lock") as earlier_server:
        assert try_lock(earlier_server, shared=True)
        assert "Stop the server" in migrate()
        assert not schema.is_up_to_date()
    if connection.vendor == "postgresql":
        elsewhere = Worker.objects.create(cluster=uuid.uuid4(), host="annexe", pid=1)
        assert "has workers on annexe" in migrate()
        elsewhere.delete()
        assert "and then run `pressmark migrate`" in command("verify").output
        assert not schema.is_up_to_date()
        assert "Back it up first" in migrate()
    assert command("verify").exit_code == 0
    assert every_row() == before

    wipe()
    assert command("restore", archive).exit_code == 0
    assert every_row() == before


def test_a_later_releases_database_is_refused(command):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("maps", "0001_initial")
    try:
        refused = command("verify")
    finally:
        recorder.record_unapplied("maps", "0001_initial")
    assert (refused.exit_code, "later Pressmark" in refused.output) == (1, True)


def test_a_later_releases_data_folder_is_refused_untouched(data_folder):
    (data_folder / "format").write_text("2\n")
    with pytest.raises(InputError, match="later Pressmark"):
        open_data_folder()
    assert sorted(path.name for path in data_folder.iterdir()) == ["database", "files", "format"]
