"""Takes in a request's body, or refuses a large one by its headers alone and says why.

A large body is kept on disk before Django sees it. Django still checks who may do what.
"""

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import WSGIEnvironment

from aiohttp import web
from django import db
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import parse_cookie

from engine import limits
from webapp.accounts.models import ApiToken, User
from webapp.accounts.secrets import digest_of
from webapp.cli.gateway import Threads
from webapp.room import is_any_disk_full
from webapp.ui.middleware import DISCREET_HEADERS, UNDER_LINKS
from webapp.ui.outages import DISK_FULL, NO_DATABASE, Outage
from webapp.ui.views import outage_response

LARGE_BYTES = limits.MIB // 2
# The largest file, and the form around it.
BODY_BYTES = limits.FILE_BYTES + limits.MIB
IDLE_S = 120
DRAIN_S = 60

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


@dataclass
class Refusal(Exception):
    outage: Outage


async def receive_body(
    request: web.BaseRequest, environ: WSGIEnvironment, threads: Threads
) -> IO[bytes]:
    """Also puts it in `environ`."""

    async def vet(before: int, size: int) -> None:
        if size >= BODY_BYTES:
            raise Refusal(TOO_LARGE)
        if before < LARGE_BYTES <= size:
            await threads.run(_vet_large_request, environ)

    size = request.content_length or 0
    await vet(0, size)
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    with ExitStack() as stack:
        body = stack.enter_context(SpooledTemporaryFile(LARGE_BYTES))
        while not request.content.at_eof():
            try:
                async with asyncio.timeout(IDLE_S):
                    chunk = await request.content.readany()
            except TimeoutError:
                raise web.HTTPRequestTimeout from None
            # A body that comes in chunks states no length, so it is vetted as it grows.
            before, size = size, max(size, body.tell() + len(chunk))
            await vet(before, size)
            body.write(chunk)
        body.seek(0)
        environ |= {"wsgi.input": body, "CONTENT_LENGTH": str(size)}
        stack.pop_all()
        return body


async def refuse(request: web.BaseRequest, outage: Outage, path: str) -> web.Response:
    page = outage_response(outage, path)
    response = web.Response(status=outage.status, headers=dict(page.items()), body=page.content)
    if outage is UNKNOWN_SENDER:
        response.headers["WWW-Authenticate"] = "Token"
    if path.startswith(UNDER_LINKS):
        response.headers.update(DISCREET_HEADERS)
    response.force_close()
    await response.prepare(request)
    await response.write_eof()
    # Most clients read no answer until they have sent everything.
    with suppress(TimeoutError):
        await asyncio.wait_for(request.release(), DRAIN_S)
    return response


def _vet_large_request(environ: WSGIEnvironment) -> None:
    authorization, cookies = environ.get("HTTP_AUTHORIZATION", ""), environ.get("HTTP_COOKIE", "")
    try:
        db.close_old_connections()
        if not (_has_token(authorization) or _has_login(cookies)):
            raise Refusal(UNKNOWN_SENDER)
    except db.Error:
        raise Refusal(NO_DATABASE) from None
    if is_any_disk_full():
        raise Refusal(DISK_FULL)


def _has_token(authorization: str) -> bool:
    match authorization.split():
        case [scheme, token] if scheme.lower() == "token":
            return ApiToken.objects.filter(digest=digest_of(token), user__is_active=True).exists()
    return False


def _has_login(cookies: str) -> bool:
    session = SessionStore(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME))
    return User.objects.filter(pk=session.get(SESSION_KEY, 0), is_active=True).exists()
