"""What a manifest says of its document, all of it from the public record."""

import re
from collections.abc import Iterator

from babel import Locale, UnknownLocaleError

from engine.catalogue.description import Description
from engine.catalogue.languages import shortest_code
from engine.text.bidi import runs_leftwards
from webapp.public.facts import facts_of
from webapp.public.iiif.resources import Json, as_value, in_english

# `rights` takes only these two bodies' URIs, and only as they define them: with http, and
# without the ending of a page for people.
RIGHTS = re.compile(
    r"https?://(?:www\.)?(creativecommons\.org/(?:licenses|publicdomain)/[a-z+-]+/\d\.\d"
    r"(?:/[a-z]{2,3})?|rightsstatements\.org/(?:vocab|page)/[A-Za-z-]+/\d\.\d)"
    r"(?:/(?:(?:deed|legalcode)[\w.-]*)?)?(?:\?language=[\w-]+)?"
)


def described_by(described: Description) -> Json:
    properties: Json = {"metadata": list(_entries(described))}
    if found := RIGHTS.fullmatch(described.rights.strip()):
        properties["rights"] = f"http://{found[1].replace('/page/', '/vocab/')}/"
    if _is_read_leftwards(described):
        properties["viewingDirection"] = "right-to-left"
    return properties


def _entries(described: Description) -> Iterator[Json]:
    for fact in facts_of(described).values():
        origin = " (machine-made, not checked)" * fact.is_machine_made
        yield {"label": in_english(fact.label + origin), "value": as_value(*fact.values)}
    yield {"label": in_english("Extent"), "value": as_value(described.extent)}


def _is_read_leftwards(described: Description) -> bool:
    """By its language or, where that does not tell, by the script of its title."""
    try:
        return Locale.parse(shortest_code(described.language)).text_direction == "rtl"
    except (UnknownLocaleError, ValueError):
        return runs_leftwards(described.title)
