"""Keeps a small site of this release, which every later one must open whole.

    .venv/bin/python -m tests.releases.freeze

It writes tests/releases/VERSION/: the data folder, its backup, and what the site answered.
"""

import json
import lzma
import math
import os
import tarfile
import tempfile
import uuid
from datetime import UTC, datetime
from pathlib import Path

import django

from tests.support import PASSWORD

RELEASES = Path(__file__).parent
# So that the invitation and the bin are as they were on whatever day the tests run.
FAR_OFF = datetime(2200, 1, 1, tzinfo=UTC)
# These describe the program or its machine, and not what was stored.
NOT_STORED = ("health", "api:schema", "api:status", "api:token-list", "engine-list", "font")


def fill():
    """Gives the ids of one of everything."""
    from engine.sandbox import Sandbox
    from tests.webapp.cast import Filler
    from webapp.accounts.people import add_person
    from webapp.collections import sharing
    from webapp.collections.models import Deletion, Invitation, Role
    from webapp.ocr.corrections import correct_page
    from webapp.ocr.engines import start_engine_run
    from webapp.ocr.verification import verify
    from webapp.parts import parts
    from webapp.runs.leases import current_stages
    from webapp.runs.models import Worker
    from webapp.runs.worker import work_on

    people = [add_person(role, is_admin=role == "owner", password=PASSWORD) for role in Role.values]
    _, reviewer, editor, owner = people
    worker = Worker.objects.create(cluster=uuid.uuid4(), host="test", pid=1)
    with Sandbox() as sandbox:

        def work():
            for run_id in list(current_stages().values_list("run_id", flat=True)):
                work_on(run_id, worker, sandbox, for_s=math.inf)

        filler = Filler("harbour", owner, reviewer, editor, work)
        for person in people:
            sharing.set_role(filler.collection, person, person.username)
        ids = filler.fill()
        test_set = filler.collection.test_sets.get(pk=ids["test-sets"])
        corrected = correct_page(test_set.pages.get(), text="ज्वार at dawn", based_on=1, by=editor)
        verify(corrected, by=reviewer)
        start_engine_run(test_set, engine="tesseract", language="eng", by=owner)
        work()
        # Nothing may be left for a supervisor to do, or the answers would change at the next start.
        while True:
            for check in (check for part in parts() for check in part.checks):
                check()
            if not current_stages().exists():
                break
            work()
    worker.delete()
    for expiring in (Deletion, Invitation):
        expiring.objects.update(expires_at=FAR_OFF)
    return owner, ids


def answers_of(owner, ids):
    """By address, the JSON that it gives, or None for a page or a download."""
    from django.test import Client

    from tests.webapp.access.routes import all_calls

    client = Client(headers={"Host": "localhost"})
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    answers = {}
    for route, method, least in all_calls():
        if method == "GET" and least != "secret" and not any(x in route.name for x in NOT_STORED):
            response = client.get(address := route.address(ids))
            if response.status_code == 200:
                is_json = response["Content-Type"] == "application/json" and not response.streaming
                text = response.text.replace("http://localhost", "") if is_json else "null"
                answers[address] = json.loads(text)
    return answers


def freeze(data):
    os.environ.update(PRESSMARK_DATA=str(data), DJANGO_SETTINGS_MODULE="webapp.settings")
    os.environ.update(DATABASE_URL="", PRESSMARK_FILES="", PRESSMARK_SECRET_KEY="")
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection

    from webapp.keeping.backup import back_up

    folder = RELEASES / settings.VERSION
    # A release's site is never made twice.
    folder.mkdir()
    call_command("migrate", verbosity=0)
    answers = json.dumps(answers_of(*fill()), ensure_ascii=False)
    (folder / "answers.json.xz").write_bytes(lzma.compress(answers.encode()))
    back_up(folder / "backup.tar")
    connection.cursor().execute("VACUUM")
    connection.close()
    with tarfile.open(folder / "data-folder.tar.xz", "w:xz") as archive:
        for part in ("format", "secret-key", "database", "files"):
            archive.add(data / part, part)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Path(scratch))
