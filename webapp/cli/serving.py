"""`pressmark serve` and `pressmark worker`. Django is imported once a command runs."""

import os
import socket
import threading
import webbrowser
from contextlib import AbstractContextManager
from typing import Any

import click
from filelock import FileLock, Timeout

from engine.cli.options import available_cores
from engine.errors import InputError
from webapp.data_folder import open_data_folder

LOOPBACK = {"127.0.0.1", "localhost", "::1"}
EVERY_INTERFACE = {"0.0.0.0", "::"}


def _default_workers() -> int:
    # Two at least, so that a long item never holds them all.
    return min(max(available_cores(), 2), 8)


def _workers_option(least: int) -> Any:
    return click.option(
        "--workers",
        type=click.IntRange(min=least),
        default=_default_workers,
        metavar="N",
        help="Number of workers.  [default: one a core, from 2 to 8]",
    )


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves the network.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True, metavar="N")
@_workers_option(least=0)
@click.option("--no-browser", is_flag=True, help="Do not open the site in a browser.")
def serve(host: str, port: int, workers: int, no_browser: bool) -> None:
    """Start the site and its workers."""
    if host not in LOOPBACK and not os.environ.get("PRESSMARK_URL"):
        # The names by which a network knows this machine cannot be known here.
        os.environ.setdefault("PRESSMARK_ALLOWED_HOSTS", "*")
    from webapp.cli.site import open_site, stop_signal

    only_server = _serve_alone()
    open_site()
    from django.conf import settings

    from webapp.accounts import people
    from webapp.cli.web_server import start_web_server
    from webapp.documents.images import renderers
    from webapp.keeping.stored_files import claim_storage
    from webapp.runs.site_key import declare_site_key
    from webapp.runs.supervisor import Supervisor

    with only_server, renderers:
        stopping = stop_signal()
        claim_storage(is_server=True)
        declare_site_key()
        supervisor = Supervisor(workers)
        supervisor.start_workers()
        require_serving = start_web_server(host, port)
        address = first_page = settings.PUBLIC_URL or _address(host, port)
        click.echo(f"Pressmark is at {address}/ and keeps its data in {settings.DATA_FOLDER}")
        if people.needs_administrator():
            first_page += people.setup_path()
            click.echo(f"Open this one-time link to make the administrator:\n\n  {first_page}\n")
        click.echo("Press Ctrl-C to stop.")
        if not no_browser:
            threading.Thread(target=_open_browser, args=[first_page], daemon=True).start()
        supervisor.run_until(stopping, watch=require_serving)


def _serve_alone() -> AbstractContextManager[object]:
    """Comes before anything else, so that a newer version never migrates under a running one."""
    try:
        folder = open_data_folder()
        return FileLock(folder / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Pressmark is already serving {folder}. Stop it first, or add workers to it with "
            "`pressmark worker`."
        ) from None
    except OSError as error:
        raise InputError(f"The data folder cannot be used: {error}.") from None


def _address(host: str, port: int) -> str:
    name = socket.gethostname() if host in EVERY_INTERFACE else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def _open_browser(url: str) -> None:
    # With no screen, a text-mode browser would take over the terminal.
    os.environ.pop("TERM", None)
    webbrowser.open(url)


@click.command()
@_workers_option(least=1)
def worker(workers: int) -> None:
    """Start workers only, for a site that is served elsewhere."""
    from webapp.cli.site import open_site, stop_signal

    open_site()
    from webapp.keeping.stored_files import claim_storage
    from webapp.runs.site_key import require_site_key
    from webapp.runs.supervisor import Supervisor

    require_site_key()
    claim_storage(is_server=False)
    stopping = stop_signal()
    click.echo("The workers are starting. Press Ctrl-C to stop.")
    Supervisor(workers).run_until(stopping)
