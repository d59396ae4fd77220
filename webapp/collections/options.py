"""Changing a collection's settings, from its page or through the API."""

from collections.abc import Mapping
from typing import Any

from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import transaction

from engine.errors import InputError
from engine.text.tesseract import Tesseract, find_tesseract, known_language
from webapp.collections.models import Collection
from webapp.parts import parts

TESSERACT_CACHE_S = 60


def installed_tesseract() -> Tesseract | None:
    return cache.get_or_set("tesseract", find_tesseract, TESSERACT_CACHE_S)


def clean_language(typed: str, stored: str = "") -> str:
    """The stored one stays valid, so that other settings can be saved while it is missing."""
    try:
        return typed if typed == stored else known_language(typed, installed_tesseract())
    except InputError as refusal:
        raise ValidationError(str(refusal)) from None


@transaction.atomic
def change_settings(collection: Collection, values: Mapping[str, Any]) -> None:
    collection.lock()
    collection.refresh_from_db()
    changed = {name for name, value in values.items() if getattr(collection, name) != value}
    for name in changed:
        setattr(collection, name, values[name])
    collection.save(update_fields=changed)
    for part in parts():
        if changed and part.settings_changed:
            part.settings_changed(collection, changed)
