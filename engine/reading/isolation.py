"""For readers that are called from anywhere, but whose parsers cannot be kept within bounds."""

import atexit
from collections.abc import Callable
from functools import cache
from typing import Any

from engine.errors import InputError
from engine.sandbox import Limits, Result, SandboxError
from engine.sandbox_pool import SandboxPool

# So that one slow file does not keep everybody else's waiting.
SANDBOXES = 2


def read_isolated(what: str, read: Callable[..., Result], *arguments: Any) -> Result:
    """Call `read` in a sandbox. A file that crashes it, or passes its limits, is refused."""
    try:
        return _sandboxes().call(read, *arguments)
    except SandboxError as error:
        raise InputError(f"This {what} cannot be read. {error} Export it again.") from None


@cache
def _sandboxes() -> SandboxPool:
    """Kept between files, since starting one takes as long as reading a hundred pages."""
    sandboxes = SandboxPool(SANDBOXES, Limits())
    atexit.register(sandboxes.close)
    return sandboxes
