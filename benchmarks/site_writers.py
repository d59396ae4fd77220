"""Has twenty clients upload at once on a new SQLite site, while its workers analyse.

    .venv/bin/python -m benchmarks.site_writers [--clients 20] [--rounds 4] [--hogs 12]

`--hogs` is the number of processes that keep the cores busy meanwhile. It exits with 1 if any
request fails.
"""

import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from benchmarks.pages_speed import PRESSMARK
from benchmarks.site_seed import READER, one_page_pdf
from benchmarks.site_server import Server, serving, token_header

FILES_A_BATCH = 4


@click.command(help=__doc__)
@click.option("--clients", default=20)
@click.option("--rounds", default=4)
@click.option("--hogs", default=12)
def main(clients: int, rounds: int, hogs: int) -> None:
    files = [one_page_pdf(f"Report {number}") for number in range(FILES_A_BATCH)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PRESSMARK_DATA=folder, DATABASE_URL="", PRESSMARK_FILES="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
        subprocess.run([*PRESSMARK, "adduser", READER], input=b"the-tide-tables", check=True)
        with serving(2, token_header(READER)) as server, busy_cores(hogs):
            writers = [Writer(server, files) for _ in range(clients)]
            start_s = time.monotonic()
            with ThreadPoolExecutor(clients) as threads:
                list(threads.map(lambda writer: writer.write(rounds), writers))
            taken_s = time.monotonic() - start_s
    times_s = [time_s for writer in writers for time_s in writer.times_s]
    failures = sum(writer.failures for writer in writers)
    click.echo(
        f"{failures} of {len(times_s)} requests failed, in {taken_s:.0f} s. They took "
        f"{statistics.median(times_s):.2f} s at the median, "
        f"{statistics.quantiles(times_s, n=100)[-1]:.1f} s at the 99th percentile "
        f"and {max(times_s):.1f} s at most."
    )
    sys.exit(failures > 0)


class Writer:
    def __init__(self, server: Server, files: list[bytes]) -> None:
        self._server, self._files = server, files
        self.times_s: list[float] = []
        self.failures = 0

    def write(self, rounds: int) -> None:
        for _ in range(rounds):
            collection = f"collections/{self._post('collections/', {'name': 'Reports'})['id']}"
            batch = self._post(f"{collection}/uploads/", {"name": "box"})["id"]
            for number, content in enumerate(self._files):
                file = io.BytesIO(content)
                file.name = f"{number}.pdf"
                self._post(f"{collection}/files/", {"file": file, "upload": batch})
            self._post(f"{collection}/uploads/{batch}/close/", {})

    def _post(self, path: str, fields: Mapping[str, Any]) -> Any:
        """Again and again, until it succeeds."""
        while True:
            start_s = time.monotonic()
            try:
                return self._server.api(path, fields)
            except click.ClickException as failure:
                if " answered 503" not in failure.message:
                    raise
                self.failures += 1
                if file := fields.get("file"):
                    file.seek(0)
            finally:
                self.times_s.append(time.monotonic() - start_s)


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(hog.kill)
        yield


if __name__ == "__main__":
    main()
