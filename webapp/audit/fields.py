from typing import Any

from rest_framework import serializers

DIGITS = 4


class RateField(serializers.FloatField):
    """An estimate, without the digits that mean nothing."""

    def __init__(self, **options: Any) -> None:
        super().__init__(read_only=True, allow_null=True, **options)

    def to_representation(self, value: float) -> Any:
        return round(value, DIGITS)
