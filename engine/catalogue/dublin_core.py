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
    return {
        "title": [described.display_title],
        "creator": map(str, described.headings),
        "subject": described.keywords,
        "description": [
            described.abstract,
            described.degree and f"Degree: {described.degree}",
            *described.page_notes.values(),
            described.provenance_note,
        ],
        "contributor": [described.institution],
        "date": [described.padded_year],
        # "Text" is DCMI's own type. With no vocabularies to tell them apart, equal terms are one.
        "type": {text.casefold(): text for text in ["Text", *genres] if text != "text"}.values(),
        "format": [described.media_type, described.extent],
        "identifier": [
            described.catalogue_id,
            described.doi and f"doi:{described.doi}",
            described.isbn and f"urn:isbn:{described.isbn}",
            f"sha256:{described.sha256}",
            described.uuid.urn,
        ],
        "source": [described.path],
        "language": [language.finer or language.bibliographic if language else described.language],
        "relation": [described.group, described.staff_url],
    }
