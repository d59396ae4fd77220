"""MODS records."""

import re

from engine.catalogue.markup import Element
from engine.catalogue.names import is_organisation
from engine.catalogue.reading.incoming import AUTHORS, Incoming, text_of
from engine.text.formats.markup import local_name

USED = {
    *("titleInfo", "name", "originInfo", "language", "abstract", "subject", "relatedItem"),
    *("identifier", "location", "accessCondition", "recordInfo"),
}
# By our field. The first that a record has holds.
PATHS = {
    "publisher": ("originInfo/publisher", "originInfo/agent/namePart"),
    "date": ("originInfo/dateIssued", "originInfo/dateCreated", "originInfo/copyrightDate"),
    "language": ("language/languageTerm[@type='code']", "language/languageTerm"),
    "degree": ("note[@type='thesis']",),
    "abstract": ("abstract",),
    "keywords": ("subject/topic",),
}
# An event's type is free text, so those that make a copy are named and any other is the work's.
COPYING = re.compile(r"(?i)digiti[sz]|digitali[sz]|captur|scan|reproduc|reformat|microf")
ELECTRONIC_EDITION = re.compile(r"(?i)\[electronic ed(?:\.|ition)?\]")
OWN_DATES = {"dateIssued", "dateCreated", "copyrightDate"}
# Sine loco and sine nomine: the cataloguer found none.
UNKNOWN = re.compile(r"(?i)\[?s\. ?[ln]\.?\]?[ :,;.]*")


def read_mods(where: str, record: Element) -> Incoming:
    found = Incoming(where, unused=set(map(local_name, record)) - USED)
    _identifiers(record, found)
    _title(record, found)
    for name in _all(record, "name"):
        _name(name, found)
    for ours, paths in PATHS.items():
        for path in paths:
            for element in _of_the_work(record, path):
                found.add(ours, text_of(element))
    for place in _of_the_work(record, "originInfo/place/placeTerm"):
        if place.get("type") != "code":
            found.add("place", text_of(place))
    for terms in _all(record, "accessCondition"):
        if "restriction" not in terms.get("type", "").lower():
            found.add(
                "rights", text_of(terms) or terms.get("{http://www.w3.org/1999/xlink}href", "")
            )
    for host in _all(record, "relatedItem[@type='host']"):
        _host(host, found)
    found.note_provenance(_text(record, "recordInfo/recordOrigin"))
    return found


def _all(parent: Element, path: str) -> list[Element]:
    """In any namespace, since many exports have none."""
    return parent.findall("/".join(f"{{*}}{step}" for step in path.split("/")))


def _of_the_work(record: Element, path: str) -> list[Element]:
    """As `_all`, but of the origins only what is known, and not of a copy."""
    first, _, rest = path.partition("/")
    if first != "originInfo":
        return _all(record, path)
    origins = (one for one in _all(record, first) if not _is_of_a_copy(one))
    found = (element for origin in origins for element in _all(origin, rest))
    return [one for one in found if not UNKNOWN.fullmatch(text_of(one))]


def _is_of_a_copy(origin: Element) -> bool:
    if event := origin.get("eventType"):
        return bool(COPYING.search(event))
    # Older records name no event.
    parts = set(map(local_name, origin))
    is_only_captured = "dateCaptured" in parts and parts.isdisjoint(OWN_DATES)
    return is_only_captured or bool(ELECTRONIC_EDITION.search(_text(origin, "edition")))


def _text(parent: Element, path: str) -> str:
    return " ".join(map(text_of, _all(parent, path))).strip()


def _identifiers(record: Element, found: Incoming) -> None:
    for element in _all(record, "identifier"):
        if not element.get("invalid"):
            found.add_identifier(text_of(element), element.get("type", ""))
    for path in "identifier[@type='local']", "location/shelfLocator", "recordInfo/recordIdentifier":
        for element in _all(record, path):
            found.add_identifier(text_of(element), "local")
            is_ours = found.keys.uuids or found.keys.checksums
            if not (is_ours and path.startswith("recordInfo")):
                found.add("catalogue_id", text_of(element))
    for element in _all(record, "location/url"):
        found.add_identifier(text_of(element), "link")


def _title(record: Element, found: Incoming) -> None:
    # One with a type is a translation, an abbreviation or the like.
    for info in sorted(_all(record, "titleInfo"), key=lambda one: "type" in one.attrib)[:1]:
        if info.get("supplied") and found.keys.checksums:
            return
        article = _text(info, "nonSort")
        space = "" if article.endswith(("'", "’", "-")) else " "
        parts = (_text(info, part) for part in ("title", "partNumber", "partName"))
        found.add("title", article + space + ". ".join(filter(None, parts)))
        found.add("subtitle", _text(info, "subTitle"))


def _name(name: Element, found: Incoming) -> None:
    roles = [text_of(role).rstrip(".") for role in _all(name, "role/roleTerm")]
    untyped = [text_of(part) for part in _all(name, "namePart") if not part.get("type")]
    whole = ". ".join(part.rstrip(".") for part in untyped) if untyped[1:] else "".join(untyped)
    whole = whole or _text(name, "displayForm")
    family, given, addition, dates = (
        _text(name, f"namePart[@type='{part}']")
        for part in ("family", "given", "termsOfAddress", "date")
    )
    kind, is_main = name.get("type"), name.get("usage") == "primary"
    if kind in ("corporate", "conference") or (not kind and not family and is_organisation(whole)):
        found.add_body(whole, roles, is_main=is_main)
    elif is_main or not roles or any(map(AUTHORS.match, roles)):
        heading = ", ".join(filter(None, [family, given])) or whole.rstrip(",")
        found.add_person(", ".join(filter(None, [heading, addition, dates])), family, given)
    else:
        found.unused.add(f"names in the role {roles[0]}")


def _host(host: Element, found: Incoming) -> None:
    issns = _all(host, "identifier[@type='issn']")
    kind = f"{_text(host, 'genre')} {_text(host, 'originInfo/issuance')}".lower()
    is_serial = any(word in kind for word in ("journal", "periodical", "continuing", "serial"))
    is_journal = issns or is_serial or _all(host, "part/detail[@type='issue']")
    for title in _all(host, "titleInfo")[:1]:
        text = f"{_text(title, 'nonSort')} {_text(title, 'title')}"
        found.add("journal" if is_journal else "group", text)
    for issn in issns:
        found.add("issn", text_of(issn))
