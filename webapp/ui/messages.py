from typing import Any

from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpResponseBase
from django.utils.text import Truncator


class MessageStorage(CookieStorage):
    """In a cookie, a message travels with its form's answer, and no name in it is ever stored."""

    cookie_name = "pressmark_messages"

    def update(self, response: HttpResponseBase) -> Any:
        # Another tab may be refreshing a part of itself, or finding that its subject is gone.
        if self.request.headers.get("HX-Request") or response.status_code >= 400:
            self.used = False
        return super().update(response)

    def _store(self, messages: list[Any], *args: Any, **kwargs: Any) -> Any:
        # Django would drop a message that is too long for the cookie, and its Undo with it.
        for message in messages:
            while not self._fits(message):
                message.message = Truncator(message.message).chars(len(message.message) * 3 // 4)
        return super()._store(messages, *args, **kwargs)  # type: ignore[misc]

    def _fits(self, message: Any) -> bool:
        cookie = self._encode([message, self.not_finished])  # type: ignore[attr-defined]
        return len(cookie) <= self.max_cookie_size
