"""What links' holders may take of the web server's 16 threads and 3 renderers."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from threading import Lock
from weakref import WeakValueDictionary

from webapp.documents.images import HOLDERS_SUFFIX
from webapp.documents.tiles import Share

# A browser opens six connections. Waiting for one of these would itself take a thread.
THREADS_A_LINK = 8
THREADS_IN_ALL = 10
# Long enough for a viewer's six requests to have their turns, even if each is of a large page.
WAIT_S = 15


class BusyError(Exception):
    def __init__(self, status: HTTPStatus) -> None:
        super().__init__("Too many pictures are being drawn. Try again in a moment.")
        self.status = status


_guard = Lock()
_threads: Counter[str] = Counter()
# One renderer is for whole pages in full detail, so that these hold up no thumbnail.
_renderers = {False: Lock(), True: Lock()}
_turns: "WeakValueDictionary[tuple[str, bool], Lock]" = WeakValueDictionary()


class HoldersShare(Share):
    suffix = HOLDERS_SUFFIX

    def __init__(self, secret: str) -> None:
        self._secret = secret

    def refuse_if_spent(self) -> None:
        if _threads[self._secret] >= THREADS_A_LINK:
            raise BusyError(HTTPStatus.TOO_MANY_REQUESTS)

    @contextmanager
    def thread(self) -> Iterator[None]:
        with _guard:
            self.refuse_if_spent()
            if _threads.total() >= THREADS_IN_ALL:
                raise BusyError(HTTPStatus.SERVICE_UNAVAILABLE)
            _threads[self._secret] += 1
        try:
            yield
        finally:
            with _guard:
                _threads[self._secret] -= 1

    @contextmanager
    def renderer(self, *, is_long: bool) -> Iterator[None]:
        # A link has one place in a renderer's queue, so links take turns.
        with _guard:
            turn = _turns.setdefault((self._secret, is_long), Lock())
        with (
            _holding(turn, HTTPStatus.TOO_MANY_REQUESTS),
            _holding(_renderers[is_long], HTTPStatus.SERVICE_UNAVAILABLE),
        ):
            yield


@contextmanager
def _holding(lock: Lock, refusal: HTTPStatus) -> Iterator[None]:
    if not lock.acquire(timeout=WAIT_S):
        raise BusyError(refusal)
    try:
        yield
    finally:
        lock.release()
