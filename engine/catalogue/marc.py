"""MARC 21 bibliographic records, as MARCXML."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.catalogue.description import (
    STAFF_PAGE_LABEL,
    STAFF_PAGE_NOTE,
    UNTITLED_NOTE,
    Description,
    Provenance,
)
from engine.catalogue.languages import language_of, nonfiling_length
from engine.catalogue.markup import Element, Namespace, collection_chunks
from engine.records.isbn import has_valid_check_digit

MARC = Namespace(
    "http://www.loc.gov/MARC21/slim", "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"
)
# A new, preliminary record of a single text, in Unicode and without ISBD punctuation.
LEADER = "00000nam a22000005  4500"
# The 006 and 007 of a document that is online.
COMPUTER_FILE = "m     o  d        "
REMOTE_ACCESS = "cr |||||||||||"
# Catalogues load records as ISO 2709, whose fields end at 9,999 bytes. A character takes up to 4.
FIELD_CHARACTERS = 2400
# Such as "(OCoLC)1553114".
WITH_ORGANISATION = re.compile(r"\([A-Za-z][\w:/-]*\)\S")


@dataclass(frozen=True)
class Field:
    tag: str
    indicators: str
    # By code, in order. Empty ones are left out, and so is a field whose first is empty.
    subfields: dict[str, str]
    # The description's fields that it shows, whose provenance it therefore has.
    sources: Sequence[str] = ()


def marcxml_chunks(descriptions: Iterable[Description]) -> Iterator[bytes]:
    return collection_chunks(MARC.root("collection"), map(_record, descriptions))


def _record(described: Description) -> Element:
    record = MARC.root("record", type="Bibliographic")
    MARC.add(record, "leader", LEADER)
    controls = {
        "001": str(described.uuid),
        "003": described.organisation_code,
        "006": COMPUTER_FILE,
        "007": REMOTE_ACCESS,
        "008": _fixed_data(described),
    }
    for tag, text in controls.items():
        MARC.add(record, "controlfield", text, tag=tag)

    fields = [*_numbers(described), *_names(described), *_body(described), *_subjects(described)]
    links: dict[str, str] = {}
    for field in sorted(fields, key=lambda field: field.tag):
        if next(iter(field.subfields.values())):
            made = [name for name in field.sources if name in described.machine_made]
            _add(record, field, [links.setdefault(name, f"{len(links) + 1}\\p") for name in made])
    for name, link in links.items():
        _add(record, _provenance(described.machine_made[name]), [link])
    return record


def _add(record: Element, field: Field, links: Sequence[str]) -> None:
    first, second = field.indicators[0], field.indicators[1]
    element = MARC.branch(record, "datafield", tag=field.tag, ind1=first, ind2=second)
    for code, text in [*(("8", link) for link in links), *field.subfields.items()]:
        MARC.add(element, "subfield", text, code=code)


def _provenance(made: Provenance) -> Field:
    subfields = {
        "a": made.process,
        "c": "" if made.confidence is None else f"{made.confidence:.2f}",
        "d": f"{made.made_on:%Y%m%d}" if made.made_on else "",
    }
    return Field("883", "1 " if made.is_partial else "0 ", subfields)


def _fixed_data(described: Description) -> str:
    """The 008 of a book. It cannot be linked to an 883, so the genre is not coded in it."""
    dates = f"s{described.padded_year}    " if described.year else "nuuuuuuuu"
    language = language_of(described.language)
    code = language.bibliographic if language else "und"
    # Of positions 18 to 34, only the form of item is coded: online. Position 32 is undefined.
    return f"{described.added_on:%y%m%d}{dates}xx |||||o|||||||| ||{code} d"


def _numbers(described: Description) -> Iterator[Field]:
    if isbn := described.isbn:
        yield Field("020", "  ", {"a" if has_valid_check_digit(isbn) else "z": isbn}, ["isbn"])
    yield Field("024", "7 ", {"a": described.doi, "2": "doi"}, ["doi"])
    yield Field("024", "8 ", {"a": described.sha256, "q": "SHA-256"})
    # Nothing says whether it is a system's number or a shelfmark, so it stands in both places.
    code = described.organisation_code
    if number := described.catalogue_id:
        yield Field("035", "  ", {"a": _system_number(number, code)})
        yield Field("852", "  ", {"a": code, "j": number} if code else {"j": number})
    yield Field("040", "  ", {"a": code, "b": "eng", "c": code})
    if language := language_of(described.language):
        yield Field("041", "  ", {"a": language.bibliographic}, ["language"])
        yield Field("041", " 7", {"a": language.finer, "2": "iso639-3"}, ["language"])
    else:
        yield Field("546", "  ", {"a": described.language}, ["language"])


def _system_number(number: str, organisation_code: str) -> str:
    """Empty if nothing says whose number it is, since it could then match anybody's record."""
    if WITH_ORGANISATION.match(number):
        return number
    return organisation_code and f"({organisation_code}){number}"


def _names(described: Description) -> Iterator[Field]:
    for position, heading in enumerate(described.headings):
        # 0 stands for any name in direct order.
        indicators = "1 " if heading.is_surname_first else "0 "
        subfields = {"a": heading.name, "c": heading.addition, "d": heading.dates}
        subfields |= {"e": "author", "4": "aut"}
        yield Field("700" if position else "100", indicators, subfields, ["authors"])
    yield Field("710", "2 ", {"a": described.institution}, ["institution"])


def _body(described: Description) -> Iterator[Field]:
    title, subtitle = described.title_and_subtitle
    title = title or described.display_title
    skipped = nonfiling_length(title, described.language)
    indicators = f"{int(bool(described.authors))}{skipped if skipped <= 9 else 0}"
    yield Field("245", indicators, {"a": title, "b": subtitle}, ["title"])
    yield Field("264", " 1", {"c": described.year}, ["year"])
    yield Field("300", "  ", {"a": f"1 online resource ({described.extent})"})
    yield Field("336", "  ", {"a": "text", "b": "txt", "2": "rdacontent"})
    yield Field("337", "  ", {"a": "computer", "b": "c", "2": "rdamedia"})
    yield Field("338", "  ", {"a": "online resource", "b": "cr", "2": "rdacarrier"})
    if not described.title:
        yield Field("500", "  ", {"a": UNTITLED_NOTE})
    for name, note in described.page_notes.items():
        yield from _long_note("500", "  ", note, name)
    thesis = {"b": described.degree, "c": described.institution}
    yield Field("502", "  ", thesis, ["degree", "institution"])
    yield from _long_note("520", "3 ", described.abstract, "abstract")
    yield Field("773", "0 ", {"t": described.group})
    # The file has a name, but no address that a catalogue's readers could open.
    yield Field("856", "  ", {"f": described.path, "q": described.media_type})
    if url := described.staff_url:
        yield Field("856", "42", {"3": STAFF_PAGE_LABEL, "u": url, "z": STAFF_PAGE_NOTE})


def _long_note(tag: str, indicators: str, text: str, source: str) -> Iterator[Field]:
    is_short = len(text) <= FIELD_CHARACTERS
    parts = [text] if is_short else textwrap.wrap(text, FIELD_CHARACTERS, break_on_hyphens=False)
    return (Field(tag, indicators, {"a": part}, [source]) for part in parts)


def _subjects(described: Description) -> Iterator[Field]:
    for keyword in described.keywords:
        yield Field("653", "  ", {"a": keyword}, ["keywords"])
    for term in described.genre_terms:
        yield Field("655", " 7", {"a": term.text, "2": term.source, "0": term.uri}, ["genre"])
