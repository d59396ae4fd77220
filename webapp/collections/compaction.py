"""Rids the database's own files of rows that have been deleted."""

import logging
import shutil
from pathlib import Path

from django.db import connection

from engine.limits import MIB

logger = logging.getLogger(__name__)

# Other writers wait while SQLite rewrites its file, for a few seconds at this size.
LARGEST_REWRITTEN_BYTES = 512 * MIB
# They also wait while it waits for the readers of its log, and a backup reads for minutes.
READERS_WAIT_MS = 2000


def compact_database() -> bool:
    """False if it has to be tried again later."""
    if connection.in_atomic_block:
        return False
    if connection.vendor == "sqlite":
        _rewrite_file()
        return _empty_log()
    with connection.cursor() as cursor:
        # The planner's statistics quote sample values.
        cursor.execute("VACUUM (ANALYZE, SKIP_LOCKED)")
    return True


def _rewrite_file() -> None:
    """`secure_delete` overwrites a row, but not the copies left where it lay before it moved."""
    size_bytes = _pragma("page_count") * _pragma("page_size")
    free_bytes = shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free
    # It writes a temporary copy, and another into its log.
    if size_bytes > min(LARGEST_REWRITTEN_BYTES, free_bytes / 3):
        logger.warning("The database is too large, or its disk too full, to rewrite after erasing")
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")


def _empty_log() -> bool:
    usual_wait_ms = _pragma("busy_timeout")
    _pragma(f"busy_timeout = {READERS_WAIT_MS}")
    try:
        is_in_use = _pragma("wal_checkpoint(TRUNCATE)")
    finally:
        _pragma(f"busy_timeout = {usual_wait_ms}")
    return not is_in_use


def _pragma(statement: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {statement}")
        return cursor.fetchone()[0]
