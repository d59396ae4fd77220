"""What a manifest says of its document, all of it from the public record."""

import re
from collections.abc import Iterator, Sequence

from babel import Locale, UnknownLocaleError

from engine.catalogue.description import Description
from engine.catalogue.languages import language_name, shortest_code
from engine.genre.vocabulary import genre_label
from engine.records.suggestion import FIELD_LABELS
from engine.text.places import runs_leftwards
from webapp.public.iiif.resources import Json, as_value, in_english

LABELS = {
    **FIELD_LABELS,
    "genre": "Genre",
    "group": "Part of",
    "catalogue_id": "Catalogue id",
    "persistent_ids": "Identifiers",
    "extent": "Extent",
}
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
    for name, label in LABELS.items():
        if texts := [text for text in _texts(described, name) if text]:
            origin = " (machine-made, not checked)" * (name in described.machine_made)
            yield {"label": in_english(label + origin), "value": as_value(*texts)}


def _texts(described: Description, name: str) -> Sequence[str]:
    value = getattr(described, name)
    match name:
        case "language":
            return [language_name(value)]
        case "genre":
            return [genre_label(value)]
        case "persistent_ids":
            return [identifier for _, identifier in value]
    return [value] if isinstance(value, str) else value


def _is_read_leftwards(described: Description) -> bool:
    """By its language or, where that does not tell, by the script of its title."""
    try:
        return Locale.parse(shortest_code(described.language)).text_direction == "rtl"
    except (UnknownLocaleError, ValueError):
        return runs_leftwards(described.title)
