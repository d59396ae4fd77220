"""What links' holders may take of the web server's threads, by whatever route.

Their requests wait here, before they have a thread. So waiting costs members nothing, a streamed
answer counts until its last byte, and many readers of one link are slowed but not refused.
"""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any

from waitress.channel import HTTPChannel
from waitress.utilities import Error

from webapp.ui.middleware import DISCREET_HEADERS, UNDER_LINKS

THREADS_A_LINK = 4
THREADS_IN_ALL = 8
# Each that waits holds one of the server's connections.
WAITING_A_LINK = 128
WAITING_IN_ALL = 256
RETRY_AFTER_S = 5


class Shares:
    """Stands before waitress's own queue, to which `start` adds a task."""

    def __init__(self, start: Callable[[Any], None]) -> None:
        self._start, self._lock = start, Lock()
        # By secret, whether or not any link has it. Those that were served last come last.
        self._waiting: dict[str, deque[HTTPChannel]] = {}
        self._serving: Counter[str] = Counter()

    def add_task(self, channel: HTTPChannel) -> None:
        request = channel.requests[0]
        # One that could not be parsed has no path. Django is given a path with one leading slash.
        path = "" if request.error else "/" + request.path.lstrip("/")
        if not path.startswith(UNDER_LINKS):
            self._start(channel)
            return
        secret, _, route = path.removeprefix(UNDER_LINKS).partition("/")
        with self._lock:
            if len(self._waiting.get(secret, ())) >= WAITING_A_LINK:
                request.error = _Busy("429 Too Many Requests", route)
            elif sum(map(len, self._waiting.values())) >= WAITING_IN_ALL:
                request.error = _Busy("503 Service Unavailable", route)
            else:
                self._waiting.setdefault(secret, deque()).append(channel)
                self._start_next()
                return
        self._start(channel)

    def _start_next(self) -> None:
        """A free thread goes to the link that has fewest."""
        if not self._waiting or self._serving.total() >= THREADS_IN_ALL:
            return
        secret = min(self._waiting, key=lambda one: self._serving[one])
        if self._serving[secret] >= THREADS_A_LINK:
            return
        queue = self._waiting.pop(secret)
        channel = queue.popleft()
        if queue:
            self._waiting[secret] = queue
        self._serving[secret] += 1
        self._start(_Turn(channel, lambda: self._end(secret)))

    def _end(self, secret: str) -> None:
        with self._lock:
            self._serving -= Counter([secret])
            self._start_next()


@dataclass(frozen=True)
class _Turn:
    channel: HTTPChannel
    end: Callable[[], None]

    def service(self) -> None:
        try:
            self.channel.service()
        finally:
            self.end()

    def cancel(self) -> None:
        self.channel.cancel()


class _Busy(Error):
    """Sent without Django, since under a flood refusing is most of the server's work."""

    def __init__(self, status: str, route: str) -> None:
        self._status, self._route = status, route

    def to_response(self, ident: str | None = None) -> Any:
        headers = {"Content-Type": "text/plain", "Retry-After": str(RETRY_AFTER_S)}
        if self._route.startswith("iiif/"):
            headers["Access-Control-Allow-Origin"] = "*"
            headers["Access-Control-Expose-Headers"] = "Retry-After"
        body = b"Too many requests are waiting. Try again in a moment.\n"
        return self._status, list((headers | DISCREET_HEADERS).items()), body
