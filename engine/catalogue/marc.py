"""MARC 21 bibliographic records, as MARCXML."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from engine.catalogue import materials
from engine.catalogue.description import RECORD_ONLY_LABEL, UNTITLED_NOTE, Description, Provenance
from engine.catalogue.languages import language_of, nonfiling_length
from engine.catalogue.markup import Element, Namespace, collection_chunks
from engine.catalogue.values import is_valid_issn
from engine.records.isbn import has_valid_check_digit

MARC = Namespace(
    "http://www.loc.gov/MARC21/slim", "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd"
)
# A new, preliminary record of some type and level, in Unicode and with ISBD punctuation.
LEADER = "00000n{} a22000005i 4500"
MEDIUM = "[electronic resource]"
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
    MARC.add(record, "leader", LEADER.format(described.material.marc_type))
    controls = {
        "001": str(described.uuid),
        "003": described.organisation_code,
        "006": COMPUTER_FILE,
        "007": REMOTE_ACCESS,
        "008": _fixed_data(described),
    }
    for tag, text in controls.items():
        MARC.add(record, "controlfield", text, tag=tag)

    parts = (_numbers, _names, _title, _imprint, _body, _subjects)
    fields = [field for part in parts for field in part(described)]
    links: dict[str, str] = {}
    for field in sorted(fields, key=lambda field: field.tag):
        if next(iter(field.subfields.values()), ""):
            made = [name for name in field.sources if name in described.machine_made]
            _add(record, field, [links.setdefault(name, f"{len(links) + 1}\\p") for name in made])
    for name, link in links.items():
        _add(record, _provenance(described.machine_made[name]), [link])
    return record


def _add(record: Element, field: Field, links: Sequence[str]) -> None:
    first, second = field.indicators[0], field.indicators[1]
    element = MARC.branch(record, "datafield", tag=field.tag, ind1=first, ind2=second)
    subfields = list(field.subfields.items())
    # Validators want a 245 to begin with $a and end with a full stop, so its links go in between.
    place = int(field.tag == "245")
    subfields[place:place] = [("8", link) for link in links]
    for code, text in subfields:
        MARC.add(element, "subfield", text, code=code)


def _provenance(made: Provenance) -> Field:
    subfields = {
        "a": made.process,
        "c": "" if made.confidence is None else f"{made.confidence:.2f}",
        "d": f"{made.made_on:%Y%m%d}" if made.made_on else "",
    }
    return Field("883", "1 " if made.is_partial else "0 ", subfields)


def _fixed_data(described: Description) -> str:
    language = language_of(described.language)
    code = language.bibliographic if language else "und"
    by_material = described.material.fixed_data
    return f"{described.added_on:%y%m%d}{_fixed_dates(described)}xx {by_material}{code} d"


def _fixed_dates(described: Description) -> str:
    digits = described.issued.replace("-", "")
    if described.material is materials.SERIAL:
        # One issue does not say whether its serial still appears.
        return f"u{digits[:4] or 'uuuu'}uuuu"
    return f"{'e' if digits[4:] else 's'}{digits:8}" if digits else "nuuuuuuuu"


def _numbers(described: Description) -> Iterator[Field]:
    if isbn := described.isbn:
        yield Field("020", "  ", {"a" if has_valid_check_digit(isbn) else "z": isbn}, ["isbn"])
    if issn := described.own_issn:
        yield Field("022", "  ", {"a" if is_valid_issn(issn) else "y": issn}, ["issn"])
    yield Field("024", "7 ", {"a": described.doi, "2": "doi"}, ["doi"])
    for scheme, identifier in described.persistent_ids:
        yield Field("024", "7 ", {"a": identifier, "2": scheme})
    yield Field("024", "8 ", {"a": described.sha256, "q": "SHA-256"})
    # Nothing says whether it is a system's number or a shelfmark, so it stands in both places.
    code = described.organisation_code
    if number := described.catalogue_id:
        yield Field("035", "  ", {"a": _system_number(number, code)})
        yield Field("852", "  ", {"a": code, "j": number} if code else {"j": number})
    yield Field("040", "  ", {"a": code, "b": "eng", "c": code})
    if language := language_of(described.language):
        if "language" in described.machine_made:
            # Unless the field names its list, validators take its link for a language's code.
            yield Field("041", " 7", {"a": language.bibliographic, "2": "iso639-2b"}, ["language"])
        else:
            yield Field("041", "  ", {"a": language.bibliographic})
        yield Field("041", " 7", {"a": language.finer, "2": "iso639-3"}, ["language"])
    else:
        yield Field("546", "  ", {"a": described.language}, ["language"])


def _system_number(number: str, organisation_code: str) -> str:
    """Empty if nothing says whose number it is, since it could then match anybody's record."""
    if WITH_ORGANISATION.match(number):
        return number
    return organisation_code and f"({organisation_code}){number}"


