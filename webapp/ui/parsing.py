"""The API's JSON parser, which lets through nothing that a database could not store."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

from engine import limits
from engine.reading.text import UNSTORABLE

TOO_DEEP = f"This JSON is nested more than {limits.JSON_DEPTH} deep."


class JSONParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            parsed = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError(TOO_DEEP) from None
        _check(parsed, depth=1)
        return parsed


def _check(value: Any, depth: int) -> None:
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise ParseError("This JSON holds \\u0000 or half a surrogate pair, which is not text.")
    if isinstance(value, dict | list):
        if depth > limits.JSON_DEPTH:
            raise ParseError(TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth + 1)
