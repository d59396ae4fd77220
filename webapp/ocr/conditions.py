"""Sets the conditions of a test set's pages."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from engine.errors import InputError
from engine.ocr.conditions import (
    ALIASES,
    CONDITIONS,
    MAX_CELL_LENGTH,
    MAX_CONDITIONS,
    condition_label,
    value_key,
)
from engine.reading.tables import column_name
from webapp.batching import BATCH
from webapp.ocr.models import TestSet, TruthPage


def last_edit(test_set: TestSet) -> int:
    """The number of the latest edit of the set's conditions."""
    edits = test_set.pages.values_list("condition_edits", flat=True)
    return max((number for each in edits for number in each.values()), default=0)


@transaction.atomic
def set_conditions(
    test_set: TestSet,
    pages: QuerySet[TruthPage],
    values: Mapping[str, str],
    based_on: int | None = None,
) -> int:
    """Give every page these values, and say how many pages there were.

    `based_on` is the last edit that their author has seen. No later one is overwritten.
    """
    named = {_condition_name(name): " ".join(value.split()) for name, value in values.items()}
    test_set, chosen = test_set.locked(), list(pages.all())
    for page in chosen if based_on is not None else ():
        for name in _differing(page, named):
            if page.condition_edits.get(name, 0) > (based_on or 0):
                raise InputError(
                    f"“{condition_label(name)}” was changed on “{page}” after you opened this "
                    "list. Nothing was set. The list now shows the current values."
                )
    update_conditions(test_set, dict.fromkeys(chosen, named))
    return len(chosen)


def _differing(page: TruthPage, values: Mapping[str, str]) -> list[str]:
    return [name for name, value in values.items() if page.conditions.get(name, "") != value]


def without_respellings(values: Mapping[str, str], page: TruthPage) -> dict[str, str]:
    """A table spells each value in one way, which is no reason to change a page's own."""
    own = {name: value_key(value) for name, value in page.conditions.items()}
    return {name: value for name, value in values.items() if own.get(name) != value_key(value)}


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


def update_conditions(test_set: TestSet, changes: Mapping[TruthPage, Mapping[str, str]]) -> None:
    """In a locked set. An empty value removes its condition, and those not named stay."""
    edit = last_edit(test_set) + 1
    for page, values in changes.items():
        page.condition_edits |= dict.fromkeys(_differing(page, values), edit)
        merged = page.conditions | dict(values)
        page.conditions = {name: value for name, value in merged.items() if value}
        if len(page.conditions) > MAX_CONDITIONS:
            raise InputError(f"A page can have {MAX_CONDITIONS} conditions. Remove some first.")
    TruthPage.objects.bulk_update(changes, ["conditions", "condition_edits"], BATCH)


def conditions_in_use(test_set: TestSet) -> dict[str, str]:
    """Labels by name: the strategy's in its order, then the team's own."""
    used = {name for each in test_set.pages.values_list("conditions", flat=True) for name in each}
    names = [*(name for name in CONDITIONS if name in used), *sorted(used - CONDITIONS.keys())]
    return {name: condition_label(name) for name in names}
