import threading
from pathlib import Path

import pytest
from django import db
from django.db import connection

from tests.live_site import wait_until
from webapp.locks import open_lock, try_lock


@pytest.mark.sqlite
def test_a_writer_that_has_just_committed_goes_behind_one_that_waits(tmp_path):
    def connect():
        settings = connection.settings_dict | {"NAME": tmp_path / "site"}
        return type(db.connections["default"])(settings)

    def write_once():
        patient = connect()
        patient.cursor().execute("INSERT INTO turns VALUES (%s)", ["patient"])
        patient.close()

    def someone_waits():
        with open_lock(Path(f"{tmp_path}/site-queue")) as queue:
            return not try_lock(queue, shared=True)

    busy = connect()
    cursor = busy.cursor()
    cursor.execute("CREATE TABLE turns (writer)")
    cursor.execute("BEGIN IMMEDIATE")
    waiting = threading.Thread(target=write_once)
    waiting.start()
    wait_until(someone_waits, "the other writer waits")
    cursor.execute("COMMIT")
    cursor.execute("INSERT INTO turns VALUES (%s)", ["busy"])
    waiting.join()
    assert cursor.execute("SELECT writer FROM turns").fetchall() == [("patient",), ("busy",)]
    busy.close()
