"""Dublin Core, simple or with DCMI's terms, and DSpace's qualified form of it."""

import re

from engine.catalogue.dublin_core import DC, DESCRIBED
from engine.catalogue.markup import Element
from engine.catalogue.names import is_organisation
from engine.catalogue.reading.incoming import ISSN, Incoming, text_of
from engine.text.formats.markup import local_name

TAGS = (f"{{{DC.uri}}}*", "{http://purl.org/dc/terms/}*", "{*}dcvalue")
# Our fields, by element. A qualifier follows a dot.
FIELDS = {
    "title": "title",
    **dict.fromkeys(("creator", "contributor.author"), "authors"),
    **dict.fromkeys(("issued", "date.issued", "created", "date.created"), "date"),
    **dict.fromkeys(("abstract", "description.abstract"), "abstract"),
    **dict.fromkeys(("language", "language.iso"), "language"),
    **dict.fromkeys(("rights", "license", "rights.uri"), "rights"),
    "publisher": "publisher",
    "publisher.place": "place",
    "subject": "keywords",
}
OUR_NOTE = re.compile(
    r"(?:Footnotes|Tables|Illustrations) on pages? \d|Machine-generated and not checked"
)


def read_dublin_core(where: str, record: Element) -> Incoming:
    found = Incoming(where)
    elements = [(_term(element), text_of(element)) for element in record.iterchildren(*TAGS)]
    for term, text in elements:
        if term.partition(".")[0] == "identifier":
            found.add_identifier(text, term.partition(".")[2])
        elif term in FIELDS and not text.startswith("info:eu-repo/"):
            found.add(FIELDS[term], text)
    # The vaguer elements count only where the exact ones are silent.
    for term, text in elements:
        is_read = term in FIELDS or term.startswith("identifier")
        if not (is_read or _take_vague(term, text, found)):
            found.unused.add(term)
    if found.keys.checksums and re.fullmatch(r"\[.*\]", found.values.get("title", "")):
        # We named it for its file.
        del found.values["title"]
    return found


def _term(element: Element) -> str:
    qualifier = element.get("qualifier", "none")
    name = element.get("element") or local_name(element)
    return name if qualifier in ("none", "") else f"{name}.{qualifier}"


def _take_vague(term: str, text: str, found: Incoming) -> bool:
    if term == "description":
        _description(text, found)
    elif term == "date":
        # Repositories list the moments at which they took the file in among the dates.
        if not re.search(r"T\d\d:", text):
            found.add("date", text)
    elif term in ("relation", "source") and ISSN.match(text):
        found.add("issn", text)
    elif term == "source":
        found.keys.links.append(text)
    elif term == "contributor" and is_organisation(text) and not found.keys.checksums:
        # In our own records it may as well be the institution.
        found.add("organisation", text)
    else:
        return False
    return True


def _description(text: str, found: Incoming) -> None:
    found.note_provenance(text)
    for name, opening in DESCRIBED.items():
        if text.startswith(opening):
            found.add(name, text.removeprefix(opening))
            return
    if not OUR_NOTE.match(text):
        found.add("abstract", text)
