"""Makes SQLite's writers take their turns in order.

SQLite has no queue. A writer that finds it locked sleeps, for longer each time, while a worker
that has just committed takes the lock again, so on a busy site some never get it. Here writers
queue at a file lock, which each holds only until it has the database's.
"""

import os
import re
import time
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

from webapp.locks import open_lock, wait_to_hold

WRITING = re.compile(r"\s*(BEGIN IMMEDIATE|INSERT|UPDATE|DELETE)\b")

_has_turn = ContextVar("has_turn", default=False)


def join_queue(connection: BaseDatabaseWrapper, **_: object) -> None:
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
    connection = arguments[-1]["connection"]
    sqlite = connection.connection
    # Another wrapper may write in the course of our own turn, and must not queue behind us.
    has_turn = _has_turn.get() or sqlite.in_transaction
    if has_turn or connection.is_in_memory_db() or not WRITING.match(sql):
        return execute(sql, *arguments)
    timeout_s, came_at = connection.settings_dict["OPTIONS"]["timeout"], time.time()
    with open_lock(Path(f"{connection.settings_dict['NAME']}-queue")) as queue:
        wait_to_hold(queue)
        # The file's date is when a writer last got in. Nobody gives up while the queue moves, and
        # behind a lock that stays held the waits do not add up.
        stuck_since = max(came_at, os.fstat(queue.fileno()).st_mtime)
        left_s = min(max(stuck_since + timeout_s - time.time(), 0), timeout_s)
        sqlite.execute(f"PRAGMA busy_timeout = {left_s * 1000:.0f}")
        turn = _has_turn.set(True)
        try:
            result = execute(sql, *arguments)
            os.utime(queue.fileno())
            return result
        finally:
            _has_turn.reset(turn)
            sqlite.execute(f"PRAGMA busy_timeout = {timeout_s * 1000:.0f}")
