"""Whether a request may be kept on disk, judged by its headers alone.

This runs on the thread that reads every connection, so it never waits to write to the database.
Django still checks who may do what.
"""

from collections.abc import Mapping
from http import HTTPStatus

from django import db
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie

from engine import limits
from webapp.accounts.models import ApiToken, User
from webapp.accounts.secrets import digest_of
from webapp.room import is_any_disk_full
from webapp.ui.outages import DISK_FULL, NO_DATABASE, Outage

TOO_LARGE = Outage(
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    f"This upload is larger than {limits.FILE_BYTES // limits.GIB} GB",
    "Split it, and send the parts.",
)
UNKNOWN_SENDER = Outage(
    HTTPStatus.UNAUTHORIZED,
    "You are not logged in",
    "Log in, or send a valid token, and try again.",
)


def refusal_of_large_request(headers: Mapping[str, str]) -> Outage | None:
    """`headers` are named in capitals."""
    try:
        db.close_old_connections()
        if not (
            _has_token(headers.get("AUTHORIZATION", "")) or _has_login(headers.get("COOKIE", ""))
        ):
            return UNKNOWN_SENDER
    except db.Error:
        return NO_DATABASE
    return DISK_FULL if is_any_disk_full() else None


def _has_token(authorization: str) -> bool:
    match authorization.split():
        case [scheme, token] if scheme.lower() == "token":
            return ApiToken.objects.filter(digest=digest_of(token), user__is_active=True).exists()
    return False


def _has_login(cookies: str) -> bool:
    session = SessionStore(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME))
    return User.objects.filter(pk=session.get(SESSION_KEY, 0), is_active=True).exists()
