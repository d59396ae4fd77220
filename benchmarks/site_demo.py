"""How long the demo takes on a new site: `python -m benchmarks.site_demo`."""

import os
import secrets
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings

from benchmarks.pages_speed import PRESSMARK
from benchmarks.site_server import Server, serving, token_header, wait_until

USER = "librarian"
PASSWORD = secrets.token_urlsafe()
TARGET_S = 60


@contextmanager
def new_site(worker_count: int) -> Iterator[Server]:
    """In a temporary data folder, and with no Tesseract or any other program on its path."""
    settings.configure()  # Django encodes the requests.
    with tempfile.TemporaryDirectory() as data:
        programs = os.environ["PATH"]
        os.environ.update(PRESSMARK_DATA=data, PRESSMARK_FILES="", DATABASE_URL="", PATH=data)
        adduser = [*PRESSMARK, "adduser", USER, "--admin", "--password-stdin"]
        subprocess.run(adduser, input=PASSWORD, text=True, check=True, stdout=subprocess.DEVNULL)
        with serving(worker_count, token_header(USER)) as server:
            os.environ["PATH"] = programs
            yield server


def make_demo(server: Server) -> int:
    """Returns its collection's id, once it is ready."""
    collection = server.api("demo/", {})["collection"]
    wait_until(lambda: server.api("demo/")["state"] != "running")
    if server.api("demo/")["state"] != "ready":
        raise click.ClickException("Part of the demo failed.")
    return collection


@click.command()
@click.option("--workers", default=2, show_default=True)
def main(workers: int) -> None:
    with new_site(workers) as server:
        began, cpu_before_s = time.monotonic(), server.cpu_s()
        make_demo(server)
        wall_s, cpu_s = time.monotonic() - began, server.cpu_s() - cpu_before_s
    click.echo(
        f"Ready in {wall_s:.1f} s, with {cpu_s:.1f} CPU-seconds. The target is {TARGET_S} s."
    )
    if wall_s > TARGET_S:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
