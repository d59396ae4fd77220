"""The cast of every web test, and a worker that runs in the test's own process."""

import io
import math
import sqlite3
import uuid
from contextlib import closing

import pytest
from django.db import connection
from django.test import Client

from engine.sandbox import Sandbox
from tests.live_site import migrated_database
from tests.support import AWKWARD, PASSWORD
from webapp.accounts.people import add_person
from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.intake import uploads
from webapp.runs.leases import current_stages
from webapp.runs.models import Worker
from webapp.runs.worker import work_on


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    """Django then finds its test database in memory, with nothing left to migrate."""
    name = "file:memorydb_default?mode=memory&cache=shared"
    with closing(sqlite3.connect(name, uri=True)) as memory:
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(migrated_database())) as kept:
                kept.backup(memory)
        yield


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def people():
    """Someone in each role of `collection`, and an outsider, by those names."""
    names = [*Role.values, "outsider"]
    return {name: add_person(name, is_admin=False, password=PASSWORD) for name in names}


@pytest.fixture
def collection(people):
    collection = sharing.create_collection("Harbour papers", people["owner"])
    for role in Role.values:
        sharing.set_role(collection, people[role], role)
    return collection


@pytest.fixture
def client_of(people):
    """`client_of("editor")` is logged in, for pages and the API alike."""

    def logged_in(name):
        client = Client()
        client.force_login(people[name], "django.contrib.auth.backends.ModelBackend")
        return client

    return logged_in


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def worker():
    return Worker.objects.create(cluster=uuid.uuid4(), host="test", pid=1)


@pytest.fixture
def work(worker, sandbox):
    """`work()` does all that is queued."""

    def until_nothing_is_free():
        for run_id in list(current_stages().order_by("run_id").values_list("run_id", flat=True)):
            work_on(run_id, worker, sandbox, for_s=math.inf)

    return until_nothing_is_free


@pytest.fixture
def upload(collection, people, work):
    """`upload({path: bytes})`, or `upload("clean.pdf", ...)` for awkward files, and all its run."""

    def send(*files, into=collection, **options):
        batch = uploads.open_upload(into, people["editor"], **options)
        for entry in files:
            named = entry if isinstance(entry, dict) else {entry: (AWKWARD / entry).read_bytes()}
            for path, data in named.items():
                uploads.receive(into, people["editor"], io.BytesIO(data), path, upload=batch)
        uploads.close_upload(batch)
        work()
        batch.run.refresh_from_db()
        return batch

    return send
