"""Makes every form safe against a second click and a reload.

Django masks the CSRF token afresh for each page that it renders. So two requests with the same
token, address, values and files are one submission, and the later gets the earlier one's answer.
"""

import hashlib
import json
import logging
import re
import zlib
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from Crypto.Cipher import ChaCha20_Poly1305
from django import db
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.template.loader import render_to_string

from webapp.ui.models import Submission
from webapp.ui.turns import turn_at

logger = logging.getLogger(__name__)

# Names the last submission whose answer has reached the browser.
LAST_ANSWERED_COOKIE = "pressmark_answered"
WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b", re.IGNORECASE)
NONCE_BYTES, TAG_BYTES = 12, 16


class SubmitOnce:
    """Stands outside the session, CSRF and message middleware: their cookies are in the answer."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not _is_from_a_form(request):
            return self.get_response(request)
        key, secret = _key_and_secret(request)
        with turn_at(key):
            if earlier := Submission.objects.filter(key=key).first():
                return _answer_again(earlier, secret, request)
            witness = _Witness(key)
            with db.connection.execute_wrapper(witness):
                response = self.get_response(request)
            # What changed nothing is free to be tried again.
            if witness.has_recorded:
                try:
                    _keep_answer(key, secret, request, response)
                except db.Error as error:
                    logger.error("The answer to a form could not be kept: %s", error)
            return response


def _is_from_a_form(request: HttpRequest) -> bool:
    return (
        request.method == "POST"
        and not request.path.startswith("/api/")
        and settings.CSRF_COOKIE_NAME in request.COOKIES
        and len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH
    )


def _key_and_secret(request: HttpRequest) -> tuple[str, bytes]:
    """Two halves of a digest of the request. The token in it is random and is stored nowhere."""
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            files.append([field, upload.name, hashlib.file_digest(upload, "sha256").hexdigest()])
            upload.seek(0)
    whole = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    digest = hashlib.sha512(whole.encode()).digest()
    return digest[:32].hex(), digest[32:]


class _Witness:
    """Records a submission in the transaction of its first write, so that both last or neither."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._is_recording = self._is_committed = False

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if WRITE.match(sql) and not self._is_recording and not self.has_recorded:
            self._is_recording = True
            try:
                Submission.objects.create(key=self._key)
            finally:
                self._is_recording = False
            transaction.on_commit(self._note_commit)
        return execute(sql, *rest)

    def _note_commit(self) -> None:
        self._is_committed = True

    @property
    def has_recorded(self) -> bool:
        # A rollback takes our callback off this list, as it takes our row out of the table.
        pending = (callback for _, callback, _ in db.connection.run_on_commit)
        return self._is_committed or self._note_commit in pending


@transaction.atomic
def _keep_answer(key: str, secret: bytes, request: HttpRequest, response: HttpResponse) -> None:
    submission = Submission.objects.filter(key=key)
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return
    if response.status_code >= HTTPStatus.BAD_REQUEST:
        # A refusal, such as of a login that was tried too often, need not hold the next time.
        submission.delete()
        return
    # A browser that was led on from one form and has sent another is past a second click. If the
    # first comes again, by the Back button, it is meant: delete, undo, and delete after all.
    last_key = request.COOKIES.get(LAST_ANSWERED_COOKIE, "")
    if last_key.isalnum():
        Submission.objects.filter(key=last_key, status=HTTPStatus.FOUND).exclude(key=key).delete()
    response.set_cookie(
        LAST_ANSWERED_COOKIE,
        key,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    set_now = {name: cookie.value for name, cookie in response.cookies.items()}
    answer = {
        "senders": [_sender(request.COOKIES), _sender(request.COOKIES | set_now)],
        "headers": dict(response.headers),
        "cookies": {name: [one.value, dict(one)] for name, one in response.cookies.items()},
        "content": response.content.decode("latin-1"),
    }
    submission.update(status=response.status_code, sealed_answer=_seal(answer, secret))


def _sender(cookies: dict[str, str]) -> list[str]:
    """Logging in or out changes these, so a repeat may come with those of before or of after."""
    return [
        cookies.get(name, "") for name in (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)
    ]


def _answer_again(earlier: Submission, secret: bytes, request: HttpRequest) -> HttpResponse:
    answer = _unseal(bytes(earlier.sealed_answer), secret) if earlier.sealed_answer else None
    # The next person at a shared computer must not get a secret by going back and reloading.
    if answer is None or _sender(request.COOKIES) not in answer["senders"]:
        page = render_to_string("ui/already_sent.html", {"broke_off": earlier.status is None})
        return HttpResponse(page, status=HTTPStatus.CONFLICT, headers={"Cache-Control": "no-store"})
    headers = answer["headers"]
    response = (
        HttpResponseRedirect(headers["Location"], headers=headers)
        if earlier.status == HTTPStatus.FOUND
        else HttpResponse(
            answer["content"].encode("latin-1"), status=earlier.status, headers=headers
        )
    )
    for name, (value, attributes) in answer["cookies"].items():
        response.cookies[name] = value
        response.cookies[name].update(attributes)
    return response


def _seal(answer: dict[str, Any], secret: bytes) -> bytes:
    """An answer may hold a one-time link, a login, or the name of something that is then erased.

    Only the same request can open it: neither the database nor a backup has what that takes.
    """
    cipher = ChaCha20_Poly1305.new(key=secret)
    sealed, tag = cipher.encrypt_and_digest(zlib.compress(json.dumps(answer).encode()))
    return cipher.nonce + sealed + tag


def _unseal(sealed: bytes, secret: bytes) -> dict[str, Any]:
    cipher = ChaCha20_Poly1305.new(key=secret, nonce=sealed[:NONCE_BYTES])
    packed = cipher.decrypt_and_verify(sealed[NONCE_BYTES:-TAG_BYTES], sealed[-TAG_BYTES:])
    return json.loads(zlib.decompress(packed))
