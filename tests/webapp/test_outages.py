"""A full disk or a lost database is named as such, on pages and in the API."""

import errno

import pytest
from django import db
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.db import connection
from django.test import Client

from tests.generated import named
from webapp.ui.outages import DISK_FULL, outage_behind


def test_a_disk_that_fills_while_the_csrf_check_reads_a_form_is_named(monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    client.get("/login/")
    monkeypatch.setattr(MemoryFileUploadHandler, "receive_data_chunk", no_space)
    answer = client.post("/login/", {"file": named("a.pdf", b"%PDF")})
    assert (answer.status_code, "disk is full</h1>" in answer.text) == (507, True)


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (db.OperationalError("connection refused"), 503, "out of reach"),
        (OSError(errno.EACCES, "Permission denied"), 500, "Something went wrong"),
    ],
)
def test_only_an_outage_is_called_one(monkeypatch, error, status, words):
    def fail():
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(connection, "ensure_connection", fail)
        answer = Client(raise_request_exception=False).get("/healthz")
    assert (answer.status_code, words in answer.text) == (status, True)


@pytest.mark.sqlite
def test_a_full_sqlite_database_is_told_from_faulty_sql(tmp_path):
    other = type(db.connections["default"])(connection.settings_dict | {"NAME": tmp_path / "db"})
    with other.cursor() as cursor:
        cursor.execute("PRAGMA max_page_count = 2")
        with pytest.raises(db.OperationalError) as full:
            cursor.execute("CREATE TABLE large AS SELECT zeroblob(100000)")
        with pytest.raises(db.OperationalError) as faulty:
            cursor.execute("SELECT * FROM missing")
    other.close()
    assert (outage_behind(full.value), outage_behind(faulty.value)) == (DISK_FULL, None)


@pytest.mark.skipif(connection.vendor != "postgresql", reason="it concerns PostgreSQL alone")
def test_postgresql_is_told_to_drop_a_silent_machine_and_its_locks_within_20_seconds():
    with connection.cursor() as cursor:
        cursor.execute("SELECT name, setting::int FROM pg_settings WHERE name LIKE 'tcp_keep%'")
        probes = {name.removeprefix("tcp_keepalives_"): value for name, value in cursor}
    assert 0 < probes["idle"] + probes["count"] * probes["interval"] <= 20
