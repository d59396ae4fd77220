import threading
from pathlib import Path

import pytest
from django import db
from django.db import connection

from tests.live_site import wait_until
from webapp.locks import open_lock, try_lock

pytestmark = pytest.mark.sqlite


@pytest.fixture
def connect(tmp_path):
    settings = connection.settings_dict | {"NAME": tmp_path / "site"}
    return lambda: type(db.connections["default"])(settings)


def test_a_write_made_in_the_course_of_another_does_not_wait_for_it(connect):
    def note_first(execute, sql, *rest):
        if "second" in sql:
            writer.cursor().execute("INSERT INTO turns VALUES ('first')")
        return execute(sql, *rest)

    writer = connect()
    cursor = writer.cursor()
    cursor.execute("CREATE TABLE turns (writer)")
    with writer.execute_wrapper(note_first):
        cursor.execute("INSERT INTO turns VALUES ('second')")
    assert cursor.execute("SELECT writer FROM turns").fetchall() == [("first",), ("second",)]
    writer.close()


def test_a_writer_that_has_just_committed_goes_behind_one_that_waits(connect, tmp_path):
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
