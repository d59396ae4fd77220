import errno
import hashlib
import io
import sqlite3
import stat
import tarfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.apps import apps
from django.db import DatabaseError, connection, connections
from django.utils import timezone

from engine.errors import InputError
from tests.links import holder_of
from tests.webapp.keeping.sites import every_file, every_row, manifest_of, members_of
from webapp.collections import bin
from webapp.documents.models import Document, Original, original_path
from webapp.documents.originals import sweep_originals
from webapp.keeping import backup, schema
from webapp.keeping.archive import ArchiveWriter
from webapp.keeping.backup import back_up
from webapp.keeping.restore import check_backup, restore
from webapp.public.harvesting import stamping
from webapp.public.models import Touch
from webapp.search.finding import find
from webapp.search.query import Query


def is_empty():
    return not any(every_row().values()) and not every_file()


def test_a_restore_gives_back_every_row_and_file_and_reuses_no_id(
    document, add_document, wipe, command, data_folder, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(backup, "PART_BYTES", 100)
    deleted = add_document("Deleted", b"gone")
    Document.objects.filter(pk=deleted.pk).delete()
    original_path(deleted.sha256).unlink()
    (data_folder / "engines.toml").write_text("# Commands")
    before, archive = (every_row(), every_file()), tmp_path / "backup.tar"

    assert command("backup", archive).exit_code == 0
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert "is whole, and holds" in command("verify", archive).output
    assert "already holds a site" in command("restore", archive).output
    wipe()
    (data_folder / "engines.toml").unlink()
    restored = command("restore", archive)

    assert (restored.exit_code, "engines are switched off" in restored.output) == (0, True)
    assert (every_row(), every_file()) == before
    assert (data_folder / "secret-key").read_text() == settings.SECRET_KEY
    assert (data_folder / "engines.toml.restored").read_text() == "# Commands"
    assert not (data_folder / "engines.toml").exists()
    assert find(Query.of(document.name)) == [document.pk]
    assert add_document("New", b"new").pk > deleted.pk
    assert command("verify").exit_code == 0


def test_a_link_works_after_a_restore_under_another_key(
    collection, wipe, client, settings, tmp_path
):
    holder = holder_of(collection)
    back_up(tmp_path / "backup.tar")
    wipe()
    settings.SECRET_KEY = "another"
    restore(tmp_path / "backup.tar")
    assert client.get(holder.path("index")).status_code == 200
    assert collection.links.get().secret is None


def test_a_restore_dates_every_record_anew_and_loses_no_deletion(
    collection, add_document, wipe, tmp_path
):
    def harvested():
        stamping.stamp_some(repository := stamping.open_to_harvesters(collection))
        return {
            entry.uuid: (entry.document_id, entry.changed_at) for entry in repository.entries.all()
        }

    kept, gone = add_document("a", b"a"), add_document("b", b"b")
    earlier = max(time for _, time in harvested().values())
    bin.delete(gone, by=None)
    back_up(tmp_path / "backup.tar")
    wipe()
    Touch.objects.all().delete()
    restore(tmp_path / "backup.tar")
    entries = harvested()
    assert (entries[kept.uuid][0], entries[gone.uuid][0]) == (kept.pk, None)
    assert min(time for _, time in entries.values()) > earlier
    assert harvested() == entries


@pytest.fixture
def on_disk(tmp_path):
    """In memory, where the tests keep it, SQLite lets nobody write while another reads."""
    with pytest.MonkeyPatch.context() as patched:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            with closing(sqlite3.connect(tmp_path / "on-disk.sqlite3")) as copy:
                connection.connection.backup(copy)
            patched.setitem(connection.settings_dict, "NAME", tmp_path / "on-disk.sqlite3")
            patched.setattr(connections["default"], "connection", None)
        yield
        connection.close()


def test_what_is_deleted_and_swept_during_a_backup_is_still_in_it(
    on_disk, document, wipe, tmp_path, monkeypatch
):
    Original.objects.update(stored_at=timezone.now() - timedelta(days=1))
    before, add_rows = (every_row(), every_file()), backup._add_rows

    def delete_and_sweep():
        Document.objects.all().delete()
        sweep_originals()
        connection.close()

    def with_a_deletion_halfway(archive, table):
        count = add_rows(archive, table)
        if table.label == "documents.document":
            with ThreadPoolExecutor() as other_connection:
                other_connection.submit(delete_and_sweep).result()
        return count

    monkeypatch.setattr(backup, "_add_rows", with_a_deletion_halfway)
    back_up(tmp_path / "backup.tar")
    sweep_originals()
    assert not every_file()
    wipe()
    restore(tmp_path / "backup.tar")
    assert (every_row(), every_file()) == before


def test_a_backup_that_fails_spares_the_one_before(archive, document, monkeypatch):
    earlier = archive.read_bytes()
    with pytest.raises(InputError, match="already there"):
        back_up(archive)

    for fault in (OSError(errno.ENOSPC, "No space left"), DatabaseError("malformed")):
        with monkeypatch.context() as patched:
            patched.setattr(ArchiveWriter, "seal", Mock(side_effect=fault))
            with pytest.raises(InputError, match=fault.args[-1]):
                back_up(archive, overwrite=True)
    original_path(document.sha256).unlink()
    with pytest.raises(InputError, match="may hold good copies"):
        back_up(archive, overwrite=True)
    assert archive.read_bytes() == earlier
    assert sorted(path.name for path in archive.parent.iterdir()) == ["backup.tar", "site"]


def test_a_site_with_faulty_files_is_backed_up_as_it_is_and_says_so(
    document, add_document, command, wipe, tmp_path
):
    original_path(add_document("Lost", b"lost").sha256).unlink()
    original_path(document.sha256).write_bytes(b"rotten")
    before = every_row(), every_file()
    made = command("backup", tmp_path / "backup.tar")
    wipe()
    for outcome in (made, command("restore", tmp_path / "backup.tar")):
        assert (outcome.exit_code, "2 missing or damaged files" in outcome.output) == (1, True)
    assert (every_row(), every_file()) == before


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            tar.addfile(header, io.BytesIO(data))
    return packed.getvalue()


def test_damage_to_any_member_is_noticed(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "is_from_later_release", lambda _: False)
    whole, members, copy = archive.read_bytes(), members_of(archive), tmp_path / "copy.tar"
    spoilt = [b"", b"%PDF-1.7"]
    with tarfile.open(archive) as tar:
        for member in tar:
            spoilt.append(tar_of({k: v for k, v in members.items() if k != member.name}))
            for place in (member.offset + 3, member.offset_data + member.size // 2):
                spoilt.append(whole[:place])
                spoilt.append(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
    for content in spoilt:
        copy.write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            check_backup(copy)
    copy.write_bytes(tar_of(members))
    assert check_backup(copy).files == 1


def test_a_refused_backup_leaves_nothing_behind(archive, wipe, data_folder, tmp_path):
    members, manifest = members_of(archive), manifest_of(archive)
    wipe()

    def resealed(changes=None, **more_members):
        stream = io.BytesIO()
        writer = ArchiveWriter(stream, manifest | (changes or {}))
        for name, data in (dict(list(members.items())[1:-1]) | more_members).items():
            writer.add(name, io.BytesIO(data), len(data))
        writer.seal({})
        return stream.getvalue()

    def refusal_of(content):
        (tmp_path / "copy.tar").write_bytes(content)
        with pytest.raises(InputError) as refusal:
            restore(tmp_path / "copy.tar")
        assert is_empty()
        assert not (data_folder / "secret-key").exists()
        return str(refusal.value)

    assert "cut short" in refusal_of(tar_of(dict(list(members.items())[:-1])))
    assert "later Pressmark" in refusal_of(resealed({"format": 2}))
    later = [*manifest["migrations"], ["documents", "9999_later"]]
    assert "later Pressmark" in refusal_of(resealed({"migrations": later}))
    stray = f"files/../../{hashlib.sha256(b'stray').hexdigest()}"
    assert "damaged" in refusal_of(resealed(**{stray: b"stray"}))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup.tar", "copy.tar", "site"]
    del members["rows/documents.document/000001.jsonl.gz"]
    assert "Nothing was restored" in refusal_of(resealed())

    restore(archive)
    assert Document.objects.count() == 1


def test_a_restore_leaves_another_sites_files_alone(archive, wipe, settings):
    wipe()
    (settings.MEDIA_ROOT / "ab").mkdir()
    (settings.MEDIA_ROOT / "ab" / "scan").write_bytes(b"theirs")
    with pytest.raises(InputError, match="already holds files"):
        restore(archive)
    assert list(every_file().values()) == [b"theirs"]


def test_every_model_of_ours_is_kept_with_all_that_it_refers_to():
    kept = schema.kept_models(apps)
    assert {model._meta.label for model in kept} == {
        *every_row(),
        "sessions.Session",
        "runs.StorageMark",
    }
    for model in kept:
        assert {f.related_model for f in model._meta.concrete_fields if f.is_relation} <= set(kept)
    assert kept.index(Original) < kept.index(apps.get_model("documents.Page"))
