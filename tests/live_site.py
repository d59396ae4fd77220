"""A real `pressmark serve`, with its workers, on a data folder and port of its own."""

import hashlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import psutil
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from filelock import FileLock

from tests.support import PASSWORD, ROOT

NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_until(condition, what, timeout_s=180):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kept_database(suffix, make):
    """An empty one, kept until a migration changes: making one takes longer than most tests."""
    sources = [ROOT / "requirements.txt", *sorted(ROOT.glob("webapp/*/migrations/*.py"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    kept = ROOT / ".pytest_cache" / "databases" / f"{digest}.{suffix}"
    kept.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{kept}.lock"), tempfile.TemporaryDirectory(dir=kept.parent) as folder:
        if not kept.exists():
            make(Path(folder)).replace(kept)
    return kept


def migrated_site(folder, **environment):
    site = LiveSite(folder, **environment)
    site.migrates_itself = True
    migrated = site.command("migrate")
    assert migrated.returncode == 0, migrated.stderr
    return site


def migrated_database():
    def make(folder):
        site = migrated_site(folder)
        with closing(sqlite3.connect(site.database)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return site.database

    return kept_database("sqlite3", make)


class LiveSite:
    # For a test of what happens in a folder that has no database.
    migrates_itself = False

    def __init__(self, folder: Path, program=(sys.executable, ROOT / "manage.py"), **environment):
        self.folder = folder
        self.data = folder / "data"
        self.database = self.data / "database" / "site.sqlite3"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.token = ""
        self.process = None
        self._program = program
        self._log = folder / "serve.log"
        self.environment = os.environ | {"PRESSMARK_DATA": str(self.data), "DATABASE_URL": ""}
        self.environment |= {"PRESSMARK_FILES": ""} | environment
        self.files = Path(self.environment["PRESSMARK_FILES"] or self.data / "files")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.kill()
        print(self.output)

    @property
    def output(self):
        return self._log.read_text() if self._log.exists() else ""

    def _give_database(self):
        if not (self.migrates_itself or self.environment["DATABASE_URL"] or self.data.exists()):
            for folder in (self.data, self.database.parent, self.data / "files"):
                folder.mkdir(mode=0o700, parents=True)
            shutil.copy(migrated_database(), self.database)

    def command(self, *arguments, input=""):
        self._give_database()
        return subprocess.run(
            [*self._program, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def add_administrator(self, name="librarian"):
        added = self.command("adduser", name, "--admin", "--password-stdin", input=PASSWORD)
        assert added.returncode == 0, added.stderr
        self.token = self.command("token", name).stdout.strip()

    def launch(self, *arguments):
        self._give_database()
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._program, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def start(self, *options):
        self.launch("serve", "--no-browser", "--port", str(self.port), *options)
        wait_until(self._is_up, "the site is up")

    def _is_up(self):
        assert self.process.poll() is None, self.output
        with suppress(OSError):
            return self.get("/healthz")

    def processes(self):
        server = psutil.Process(self.process.pid)
        return [server, *server.children(recursive=True)]

    def interrupt(self):
        """Ctrl-C, which a terminal sends to the whole foreground group."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(60)

    def kill(self):
        """As a power cut would: nothing gets a chance to tidy up."""
        processes = self.processes()
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    act(process)
        self.process.wait()

    def get(self, path, body=None):
        headers = {"Authorization": f"Token {self.token}", "Content-Type": MULTIPART_CONTENT}
        with NO_PROXY.open(urllib.request.Request(self.url + path, body, headers), timeout=60) as r:
            return r.read()

    def api(self, path, /, **fields):
        """GET, or POST if there are fields."""
        body = encode_multipart(BOUNDARY, fields) if fields else None
        return json.loads(self.get(f"/api/v1/{path}", body))

    def call(self, method, path, body, token=None):
        """Send JSON, and give the status and the answer, whether or not it is a refusal."""
        request = urllib.request.Request(
            f"{self.url}/api/v1/{path}",
            json.dumps(body).encode(),
            {"Authorization": f"Token {token or self.token}", "Content-Type": "application/json"},
            method=method,
        )
        try:
            answer = NO_PROXY.open(request, timeout=60)
        except urllib.error.HTTPError as refusal:
            answer = refusal
        with answer:
            return answer.status, json.load(answer)

    def wait_for_runs(self, collection_id):
        def ended():
            runs = self.api(f"collections/{collection_id}/runs/")["results"]
            return all(run["state"] not in ("queued", "running") for run in runs) and runs

        return wait_until(ended, "every run has ended")
