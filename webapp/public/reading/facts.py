"""A public record as a reader sees it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from engine.catalogue.description import Description
from engine.catalogue.languages import language_name
from engine.genre.vocabulary import genre_label
from engine.records.suggestion import FIELD_LABELS, LIST_FIELDS

LABELS = FIELD_LABELS | {
    "genre": "Genre",
    "group": "Part of",
    "catalogue_id": "Catalogue id",
    "persistent_ids": "Identifiers",
}
FOR_READING: dict[str, Callable[[Any], str]] = {
    **dict.fromkeys(LIST_FIELDS, "; ".join),
    "language": language_name,
    "genre": genre_label,
    "persistent_ids": lambda ids: "; ".join(identifier for _, identifier in ids),
}


class Fact(NamedTuple):
    name: str
    label: str
    text: str
    is_machine_made: bool


def facts_of(record: Description) -> dict[str, Fact]:
    """By name, those that it has."""
    facts = {}
    for name, label in LABELS.items():
        value = getattr(record, name)
        # A subtitle says nothing without its title.
        if value and (record.title or name != "subtitle"):
            text = FOR_READING.get(name, str)(value)
            facts[name] = Fact(name, label, text, name in record.machine_made)
    return facts


def machine_made(facts: Iterable[Fact]) -> str:
    """Their labels as they stand within a sentence."""
    labels = (fact.label for fact in facts if fact.is_machine_made)
    return ", ".join(label if label.isupper() else label.lower() for label in labels)
