"""One record of another catalogue, in our fields and not yet checked."""

import re
import unicodedata
from dataclasses import dataclass, field

from engine.catalogue.description import MACHINE_NOTE
from engine.catalogue.markup import Element
from engine.catalogue.names import ORGANISATION, PERSON
from engine.records.suggestion import FIELD_LABELS, LIST_FIELDS, SEPARATOR

# The marks around words that are not filed, and control characters.
UNPRINTED = re.compile(r"<<(?=\S)|(?<=\S)>>|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
UUID = re.compile(r"(?i)(?:urn:uuid:)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
SHA256 = re.compile(r"(?i)(?:sha-?256:)?([0-9a-f]{64})")
DOI = re.compile(r"(?i)(?:info:|urn:)?doi[:/]|(?:https?://)?(?:dx\.)?doi\.org/|10\.\d{4,}/")
ISBN = re.compile(r"(?i)(?:urn:)?isbn|97[89](?:[- ]?\d){10}\b")
ISSN = re.compile(r"(?i)(?:urn:)?issn")
# Roles, as codes and words, that make a name one of the authors.
AUTHORS = re.compile(r"(?i)(?:aut|cre|cmp|ctg|dis)$|(?:joint )?auth?[oe]|creat|compos|cartog|verf")
BODIES = {
    "institution": re.compile(r"(?i)dgg$|degree grant"),
    "publisher": re.compile(r"(?i)pbl$|publisher"),
    "organisation": re.compile(r"(?i)isb$|issuing"),
}


@dataclass(slots=True)
class Keys:
    """What may tell a record's document, the most telling first."""

    uuids: list[str] = field(default_factory=list)
    checksums: list[str] = field(default_factory=list)
    # Said to be the document's file.
    files: list[str] = field(default_factory=list)
    catalogue_ids: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    dois: list[str] = field(default_factory=list)
    isbns: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Incoming:
    # For a message: "Line 4" or "Record 2".
    where: str
    keys: Keys = field(default_factory=Keys)
    # By a record's field, or "catalogue_id" or "group".
    values: dict[str, str] = field(default_factory=dict)
    # By an author in `values`: its kind, family and given name, where the record tells them.
    divisions: dict[str, dict[str, str]] = field(default_factory=dict)
    # The fields that it marks as Pressmark's unchecked suggestions.
    machine_made: set[str] = field(default_factory=set)
    # The tags or elements that were not read.
    unused: set[str] = field(default_factory=set)
    # Why it could not be read at all.
    fault: str = ""

    @property
    def is_row(self) -> bool:
        return self.where.startswith("Line")

    def add(self, name: str, text: str) -> None:
        """A list grows. Of any other field, the first value holds."""
        if not (text := tidy(text)):
            return
        if name not in self.values:
            self.values[name] = text
        elif name in LIST_FIELDS and text not in self.values[name].split(SEPARATOR):
            self.values[name] += SEPARATOR + text

    def add_person(self, printed: str, family: str = "", given: str = "") -> None:
        self.add("authors", printed)
        if family or given:
            self.divisions[tidy(printed)] = {"kind": PERSON, "family": family, "given": given}

    def add_body(self, name: str, roles: list[str], *, is_main: bool = False) -> None:
        for ours, role in BODIES.items():
            if any(map(role.match, roles)):
                return self.add(ours, name)
        if is_main or any(map(AUTHORS.match, roles)):
            self.add("authors", name)
            self.divisions[tidy(name)] = {"kind": ORGANISATION, "family": "", "given": ""}
        elif roles:
            self.unused.add(f"names in the role {roles[0]}")
        else:
            # Our own exports give every body a role, except the institution.
            self.add("institution" if self.keys.checksums else "organisation", name)
        return None

    def add_identifier(self, text: str, kind: str = "") -> None:
        """Its form tells what it is, where the record does not."""
        text, kind = tidy(text), kind.lower()
        if not text:
            return
        if found := UUID.fullmatch(text):
            self.keys.uuids.append(found[1].lower())
        elif found := SHA256.fullmatch(text):
            self.keys.checksums.append(found[1].lower())
        elif kind == "doi" or DOI.match(text):
            self.keys.dois.append(text)
            self.add("doi", text)
        elif kind == "isbn" or (not kind and ISBN.match(text)):
            self.keys.isbns.append(text)
            self.add("isbn", text)
        elif kind == "issn" or ISSN.match(text):
            self.add("issn", text)
        else:
            self.keys.links.append(text)
            self.keys.catalogue_ids.append(text)

    def note_provenance(self, note: str) -> None:
        if note.startswith(MACHINE_NOTE):
            self.machine_made |= set(re.findall(r"(\w+) \(Pressmark", note)) & set(FIELD_LABELS)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(UNPRINTED.sub("", text).split()))


def text_of(element: Element | None) -> str:
    return "" if element is None else tidy("".join(map(str, element.itertext())))
