"""Takes one book of scans through a new site, with one worker and then with two.

    .venv/bin/python -m benchmarks.site_workers ../shared/data/pages/images [--pages 640]

It prints the time, and what a page costs in CPU, database and storage. The comparison needs two
idle cores. It exits with 1 if two workers are not clearly faster at finding footnotes and tables.
"""

import io
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import closing
from pathlib import Path

import click
from django.conf import settings

from benchmarks.pages_speed import PRESSMARK
from benchmarks.site_seed import READER
from benchmarks.site_server import serving, token_header

LEAST_GAIN = 1.5
STAGES = "SELECT label, 86400 * (julianday(ended_at) - julianday(began_at)) FROM runs_stage"
DETECTION = "Finding footnotes and tables"


@click.command(help=__doc__)
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pages", default=640)
def main(images: Path, pages: int) -> None:
    # For the encoder of forms; the sites have their own settings.
    settings.configure()
    scans = sorted(images.iterdir())[:pages]
    book = io.BytesIO()
    book.name = "book.zip"
    with zipfile.ZipFile(book, "w") as archive:
        for number, scan in enumerate(scans):
            archive.write(scan, f"book/{number}{scan.suffix}")
    one, two = (take_through(book, len(scans), worker_count) for worker_count in (1, 2))
    for stage in one:
        click.echo(f"{stage}: {one[stage]:.1f} s, then {two[stage]:.1f} s")
    gain = one[DETECTION] / two[DETECTION]
    click.echo(f"Two workers find footnotes and tables {gain:.2f} times as fast as one")
    sys.exit(gain < LEAST_GAIN)


def take_through(book: io.BytesIO, page_count: int, worker_count: int) -> dict[str, float]:
    """The seconds that each stage took."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PRESSMARK_DATA=folder, DATABASE_URL="")
        adding = [*PRESSMARK, "adduser", READER, "--password-stdin"]
        subprocess.run(adding, input=os.urandom(12).hex().encode(), check=True, capture_output=True)
        with (
            serving(worker_count, token_header(READER)) as server,
            closing(sqlite3.connect(Path(folder, "database", "site.sqlite3"))) as database,
        ):
            book.seek(0)
            start_s, cpu_before_s, bytes_before = (
                time.monotonic(),
                server.cpu_s(),
                size_of(database),
            )
            server.wait_for(server.upload(book))
            wall_s, cpu_s = time.monotonic() - start_s, server.cpu_s() - cpu_before_s
            stored = database.execute("SELECT size_bytes FROM documents_document").fetchone()[0]
            click.echo(
                f"With {worker_count}: {wall_s:.1f} s, {cpu_s / wall_s:.1f} cores busy. "
                f"A page takes {1000 * cpu_s / page_count:.0f} ms of CPU, "
                f"{stored // page_count:,} bytes of storage and "
                f"{(size_of(database) - bytes_before) // page_count:,} of database"
            )
            return dict(database.execute(STAGES))


def size_of(database: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return database.execute(query).fetchall()[0][0]


if __name__ == "__main__":
    main()
