"""A real `pressmark serve` for the site benchmarks to send requests to."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from typing import Any

import click
import psutil

from benchmarks.pages_speed import PRESSMARK

PATIENCE_S = 1800
POLL_S = 0.1


@dataclass(frozen=True)
class Server:
    process: psutil.Popen
    port: int
    # Whatever logs the requests in.
    headers: Mapping[str, str]

    def open(self, path: str, fields: Mapping[str, Any] | None = None) -> HTTPResponse:
        """GET, or POST if there are fields."""
        from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        headers = {**self.headers, "Content-Type": MULTIPART_CONTENT, "Connection": "close"}
        body = None if fields is None else encode_multipart(BOUNDARY, dict(fields))
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        if response.status >= 300:
            raise click.ClickException(f"{path} answered {response.status}: {response.read(300)!r}")
        return response

    def api(self, path: str, fields: Mapping[str, Any] | None = None) -> Any:
        return json.load(self.open(f"/api/v1/{path}", fields))

    def upload(self, file: Any) -> str:
        """Send a file into a new collection. Returns the API's path of its run."""
        collection = f"collections/{self.api('collections/', {'name': file.name})['id']}"
        batch = self.api(f"{collection}/uploads/", {"name": file.name})
        self.api(f"{collection}/files/", {"file": file, "upload": batch["id"]})
        self.api(f"{collection}/uploads/{batch['id']}/close/", {})
        return f"{collection}/runs/{batch['run']}/"

    def wait_for(self, run: str) -> None:
        wait_until(lambda: self.api(run)["state"] not in ("queued", "running"))
        if (ended := self.api(run))["state"] != "finished":
            raise click.ClickException(f"The run did not finish: {ended}")

    def cpu_s(self) -> float:
        family = [self.process, *self.process.children(recursive=True)]
        return sum(sum(one.cpu_times()[:4]) for one in family)


def wait_until(condition: Callable[[], Any]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise click.ClickException("The site has stopped making progress.")
        time.sleep(POLL_S)


def token_header(name: str) -> dict[str, str]:
    token = subprocess.check_output([*PRESSMARK, "token", name], text=True).strip()
    return {"Authorization": f"Token {token}"}


@contextmanager
def serving(worker_count: int, headers: Mapping[str, str]) -> Iterator[Server]:
    """Serve the data folder that the environment names."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--no-browser", "--port", str(port), "--workers", str(worker_count)]
    process = psutil.Popen(
        [*PRESSMARK, "serve", *options], env=os.environ, stdout=subprocess.DEVNULL
    )
    server = Server(process, port, headers)

    def is_up() -> bool:
        if process.poll() is not None:
            raise click.ClickException("The site did not start.")
        with suppress(OSError):
            return bool(server.open("/healthz").read())
        return False

    try:
        wait_until(is_up)
        yield server
    finally:
        process.terminate()
        process.wait()
