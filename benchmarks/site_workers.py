"""Takes one upload through a new site, with one worker and then with two.

    .venv/bin/python -m benchmarks.site_workers ../shared/data/pages/images [--files 200]

A folder's images are sent as one book, and its PDFs as documents. It prints each stage's time, how
long the workers held nothing, and what a page costs in CPU, database and storage. A few files go
first, untimed, so that the sandboxes have started, and the timing waits until the workers are idle.
The comparison needs two idle cores. It exits with 1 if two workers are not 1.7 times as fast as one
over the whole upload.
"""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import click
from django.conf import settings

from benchmarks.pages_speed import PRESSMARK
from benchmarks.site_seed import READER
from benchmarks.site_server import POLL_S, Server, serving, token_header
from engine.reading.names import DOCUMENT_SUFFIXES, suffix

LEAST_GAIN = 1.7
FIRST_FILES = 24
SAMPLE_S = 0.02
# Longer than the supervisor takes to start what is due.
QUIET_S = 3
# The newest upload's earliest stage that has not ended, and how many workers hold its items.
STATE = """
    WITH stages AS (
        SELECT * FROM runs_stage WHERE run_id = (SELECT max(run_id) FROM documents_upload)
    )
    SELECT label, (
        SELECT count(DISTINCT worker_id) FROM runs_item
        WHERE state = 'running' AND stage_id IN (SELECT id FROM stages)
    )
    FROM stages JOIN runs_run ON runs_run.id = run_id
    WHERE stages.ended_at IS NULL AND runs_run.ended_at IS NULL ORDER BY stages.id LIMIT 1
"""
STORED = "SELECT total(page_count), total(size_bytes) FROM documents_document"


@dataclass(frozen=True)
class Times:
    """In seconds, by stage. Stages that go in waves count for the earliest that has not ended."""

    taken: defaultdict[str, float]
    # The mean of the workers.
    idle: defaultdict[str, float]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--files", default=200)
def main(folder: Path, files: int) -> None:
    # For the encoder of forms; the sites have their own settings.
    settings.configure()
    paths = sorted(path for path in folder.rglob("*") if suffix(path.name) in DOCUMENT_SUFFIXES)
    with tempfile.TemporaryDirectory() as scratch:
        data, empty = Path(scratch, "data"), Path(scratch, "empty")
        os.environ.update(PRESSMARK_DATA=str(data), DATABASE_URL="")
        adding = [*PRESSMARK, "adduser", READER, "--password-stdin"]
        subprocess.run(adding, input=os.urandom(12).hex().encode(), check=True, capture_output=True)
        headers = token_header(READER)
        shutil.copytree(data, empty)
        times = []
        for worker_count in (1, 2):
            with serving(worker_count, headers) as server:
                warm_up(server, paths[-min(FIRST_FILES, files // 10) :])
                times.append(take_through(server, data, zipped(paths[:files]), worker_count))
            shutil.rmtree(data)
            shutil.copytree(empty, data)
    one, two = times
    for stage in one.taken | two.taken:
        click.echo(
            f"{stage}: {one.taken[stage]:.1f} s, then {two.taken[stage]:.1f} s, "
            f"of which each was idle for {two.idle[stage]:.1f} s"
        )
    gain = sum(one.taken.values()) / sum(two.taken.values())
    click.echo(f"Two workers are {gain:.2f} times as fast as one over the whole upload")
    sys.exit(gain < LEAST_GAIN)


def zipped(paths: list[Path]) -> io.BytesIO:
    book = io.BytesIO()
    book.name = "book.zip"
    with zipfile.ZipFile(book, "w") as archive:
        for number, path in enumerate(paths):
            archive.write(path, f"book/{number}{path.suffix}")
    book.seek(0)
    return book


def warm_up(server: Server, paths: list[Path]) -> None:
    run = server.upload(zipped(paths))
    server.wait_for(run)
    runs = f"{run.partition('/runs/')[0]}/runs/"
    for other in server.api(runs)["results"]:
        if other["is_background"] and not other["ended_at"]:
            server.api(f"{runs}{other['id']}/pause/", {})
    # The pages that were under way are finished, and the results that read them are redone.
    quiet_since = time.monotonic()
    while time.monotonic() - quiet_since < QUIET_S:
        if any(worker["doing"] for worker in server.api("status/")["workers"]):
            quiet_since = time.monotonic()
        time.sleep(POLL_S)


def take_through(server: Server, data: Path, book: io.BytesIO, worker_count: int) -> Times:
    """From the moment at which the upload has been received."""
    times = Times(defaultdict(float), defaultdict(float))
    with closing(sqlite3.connect(data / "database" / "site.sqlite3")) as database:
        (pages_before, stored_before), bytes_before = *database.execute(STORED), size_of(database)
        run = server.upload(book)
        sampled_at, cpu_before_s = time.monotonic(), server.cpu_s()
        while state := database.execute(STATE).fetchall():
            ((stage, busy_count),) = state
            time.sleep(SAMPLE_S)
            passed_s = time.monotonic() - sampled_at
            sampled_at += passed_s
            times.taken[stage] += passed_s
            times.idle[stage] += passed_s * (1 - busy_count / worker_count)
        wall_s, cpu_s = sum(times.taken.values()), server.cpu_s() - cpu_before_s
        server.wait_for(run)
        ((pages, stored),) = database.execute(STORED)
        pages -= pages_before
        click.echo(
            f"With {worker_count}: {wall_s:.1f} s, {cpu_s / wall_s:.1f} cores busy, "
            f"{sum(times.idle.values()) / wall_s:.0%} idle. "
            f"A page takes {1000 * cpu_s / pages:.0f} ms of CPU, "
            f"{(stored - stored_before) / pages:,.0f} bytes of storage and "
            f"{(size_of(database) - bytes_before) / pages:,.0f} of database"
        )
    return times


def size_of(database: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return database.execute(query).fetchall()[0][0]


if __name__ == "__main__":
    main()
