"""An item of DSpace's Simple Archive Format: the record, and the list of the item's files."""

from collections.abc import Iterable, Sequence

from lxml import etree

from engine.catalogue.description import UNTITLED_NOTE, Description
from engine.catalogue.dublin_core import DESCRIBED
from engine.catalogue.languages import language_of, shortest_code
from engine.export import xml_text

RECORD_FILE = "dublin_core.xml"
CONTENTS_FILE = "contents"
TEXT_NOTE = "Text from Pressmark, which may be unchecked OCR"


def write_contents(originals: Sequence[str], text: str = "") -> bytes:
    """The format has no escapes, so the names must be free of white space."""
    if unfit := [name for name in [*originals, text] if any(map(str.isspace, name))]:
        raise ValueError(f"A contents file cannot list {unfit[0]!r}.")
    # DSpace may show a primary file in place of the rest, which would hide a volume's pages.
    primary = "\tprimary:true" * (len(originals) == 1)
    lines = [f"{name}\tbundle:ORIGINAL{primary}\n" for name in originals]
    if text:
        # DSpace searches this bundle, and does not offer it to readers.
        lines.append(f"{text}\tbundle:TEXT\tdescription:{TEXT_NOTE}\n")
    return "".join(lines).encode()


def write_record(
    described: Description, pages_without_image: int = 0, faults: Sequence[str] = ()
) -> bytes:
    record = etree.Element("dublin_core", schema="dc")
    for field, texts in _fields(described, pages_without_image, faults).items():
        element, _, qualifier = field.partition(".")
        for text in dict.fromkeys(filter(None, texts)):
            value = etree.SubElement(
                record, "dcvalue", element=element, qualifier=qualifier or "none"
            )
            value.text = xml_text(text)
    return etree.tostring(record, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _fields(
    described: Description, pages_without_image: int, faults: Sequence[str]
) -> dict[str, Iterable[str]]:
    """Only those of DSpace's stock registry, since any other fails the import."""
    title, alternative = _titles(described)
    noted = {opening: getattr(described, name) for name, opening in DESCRIBED.items()}
    kinds = {
        term.text.casefold(): term.text for term in described.genre_terms if term.text != "text"
    }
    language = "language.iso" if language_of(described.language) else "language"
    lacking = f"Pages without an image: {pages_without_image} of {described.page_count}."
    return {
        "title": [title],
        "title.alternative": [alternative],
        "contributor.author": map(str, described.author_names),
        # Never as an author: the note of provenance would not be taken to cover it there.
        "contributor.other": [described.issuer, described.other_institution],
        "date.issued": [described.issued],
        "publisher": [described.publisher],
        "subject": described.keywords,
        "type": kinds.values(),
        language: [shortest_code(described.language)],
        "description.abstract": [described.abstract],
        "description": [
            *(opening + text for opening, text in noted.items() if text),
            *described.page_notes.values(),
            # Here too, since DSpace hides provenance from readers.
            described.provenance_note,
        ],
        "description.provenance": [
            described.provenance_note,
            "" if described.title else UNTITLED_NOTE,
            f"Faults found on delivery and not mended: {'; '.join(faults)}." if faults else "",
        ],
        "format.extent": [described.extent, lacking if pages_without_image else ""],
        "format.mimetype": [described.media_type],
        # DSpace shows identifier.uri as the item's own address, so it is left for the handle.
        "identifier": [
            described.doi and f"doi:{described.doi}",
            *(identifier for _, identifier in described.persistent_ids),
            described.uuid.urn,
            f"sha256:{described.sha256}",
        ],
        "identifier.isbn": [described.isbn],
        "identifier.issn": [described.issn],
        "identifier.other": [described.catalogue_id],
        "relation.ispartof": [described.host_journal],
        "relation.ispartofseries": [described.host_group],
        "rights": [described.rights],
    }


def _titles(described: Description) -> tuple[str, str]:
    """A guessed subtitle stays apart from a checked title, or it would pass for checked too."""
    guessed = described.machine_made
    if described.title and "subtitle" in guessed and "title" not in guessed:
        return described.title, described.subtitle
    return described.display_title, ""
