"""Runs a WSGI application for aiohttp, so that a slow reader costs neither a thread nor memory."""

import asyncio
import re
import socket
import struct
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import closing
from multiprocessing.pool import ThreadPool
from tempfile import SpooledTemporaryFile
from typing import Any, TypeVar
from urllib.parse import unquote
from wsgiref.types import WSGIApplication, WSGIEnvironment
from wsgiref.util import FileWrapper

from aiohttp import HttpVersion11, web
from django.conf import settings

from engine.limits import MIB

T = TypeVar("T")

# More than this waits for its reader on disk.
IN_MEMORY_BYTES = MIB
# How far the making of a download may run ahead of its reader.
AHEAD_BYTES = 16 * MIB
BLOCK_BYTES = MIB // 4
# Long, because nginx reads a gigabyte ahead and then nothing until its client has caught up.
UNREAD_S = 3600
WITH_PORT = re.compile(r"^([\d.]+|\[.+\]):\d+$")


class Threads(ThreadPool):
    """Unlike those of a ThreadPoolExecutor, these never keep the process from ending."""

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        done: Future[T] = Future()
        self.apply_async(function, arguments, {}, done.set_result, done.set_exception)
        return await asyncio.wrap_future(done)


def environ_of(request: web.BaseRequest) -> WSGIEnvironment:
    """All but the body."""
    environ: WSGIEnvironment = {}
    for name, value in request.raw_headers:
        # In an environ, X_Forwarded_For would pass for the proxy's X-Forwarded-For.
        if b"_" not in name:
            key, text = "HTTP_" + name.decode().upper().replace("-", "_"), value.decode("latin-1")
            between = "; " if key == "HTTP_COOKIE" else ", "
            environ[key] = environ[key] + between + text if key in environ else text
    client, scheme = request.remote or "", "http"
    if settings.TRUSTED_PROXY in (client, "*"):
        # A client may send this header too, but the proxy's entry comes last.
        client = environ.get("HTTP_X_FORWARDED_FOR", client).split(",")[-1].strip()
        scheme = "https" if environ.get("HTTP_X_FORWARDED_PROTO", "").lower() == "https" else "http"
    return environ | {
        "REQUEST_METHOD": request.method,
        "PATH_INFO": "/" + unquote(request.rel_url.raw_path, "latin-1").lstrip("/"),
        "QUERY_STRING": request.rel_url.raw_query_string,
        "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
        "REMOTE_ADDR": WITH_PORT.sub(r"\1", client).strip("[]"),
        # Only for a request that names no host.
        "SERVER_NAME": "pressmark.invalid",
        "SERVER_PORT": "80",
        "wsgi.url_scheme": scheme,
        "wsgi.file_wrapper": FileWrapper,
    }


def break_off(request: web.BaseRequest) -> None:
    """End an answer that has begun, so that nobody takes it for whole."""
    if transport := request.transport:
        if request.version < HttpVersion11:
            # There a closed connection marks the end, so this one is reset.
            connection = transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()


class Answer:
    """Made on one thread, whose database connection it needs, and sent by the event loop."""

    def __init__(self, request: web.BaseRequest) -> None:
        self._request, self._loop = request, asyncio.get_running_loop()
        self._response = web.StreamResponse(headers={"Server": "Pressmark"})
        self._sending: Future[None] | None = None
        self._unsent: Any = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        if request.version < HttpVersion11:
            # Nothing else would mark the end of a download.
            self._response.force_close()

    def make(self, application: WSGIApplication, environ: WSGIEnvironment) -> None:
        if self._request.transport is None:
            raise ConnectionResetError("The client left while it waited.")
        chunks: Any = application(environ, self._start_response)
        if isinstance(chunks, FileWrapper) and self._request.method != "HEAD":
            self._unsent = chunks.filelike
            return
        with closing(chunks):
            for chunk in () if self._request.method == "HEAD" else chunks:
                if self._unsent.tell():
                    self._pass_on()
                self._unsent.write(chunk)
        self._unsent.seek(0)

    async def finish(self) -> web.StreamResponse:
        if self._sending:
            await asyncio.wrap_future(self._sending)
        await self._send(self._unsent)
        return self._response

    def close(self) -> None:
        self._unsent.close()

    def _start_response(self, status: str, headers: list[tuple[str, str]], *_: Any) -> Any:
        self._response.set_status(int(status[:3]))
        self._response.headers.extend(headers)

    def _pass_on(self) -> None:
        if self._sending:
            if not self._sending.done() and self._unsent.tell() < AHEAD_BYTES:
                return
            # This raises if the reader has gone.
            self._sending.result()
        part, self._unsent = self._unsent, SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        part.seek(0)
        self._sending = asyncio.run_coroutine_threadsafe(self._send(part), self._loop)

    async def _send(self, part: Any) -> None:
        with closing(part):
            await self._response.prepare(self._request)
            while block := part.read(BLOCK_BYTES):
                try:
                    async with asyncio.timeout(UNREAD_S):
                        await self._response.write(block)
                except TimeoutError:
                    raise ConnectionAbortedError("The client has stopped reading.") from None
                # Writing to a quick reader never waits, and so would let nobody else in.
                await asyncio.sleep(0)
