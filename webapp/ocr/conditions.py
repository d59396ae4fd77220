"""Sets the conditions of a test set's pages."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.db.models import QuerySet

from engine.errors import InputError
from engine.ocr.conditions import (
    ALIASES,
    CONDITIONS,
    MAX_CELL_LENGTH,
    MAX_CONDITIONS,
    condition_label,
)
from engine.reading.tables import column_name
from webapp.ocr.models import TestSet, TruthPage

UPDATE_BATCH = 500


@transaction.atomic
def set_conditions(pages: QuerySet[TruthPage], values: Mapping[str, str]) -> int:
    """Give every page these values, and say how many pages there were."""
    named = {_condition_name(name): " ".join(value.split()) for name, value in values.items()}
    return update_conditions((page, named) for page in pages.select_for_update())


def _condition_name(typed: str) -> str:
    """The name that the same heading of a table would give."""
    name = column_name(typed)
    if not 0 < len(name) <= MAX_CELL_LENGTH or "\0" in name:
        raise InputError(f"Name the condition in 1 to {MAX_CELL_LENGTH} letters, such as “font”.")
    if name == "page":
        raise InputError(
            "In a table, “page” names the page itself. Give the condition another name."
        )
    return ALIASES.get(name, name)


def update_conditions(changes: Iterable[tuple[TruthPage, Mapping[str, str]]]) -> int:
    """An empty value removes its condition. Conditions that are not named stay."""
    pages = []
    for page, values in changes:
        merged = page.conditions | dict(values)
        page.conditions = {name: value for name, value in merged.items() if value}
        if len(page.conditions) > MAX_CONDITIONS:
            raise InputError(f"A page can have {MAX_CONDITIONS} conditions. Remove some first.")
        pages.append(page)
    return TruthPage.objects.bulk_update(pages, ["conditions"], UPDATE_BATCH)


def conditions_in_use(test_set: TestSet) -> dict[str, str]:
    """Labels by name: the strategy's in its order, then the team's own."""
    used = {name for each in test_set.pages.values_list("conditions", flat=True) for name in each}
    names = [*(name for name in CONDITIONS if name in used), *sorted(used - CONDITIONS.keys())]
    return {name: condition_label(name) for name in names}
