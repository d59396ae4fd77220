"""Keeps holders' slow requests to a few of the web server's threads."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import BoundedSemaphore

_searches = BoundedSemaphore(3)
_reports = BoundedSemaphore(1)


class BusyError(Exception):
    """Raised at once, since a request that waited would hold a thread too."""


def to_search(typed: str) -> AbstractContextManager[None]:
    return _turn(_searches) if typed else nullcontext()


def to_build_report() -> AbstractContextManager[None]:
    return _turn(_reports)


@contextmanager
def _turn(places: BoundedSemaphore) -> Iterator[None]:
    if not places.acquire(blocking=False):
        raise BusyError
    try:
        yield
    finally:
        places.release()
