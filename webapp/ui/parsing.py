"""Reads the API's JSON, and lets through nothing that a database could not store."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from rest_framework import parsers, serializers
from rest_framework.exceptions import ParseError

from engine import limits
from engine.reading.text import UNSTORABLE, known_encoding

TOO_DEEP = f"This JSON is nested more than {limits.JSON_DEPTH} deep."


class JSONParser(parsers.JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        with _refusing_recursion():
            return _checked(super().parse(stream, media_type, parser_context))


class JSONField(serializers.JSONField):
    """For a multipart body, whose fields the parser above never sees."""

    def to_internal_value(self, data: Any) -> Any:
        with _refusing_recursion():
            return _checked(super().to_internal_value(data))


class EncodingSerializer(serializers.Serializer):
    encoding = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=40,
        help_text="Of the files that are not Unicode, such as cp1252, if it cannot be told.",
    )

    def validate_encoding(self, name: str) -> str:
        return name and known_encoding(name)


@contextmanager
def _refusing_recursion() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ParseError(TOO_DEEP) from None


def _checked(value: Any, depth: int = 1) -> Any:
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise ParseError("This JSON holds \\u0000 or half a surrogate pair, which is not text.")
    if isinstance(value, dict | list):
        if depth > limits.JSON_DEPTH:
            raise ParseError(TOO_DEEP)
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _checked(part, depth + 1)
    return value
