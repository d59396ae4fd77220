"""The site's web server. aiohttp speaks to every client on one thread, and Django has the others.

WSGI servers either store a large request before anyone can refuse it, or give a slow client a
thread. uvicorn never closes a connection that stays silent.
"""

import asyncio
import logging
import resource
import socket
import tempfile
import threading
from collections.abc import Callable
from contextlib import closing
from wsgiref.types import WSGIApplication

from aiohttp import web
from aiohttp.http import HttpProcessingError
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from engine.errors import InputError, ServerError
from webapp.cli.admission import IDLE_S, Refusal, receive_body, refuse
from webapp.cli.gateway import Answer, Threads, break_off, environ_of
from webapp.cli.shares import Shares
from webapp.ui.outages import outage_behind

logger = logging.getLogger(__name__)

# More than one browser's six connections, which thumbnails can fill, beside holders' share.
THREADS = 16
CONNECTIONS = 500
# A connection may hold three files too. macOS allows a process 256 until it asks, and Linux 1024.
OPEN_FILES = 4096


def start_web_server(host: str, port: int) -> Callable[[], None]:
    """Listen now, and serve on a thread. What is returned raises once that has failed."""
    # /tmp is often too small for a large request.
    tempfile.tempdir = str(settings.SCRATCH_FOLDER)
    serving = serve(get_wsgi_application(), listen(host, port))
    thread = threading.Thread(target=asyncio.run, args=[serving], daemon=True)
    thread.start()

    def require_serving() -> None:
        if not thread.is_alive():
            raise ServerError("The web server has stopped, for the reason above. Start it again.")

    return require_serving


def listen(host: str, port: int) -> list[socket.socket]:
    """On each of the host's addresses."""
    try:
        found = set(
            socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        )
        return [socket.create_server(at, family=family, backlog=1024) for family, *_, at in found]
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None


async def serve(application: WSGIApplication, listeners: list[socket.socket]) -> None:
    _allow_open_files()
    threads, shares = Threads(THREADS), Shares()

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        environ = environ_of(request)
        path = environ["PATH_INFO"]
        try:
            with await receive_body(request, environ, threads), closing(Answer(request)) as answer:
                async with shares.turn(path):
                    await threads.run(answer.make, application, environ)
                return await answer.finish()
        except Refusal as refusal:
            return await refuse(request, refusal.outage, path)
        except Exception as error:
            if request.writer.output_size:
                break_off(request)
            elif outage := outage_behind(error):
                logger.error("A request could not be answered: %s", error)
                return await refuse(request, outage, path)
            raise

    logger.addFilter(_is_our_fault)
    server = web.Server(
        handle,
        logger=logger,
        access_log=None,
        auto_decompress=False,
        keepalive_timeout=IDLE_S,
        # `refuse` lingers instead, and unlike aiohttp stops when the client leaves.
        lingering_time=0,
        max_line_size=65_536,
        max_field_size=32_768,
        max_headers=64,
    )
    with threads:
        await asyncio.gather(*(_accept(listener, server) for listener in listeners))


def _allow_open_files() -> None:
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, most), most))


async def _accept(listener: socket.socket, server: web.Server) -> None:
    """Past the limit, clients wait in the system's queue, so that file handles never run out."""
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    while True:
        while len(server.connections) >= CONNECTIONS:
            await asyncio.sleep(0.1)
        try:
            connection, _ = await loop.sock_accept(listener)
            await loop.connect_accepted_socket(server, connection)
        except OSError as error:
            logger.warning("A connection could not be accepted: %s", error)
            await asyncio.sleep(0.1)


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Clients may leave or send nonsense, and aiohttp's line about that may quote a cookie."""
    error = record.exc_info and record.exc_info[1]
    return not isinstance(error, ConnectionError | HttpProcessingError)
