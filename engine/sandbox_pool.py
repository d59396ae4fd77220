import queue
from collections.abc import Callable
from typing import Any, Self

from engine.sandbox import Limits, Result, Sandbox, SandboxError


class SandboxPool:
    """A few sandboxes shared by threads; a call waits for a free one."""

    def __init__(self, size: int, limits: Limits) -> None:
        self._limits = limits
        self._size = size
        self._closing = False
        # Last in, first out: a light load keeps using one warm process.
        self._free: queue.LifoQueue[Sandbox] = queue.LifoQueue()
        for _ in range(size):
            self._free.put(Sandbox())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, function: Callable[..., Result], *arguments: Any, limits: Limits | None = None
    ) -> Result:
        sandbox = self._free.get()
        try:
            self._stop_if_closing()
            return sandbox.call(
                function, *arguments, limits=limits or self._limits, watch=self._stop_if_closing
            )
        finally:
            self._free.put(sandbox)

    def close(self) -> None:
        """Stop the calls under way and end every subprocess."""
        self._closing = True
        for sandbox in [self._free.get() for _ in range(self._size)]:
            sandbox.close()
            self._free.put(sandbox)

    def _stop_if_closing(self) -> None:
        if self._closing:
            raise SandboxError("Pressmark is stopping.")
