"""Failures of the server's disk or database, which are no fault of a request or of our code."""

import errno
import sqlite3
from dataclasses import dataclass
from http import HTTPStatus

from django import db

from engine.errors import ServerError

POSTGRESQL_DISK_FULL = "53100"
# The class of a statement that is too large, which waiting does not cure.
POSTGRESQL_PAST_A_LIMIT = "54"


@dataclass(frozen=True)
class Outage:
    status: HTTPStatus
    title: str
    remedy: str

    @property
    def detail(self) -> str:
        return f"{self.title}. {self.remedy}"


DISK_FULL = Outage(
    HTTPStatus.INSUFFICIENT_STORAGE,
    "The server's disk is full",
    "Ask an administrator to make room, then try again.",
)
NO_DATABASE = Outage(
    HTTPStatus.SERVICE_UNAVAILABLE,
    "The database is busy or out of reach",
    "Try again in a moment, and tell an administrator if it goes on.",
)


def outage_behind(error: BaseException | None) -> Outage | None:
    if isinstance(error, ServerError):
        return Outage(HTTPStatus.SERVICE_UNAVAILABLE, "The server has a fault", str(error))
    if isinstance(error, OSError):
        return DISK_FULL if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    if not isinstance(error, db.OperationalError):
        return None
    cause = error.__cause__
    if isinstance(cause, sqlite3.Error):
        # SQLite raises this class for faulty SQL too. The low byte is the primary result code.
        outages = {sqlite3.SQLITE_FULL: DISK_FULL, sqlite3.SQLITE_BUSY: NO_DATABASE}
        return outages.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
    state = getattr(cause, "sqlstate", None) or ""
    if state.startswith(POSTGRESQL_PAST_A_LIMIT):
        return None
    return DISK_FULL if state == POSTGRESQL_DISK_FULL else NO_DATABASE
