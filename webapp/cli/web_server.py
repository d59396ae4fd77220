"""waitress, made to answer when the disk fills up while it takes in a request.

It keeps a large body in a temporary file before Django sees it. Left alone it would drop the
connection, which the sender takes for a fault of the network.
"""

import logging
import tempfile
import threading
from contextlib import suppress
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer
from waitress.utilities import Error

from engine import limits
from engine.errors import InputError
from webapp.ui.outages import Outage, outage_behind
from webapp.ui.views import outage_response

logger = logging.getLogger(__name__)

# More than one browser's six connections, which thumbnails can fill.
THREADS = 16
FORM_OVERHEAD_BYTES = limits.MIB


class _Body(OverflowableBuffer):
    """Drops what follows a failed write: a browser reads no answer until it has sent all."""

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
            self.close()

    def close(self) -> None:
        # Closing tries the failed write again.
        with suppress(OSError):
            super().close()


class _OutageAnswer(Error):
    def __init__(self, outage: Outage, path: str) -> None:
        self._outage, self._path = outage, path

    def to_response(self, ident: str | None = None) -> Any:
        answer = outage_response(self._outage, self._path)
        return f"{answer.status_code} {answer.reason_phrase}", list(answer.items()), answer.content


class _Request(HTTPRequestParser):
    _body: _Body | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self._body = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self._body is not None and self._body.outage:
            self.error = _OutageAnswer(self._body.outage, self.path)
        return consumed


class _Connection(HTTPChannel):
    parser_class = _Request

    def handle_close(self) -> None:
        # An upload that broke off gives its disk space back at once.
        if self.request is not None:
            self.request.close()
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
    # A host name can have several addresses, each with a listener.
    for listener in sockets.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Connection
    threading.Thread(target=server.run, daemon=True).start()
