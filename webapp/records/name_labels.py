"""How an author's name is divided, as a label.

Each name is a field of its own, known by the name as printed. So two people can correct two names,
and a correction holds wherever in the list the name moves.
"""

from collections.abc import Mapping
from typing import Any

from engine.catalogue.names import DIVISION, KINDS, ORGANISATION, PERSON
from engine.errors import InputError

PREFIX = "name:"
PART_LENGTH = 300
SHAPE = "`names` is a list, and each of them has `printed` and any of `kind`, `family` and `given`."


def field_of(printed: str) -> str:
    return PREFIX + printed


def by_printed(fields: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """The divisions among a label's fields."""
    return {
        name.removeprefix(PREFIX): one for name, one in fields.items() if name.startswith(PREFIX)
    }


def cleaned_names(names: Any) -> dict[str, dict[str, str]]:
    """A label's fields, from the list that the API takes. What else it gave out may come back."""
    if not (isinstance(names, list) and all(isinstance(one, dict) for one in names)):
        raise InputError(SHAPE)
    fields = {}
    for one in names:
        texts = [one.get(part, "") for part in ("printed", *DIVISION)]
        if not (all(isinstance(text, str) and "\0" not in text for text in texts) and texts[0]):
            raise InputError(SHAPE)
        printed, *division = (" ".join(text.split()) for text in texts)
        fields[field_of(printed)] = cleaned_division(printed, *division)
    return fields


def cleaned_division(printed: str, kind: str, family: str, given: str) -> dict[str, str]:
    if kind == ORGANISATION:
        return {"kind": kind, "family": "", "given": ""}
    if kind not in ("", PERSON):
        raise InputError(f"A name's kind is {' or '.join(KINDS)}.")
    if not (family or given):
        raise InputError(
            f"Give “{printed}” a family or a given name, or mark it as an organisation."
        )
    if max(len(family), len(given)) > PART_LENGTH:
        raise InputError(f"A family or given name has at most {PART_LENGTH} characters.")
    return {"kind": PERSON, "family": family, "given": given}
