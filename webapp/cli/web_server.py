"""waitress, made to refuse a large request before it takes it in, and to say why.

It keeps a large body in a temporary file before Django sees it. Left alone it would do so for
anyone, and on a full disk drop the connection, which the sender takes for a fault of the network.

waitress has no hook for this, and other servers' hooks cost more. cheroot 11 reads the body of a
refused request into memory before it answers. uvicorn with a2wsgi makes the whole of a download
whose reader has gone, and keeps a half-sent request's connection open.
"""

import logging
import socket
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress import wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.utilities import Error, RequestEntityTooLarge

from engine import limits
from engine.errors import InputError
from webapp.cli.admission import TOO_LARGE, refusal_of_large_request
from webapp.cli.shares import Shares
from webapp.ui.middleware import DISCREET_HEADERS, UNDER_LINKS
from webapp.ui.outages import Outage, outage_behind
from webapp.ui.views import outage_response

logger = logging.getLogger(__name__)

# More than one browser's six connections, which thumbnails can fill, beside holders' share.
THREADS = 16
FORM_OVERHEAD_BYTES = limits.MIB
DRAIN_S = 60


class _Body(OverflowableBuffer):
    outage: Outage | None = None

    def append(self, s: bytes) -> None:
        if self.outage:
            return
        try:
            super().append(s)
        except OSError as error:
            self.outage = outage_behind(error)
            if not self.outage:
                raise
            logger.error("A request could not be taken in: %s", error)

    def close(self) -> None:
        # Closing tries a failed write again.
        with suppress(OSError):
            super().close()


class _Refusal(Error):
    def __init__(self, outage: Outage, path: str) -> None:
        self._outage, self._path = outage, path

    def to_response(self, ident: str | None = None) -> Any:
        answer = outage_response(self._outage, self._path)
        if answer.status_code == 401:
            answer["WWW-Authenticate"] = "Token"
        headers = dict(answer.items())
        if self._path.startswith(UNDER_LINKS):
            headers |= DISCREET_HEADERS
        return f"{answer.status_code} {answer.reason_phrase}", list(headers.items()), answer.content


class _Request(HTTPRequestParser):
    error: Error | None
    _body: _Body | None = None
    _is_vetted = False

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self._body = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if outage := self._refusal():
            self.error = _Refusal(outage, self.path)
            self.completed, self.expect_continue = True, False
            # The rest is more of its body, and no new request.
            return len(data)
        return consumed

    def _refusal(self) -> Outage | None:
        if isinstance(self.error, RequestEntityTooLarge):
            return TOO_LARGE
        if self.error or self._body is None:
            return None
        # A body that comes in chunks states no length, so it is vetted when it leaves memory.
        size_bytes = max(self.content_length, self.body_bytes_received)
        if size_bytes >= self.adj.inbuf_overflow and not self._is_vetted:
            self._is_vetted = True
            return refusal_of_large_request(self.headers) or self._body.outage
        return self._body.outage


class _Drain(wasyncore.dispatcher):
    """Discards the rest of a refused request: most clients read no answer until all is sent."""

    def __init__(self, connection: socket.socket, sockets: dict[int, Any]) -> None:
        self._ends_at = time.monotonic() + DRAIN_S
        super().__init__(connection, sockets)
        self.connected = True

    def writable(self) -> bool:
        return time.monotonic() > self._ends_at

    def handle_write(self) -> None:
        self.close()

    def handle_read(self) -> None:
        self.recv(limits.MIB)

    def handle_close(self) -> None:
        self.close()


class _Connection(HTTPChannel):
    parser_class = _Request
    _has_refused = False

    def service(self) -> None:
        self._has_refused = isinstance(self.requests[0].error, _Refusal)
        super().service()

    def handle_close(self) -> None:
        # An upload that broke off gives its disk space back at once.
        if self.request is not None:
            self.request.close()
        if self._has_refused and self.socket:
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)
                _Drain(self.socket.dup(), self._map)
        super().handle_close()


def start_web_server(host: str, port: int) -> None:
    """Listen now, and serve on a thread that ends with the process."""
    # /tmp is often too small for a large request.
    tempfile.tempdir = str(settings.SCRATCH_FOLDER)
    application = get_wsgi_application()
    sockets: dict[int, Any] = {}
    try:
        server = waitress.create_server(
            application,
            map=sockets,
            host=host,
            port=port,
            threads=THREADS,
            max_request_body_size=limits.FILE_BYTES + FORM_OVERHEAD_BYTES,
            connection_limit=500,
            asyncore_use_poll=True,
            ident="Pressmark",
            **settings.PROXY_OPTIONS,
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from None
    shares = Shares(server.task_dispatcher.add_task)
    # A host name can have several addresses, each with a listener.
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Connection
            listener.add_task = shares.add_task
    threading.Thread(target=server.run, daemon=True).start()
