"""Records in the Metadata Object Description Schema."""

from collections.abc import Iterable, Iterator

from engine.catalogue import materials
from engine.catalogue.description import RECORD_ONLY_LABEL, UNTITLED_NOTE, Description
from engine.catalogue.languages import language_of, nonfiling_length
from engine.catalogue.markup import Element, Namespace, collection_chunks
from engine.catalogue.names import ORGANISATION, Name
from engine.catalogue.values import is_valid_issn
from engine.records.isbn import has_valid_check_digit

MODS = Namespace("http://www.loc.gov/mods/v3", "http://www.loc.gov/standards/mods/v3/mods-3-6.xsd")
KEEP_SPACE = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def mods_chunks(descriptions: Iterable[Description]) -> Iterator[bytes]:
    return collection_chunks(MODS.root("modsCollection"), map(_record, descriptions))


def _record(described: Description) -> Element:
    record = MODS.root("mods", version="3.6")
    for add_part in _title, _names, _kind, _content, _related, _identifiers, _record_info:
        add_part(record, described)
    return record


def _title(record: Element, described: Description) -> None:
    title = MODS.branch(record, "titleInfo")
    if not described.title:
        title.set("supplied", "yes")
    main, subtitle = described.title_and_subtitle
    main = main or described.name
    skipped = nonfiling_length(main, described.language)
    MODS.add(title, "nonSort", main[:skipped], **KEEP_SPACE)
    MODS.add(title, "title", main[skipped:])
    MODS.add(title, "subTitle", subtitle)


def _names(record: Element, described: Description) -> None:
    for author in described.author_names:
        _name(record, author, described.relator[0])
    if described.issuer:
        _name(record, Name(described.issuer, ORGANISATION), "issuing body")
    if described.other_institution:
        role = "degree granting institution" if described.degree else ""
        _name(record, Name(described.institution, ORGANISATION), role)


def _name(record: Element, named: Name, role: str) -> None:
    name = MODS.branch(record, "name", type="corporate" if named.is_organisation else "personal")
    if named.is_organisation:
        MODS.add(name, "namePart", named.printed)
    MODS.add(name, "namePart", named.family, type="family")
    MODS.add(name, "namePart", named.given, type="given")
    MODS.add(name, "namePart", named.addition, type="termsOfAddress")
    MODS.add(name, "namePart", named.dates, type="date")
    if named.printed != str(named):
        MODS.add(name, "displayForm", named.printed)
    MODS.add(name, "role/roleTerm", role, type="text", authority="marcrelator")


def _kind(record: Element, described: Description) -> None:
    MODS.add(record, "typeOfResource", described.material.mods_type)
    for term in described.genre_terms:
        uri = {"valueURI": term.uri} if term.uri else {}
        MODS.add(record, "genre", term.text, authority=term.source, **uri)
    _origin(record, described)
    if language := language_of(described.language):
        terms = MODS.branch(record, "language")
        MODS.add(terms, "languageTerm", language.bibliographic, type="code", authority="iso639-2b")
        MODS.add(terms, "languageTerm", language.finer, type="code", authority="iso639-3")
    else:
        MODS.add(record, "language/languageTerm", described.language, type="text")
    physical = MODS.branch(record, "physicalDescription")
    MODS.add(physical, "internetMediaType", described.media_type)
    MODS.add(physical, "extent", described.extent)


def _origin(record: Element, described: Description) -> None:
    origin = MODS.branch(record, "originInfo")
    MODS.add(origin, "place/placeTerm", described.place, type="text")
    MODS.add(origin, "publisher", described.publisher)
    MODS.add(origin, "dateIssued", described.issued, encoding="w3cdtf", keyDate="yes")
    if described.material is materials.SERIAL:
        MODS.add(origin, "issuance", "serial")
    if not len(origin):
        record.remove(origin)


def _content(record: Element, described: Description) -> None:
    MODS.add(record, "abstract", described.abstract)
    if not described.title:
        MODS.add(record, "note", UNTITLED_NOTE)
    MODS.add(record, "note", described.degree, type="thesis")
    for name, note in described.page_notes.items():
        MODS.add(record, "note", note, type=name)
    for keyword in described.keywords:
        MODS.add(record, "subject/topic", keyword)
    MODS.add(record, "accessCondition", described.rights, type="use and reproduction")


def _related(record: Element, described: Description) -> None:
    if described.host_journal:
        host = MODS.branch(record, "relatedItem", type="host")
        MODS.add(host, "titleInfo/title", described.journal)
        MODS.add(host, "genre", "journal", authority="marcgt")
        _issn(host, described.issn)
    if described.host_group:
        host = MODS.branch(record, "relatedItem", type="host")
        MODS.add(host, "titleInfo/title", described.group)


def _issn(parent: Element, issn: str) -> None:
    misprint = {} if is_valid_issn(issn) else {"invalid": "yes"}
    MODS.add(parent, "identifier", issn, type="issn", **misprint)


def _identifiers(record: Element, described: Description) -> None:
    MODS.add(record, "identifier", described.catalogue_id, type="local")
    MODS.add(record, "identifier", described.doi, type="doi")
    if isbn := described.isbn:
        misprint = {} if has_valid_check_digit(isbn) else {"invalid": "yes"}
        MODS.add(record, "identifier", isbn, type="isbn", **misprint)
    _issn(record, described.own_issn)
    for scheme, identifier in described.persistent_ids:
        MODS.add(record, "identifier", identifier, type=scheme)
    MODS.add(record, "identifier", described.sha256, type="sha256")
    MODS.add(record, "identifier", described.path, type="path")
    MODS.add(record, "location/shelfLocator", described.catalogue_id)
    if described.url_shows_pages:
        MODS.add(record, "location/url", described.url, usage="primary", access="object in context")
    else:
        MODS.add(record, "location/url", described.url, displayLabel=RECORD_ONLY_LABEL)


def _record_info(record: Element, described: Description) -> None:
    info = MODS.branch(record, "recordInfo")
    code = described.organisation_code
    MODS.add(info, "recordContentSource", code)
    MODS.add(info, "recordCreationDate", described.added_on.isoformat(), encoding="w3cdtf")
    MODS.add(info, "recordIdentifier", str(described.uuid), source=code or "Pressmark")
    MODS.add(info, "recordOrigin", described.provenance_note)
