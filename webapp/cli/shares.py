"""What links' holders may take of the web server's threads, by whatever route.

Their requests wait here, before they have a thread. So waiting costs members nothing, a streamed
answer counts until its last byte is made, and many readers of one link are slowed but not refused.
"""

from asyncio import Semaphore
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from aiohttp import web

from webapp.ui.middleware import DISCREET_HEADERS, UNDER_LINKS

THREADS_A_LINK = 4
THREADS_IN_ALL = 8
# Each that waits holds one of the server's connections.
WAITING_A_LINK = 128
WAITING_IN_ALL = 256
RETRY_AFTER_S = 5


class Shares:
    def __init__(self) -> None:
        self._threads = Semaphore(THREADS_IN_ALL)
        # By secret, whether or not any link has it.
        self._threads_of: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()
        self._waiting: Counter[str] = Counter()

    @asynccontextmanager
    async def turn(self, path: str) -> AsyncIterator[None]:
        if not path.startswith(UNDER_LINKS):
            yield
            return
        secret, _, route = path.removeprefix(UNDER_LINKS).partition("/")
        if self._waiting[secret] >= WAITING_A_LINK:
            raise _busy(web.HTTPTooManyRequests, route)
        if self._waiting.total() >= WAITING_IN_ALL:
            raise _busy(web.HTTPServiceUnavailable, route)
        self._waiting[secret] += 1
        # In this order, so that a busy link has only a few places in the common queue.
        async with self._threads_of.setdefault(secret, Semaphore(THREADS_A_LINK)), self._threads:
            self._waiting -= Counter([secret])
            yield


def _busy(status: type[web.HTTPError], route: str) -> web.HTTPError:
    """Sent without Django, since under a flood refusing is most of the server's work."""
    headers = {"Retry-After": str(RETRY_AFTER_S)} | DISCREET_HEADERS
    if route.startswith("iiif/"):
        headers["Access-Control-Allow-Origin"] = "*"
        headers["Access-Control-Expose-Headers"] = "Retry-After"
    return status(headers=headers, text="Too many requests are waiting. Try again in a moment.\n")
