"""A public record as people see it, in the reading view or a viewer."""

from collections.abc import Callable, Iterable, Sequence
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
FOR_READING: dict[str, Callable[[Any], Sequence[str]]] = {
    **dict.fromkeys(LIST_FIELDS, list),
    "language": lambda code: [language_name(code)],
    "genre": lambda slug: [genre_label(slug)],
    "persistent_ids": lambda ids: [identifier for _, identifier in ids],
}


class Fact(NamedTuple):
    name: str
    label: str
    values: Sequence[str]
    is_machine_made: bool

    @property
    def text(self) -> str:
        return "; ".join(self.values)


def facts_of(record: Description) -> dict[str, Fact]:
    """By name, those that it has."""
    facts = {}
    for name, label in LABELS.items():
        value = getattr(record, name)
        # A subtitle says nothing without its title.
        if value and (record.title or name != "subtitle"):
            values = FOR_READING[name](value) if name in FOR_READING else [str(value)]
            facts[name] = Fact(name, label, values, name in record.machine_made)
    return facts


def machine_made(facts: Iterable[Fact]) -> str:
    """Their labels as they stand within a sentence."""
    labels = (fact.label for fact in facts if fact.is_machine_made)
    return ", ".join(label if label.isupper() else label.lower() for label in labels)
