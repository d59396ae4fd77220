"""Simple Dublin Core: each record is the `oai_dc:dc` element that repositories exchange."""

from collections.abc import Iterable, Iterator

from lxml import etree

from engine.catalogue.description import Description
from engine.catalogue.languages import language_of
from engine.catalogue.markup import Element, Namespace, collection_chunks

DC = Namespace("http://purl.org/dc/elements/1.1/", prefix="dc")
OAI_DC = Namespace(
    "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "http://www.openarchives.org/OAI/2.0/oai_dc.xsd",
    "oai_dc",
)
# Dublin Core has no element for these, so each is a description that begins so.
DESCRIBED = {"degree": "Degree: ", "place": "Place of publication: "}


def dublin_core_chunks(descriptions: Iterable[Description]) -> Iterator[bytes]:
    # oai_dc has no element for several records.
    return collection_chunks(etree.Element("records"), map(_record, descriptions))


def _record(described: Description) -> Element:
    record = OAI_DC.root("dc", DC)
    for tag, texts in _elements(described).items():
        for text in texts:
            DC.add(record, tag, text)
    return record


def _elements(described: Description) -> dict[str, Iterable[str]]:
    language = language_of(described.language)
    genres = (text for term in described.genre_terms for text in (term.text, term.uri))
    # DCMI's own type comes first. With no vocabularies to tell them apart, equal terms are one.
    types = [described.material.dcmi_type, *(text for text in genres if text != "text")]
    kinds = {text.casefold(): text for text in types}
    noted = {opening: getattr(described, name) for name, opening in DESCRIBED.items()}
    issn = described.issn and f"urn:issn:{described.issn}"
    is_creator = described.is_by_its_issuer
    contributors = ["" if is_creator else described.issuer, described.other_institution]
    return {
        "title": [described.display_title],
        "creator": [described.issuer] if is_creator else map(str, described.author_names),
        "subject": described.keywords,
        "description": [
            described.abstract,
            *(opening + text for opening, text in noted.items() if text),
            *described.page_notes.values(),
            described.provenance_note,
        ],
        "publisher": [described.publisher],
        "contributor": dict.fromkeys(contributors),
        "date": [described.issued],
        "type": kinds.values(),
        "format": [described.media_type, described.extent],
        "identifier": [
            described.catalogue_id,
            described.doi and f"doi:{described.doi}",
            described.isbn and f"urn:isbn:{described.isbn}",
            described.own_issn and issn,
            *(identifier for _, identifier in described.persistent_ids),
            described.url,
            f"sha256:{described.sha256}",
            described.uuid.urn,
        ],
        "source": [described.path],
        "language": [language.finer or language.bibliographic if language else described.language],
        "relation": [
            described.host_journal,
            "" if described.own_issn else issn,
            described.host_group,
        ],
        "rights": [described.rights],
    }