def _names(described: Description) -> Iterator[Field]:
    for position, name in enumerate(described.author_names):
        # 2 and 0 stand for a name in direct order.
        ending, first = ("10", "2") if name.is_organisation else ("00", str(int(bool(name.family))))
        subfields = {"a": name.heading, "c": name.addition, "d": name.dates}
        subfields |= dict(zip("e4", described.relator, strict=True))
        yield Field(f"{7 if position else 1}{ending}", f"{first} ", subfields, ["authors"])
    issuer = {"a": described.issuer, "e": "issuing body", "4": "isb"}
    yield Field("110" if described.is_by_its_issuer else "710", "2 ", issuer, ["organisation"])
    role = {"e": "degree granting institution", "4": "dgg"} if described.degree else {}
    yield Field("710", "2 ", {"a": described.other_institution, **role}, ["institution"])


def _title(described: Description) -> Iterator[Field]:
    title, subtitle = described.title_and_subtitle
    title = title or described.display_title
    skipped = nonfiling_length(title, described.language)
    has_main_entry = bool(described.authors) or described.is_by_its_issuer
    indicators = f"{int(has_main_entry)}{skipped if skipped <= 9 else 0}"
    # The medium bears the punctuation, which leaves $a as the bare title.
    ending = {"h": f"{MEDIUM} :", "b": f"{subtitle.removesuffix('.')}."}
    subfields = {"a": title} | (ending if subtitle else {"h": f"{MEDIUM}."})
    yield Field("245", indicators, subfields, ["title", "subtitle"] if subtitle else ["title"])


def _imprint(described: Description) -> Iterator[Field]:
    place, publisher, issued = described.place, described.publisher, described.issued
    year = issued[:4].lstrip("0")
    subfields = {
        "a": place and place + (" :" if publisher else "," * bool(year)),
        "b": publisher and publisher + "," * bool(year),
        "c": year,
    }
    filled = {code: text for code, text in subfields.items() if text}
    yield Field("264", " 1", filled, ["place", "publisher", "year" if described.year else "date"])
    if issued[4:]:
        yield Field("046", "  ", {"k": issued, "2": "edtf"}, ["date"])
    issn = described.issn if is_valid_issn(described.issn) else ""
    if described.host_journal:
        # $7 says that the host is a printed serial.
        host = {"7": "nnas", "t": described.journal, "x": issn}
        yield Field("773", "0 ", host, ["journal", "issn"] if issn else ["journal"])
    yield Field("773", "0 ", {"t": described.host_group})


def _body(described: Description) -> Iterator[Field]:
    yield Field("300", "  ", {"a": f"1 online resource ({described.extent})"})
    content, code = described.material.content
    yield Field("336", "  ", {"a": content, "b": code, "2": "rdacontent"})
    yield Field("337", "  ", {"a": "computer", "b": "c", "2": "rdamedia"})
    yield Field("338", "  ", {"a": "online resource", "b": "cr", "2": "rdacarrier"})
    if not described.title:
        yield Field("500", "  ", {"a": UNTITLED_NOTE})
    for name, note in described.page_notes.items():
        yield from _long_note("500", "  ", note, name)
    thesis = {"b": described.degree, "c": described.institution}
    yield Field("502", "  ", thesis, ["degree", "institution"])
    yield from _long_note("520", "3 ", described.abstract, "abstract")
    address = re.search(r"https?://[^\s<>]*[^\s<>.,;)]", described.rights)
    terms = {"a": described.rights, "u": address[0] if address else ""}
    yield Field("540", "  ", terms, ["rights"])
    # Catalogues offer a 40 as online access, and a 42 as something related.
    if described.url_shows_pages:
        yield Field("856", "40", {"u": described.url})
    elif described.url:
        yield Field("856", "42", {"3": RECORD_ONLY_LABEL, "u": described.url})
    # The file has a name, but no address of its own.
    yield Field("856", "  ", {"f": described.path, "q": described.media_type})


def _long_note(tag: str, indicators: str, text: str, source: str) -> Iterator[Field]:
    is_short = len(text) <= FIELD_CHARACTERS
    parts = [text] if is_short else textwrap.wrap(text, FIELD_CHARACTERS, break_on_hyphens=False)
    return (Field(tag, indicators, {"a": part}, [source]) for part in parts)


def _subjects(described: Description) -> Iterator[Field]:
    for keyword in described.keywords:
        yield Field("653", "  ", {"a": keyword}, ["keywords"])
    for term in described.genre_terms:
        yield Field("655", " 7", {"a": term.text, "2": term.source, "0": term.uri}, ["genre"])
