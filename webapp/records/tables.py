"""The rows of a table as records to import."""

import hashlib
import re
from collections.abc import Iterator, Sequence

from django.core.files.uploadedfile import UploadedFile

from engine.catalogue.reading.incoming import Incoming, Keys
from engine.errors import InputError
from engine.reading.tables import Row
from engine.records.suggestion import FIELD_LABELS
from webapp.documents.tables import GUESS_COLUMNS, TableOutcome, read_document_table

DETAILS = ("catalogue_id", "year", "group")
EVERYTHING = (*FIELD_LABELS, "catalogue_id", "group")
# A table needs one of these to tell each row's document.
KEYS = ("file", "uuid", "catalogue_id", "link", "doi", "isbn")
DETAIL_HEADINGS = {
    "catalogue_id": "catalog_id catalogue_number catalog_number shelfmark shelf_mark pressmark "
    "call_number",
    "group": "book series",
}
# With those of Zotero's and DSpace's exports.
HEADINGS = DETAIL_HEADINGS | {
    "link": "file_attachments url",
    "title": "main_title dc.title",
    "subtitle": "sub_title",
    "authors": "author author(s) creator creators dc.contributor.author dc.creator",
    "organisation": "issuing_organisation organization issuing_organization issuing_body",
    "year": "publication_year year_of_publication",
    "date": "date_issued publication_date date_of_publication dc.date.issued dc.date",
    "publisher": "dc.publisher",
    "place": "place_of_publication publication_place",
    "journal": "journal_title publication_title",
    "language": "dc.language.iso dc.language",
    "doi": "dc.identifier.doi",
    "isbn": "dc.identifier.isbn",
    "issn": "dc.identifier.issn",
    "rights": "licence license dc.rights",
    "institution": "university",
    "keywords": "keyword subjects subject manual_tags dc.subject",
    "abstract": "abstract_note dc.description.abstract",
}
# DSpace ends a heading with the language of its values.
LANGUAGE_ENDINGS = ("", "[en_us]", "[en]", "[]")


def fingerprint(text: str) -> str:
    """Tells whether an exported guess was edited, even once the model has changed its mind."""
    letters = re.sub(r"[\s'|;]", "", text).lstrip("0")
    return hashlib.blake2b(letters.encode(), digest_size=3).hexdigest()


def read_rows(
    file: UploadedFile, encoding: str, *, only_details: bool
) -> tuple[Iterator[Incoming], TableOutcome]:
    aliases = {
        heading + ending: name
        for name, headings in (DETAIL_HEADINGS if only_details else HEADINGS).items()
        for heading in headings.split()
        for ending in (LANGUAGE_ENDINGS if heading.startswith("dc.") else [""])
    }
    keys = () if only_details else KEYS
    table = read_document_table(file, [], aliases, encoding, named_by=keys)
    # Our other lists export a title, and not whether it is a guess.
    is_ours = not table.columns.keys().isdisjoint(["has_text", "machine_made", *GUESS_COLUMNS])
    hides_guesses = is_ours and "machine_made" not in table.columns
    names = DETAILS if only_details or hides_guesses else EVERYTHING
    if table.columns.keys().isdisjoint(names):
        raise InputError(
            "This table needs a column “catalogue id”, “year” or “group”."
            if only_details
            else "This table has no column to import, such as “title”, “year” or “catalogue id”."
        )
    outcome = TableOutcome.of(table, [*names, *keys, "predicted_year"])
    outcome.is_of_export = is_ours
    return (_incoming(row, names) for row in table.rows), outcome


def _as_exported(name: str, text: str) -> list[str]:
    """What the cell may have held before a spreadsheet wrote its date in the local way."""
    numbers = re.findall(r"\d+", text)[:3]
    if name != "date" or len(numbers) < 3:
        return [text]
    *others, year = sorted(numbers, key=len)
    dates = [f"{year}-{month:0>2}-{day:0>2}" for month, day in (others, others[::-1])]
    # It makes the first of the month of a month.
    return [*dates, *(date[:7] for date in dates if date.endswith("-01"))]


def _incoming(row: Row, names: Sequence[str]) -> Incoming:
    def cell(column: str) -> list[str]:
        return [row[column]] if row[column] else []

    keys = Keys(checksums=cell("sha256"), files=cell("file"))
    if names is EVERYTHING:
        keys.uuids, keys.catalogue_ids = [*map(str.lower, cell("uuid"))], cell("catalogue_id")
        keys.links = [link.strip() for links in cell("link") for link in links.split(";")]
        keys.dois, keys.isbns = cell("doi"), cell("isbn")
    found = Incoming(f"Line {row.line}", keys, {name: row[name] for name in names if row[name]})
    # The model's own values, unedited, must not pass for the library's.
    guesses = dict(guess.partition(":")[::2] for guess in row["guesses"].split())
    for name, text in list(found.values.items()):
        is_guessed_year = name == "year" and text == row["predicted_year"]
        is_guess = name in guesses and guesses[name] in map(fingerprint, _as_exported(name, text))
        if is_guessed_year or is_guess:
            del found.values[name]
    # Without fingerprints, as release 0.1.0 exported it, an edit cannot be told from an old guess.
    told = guesses.keys() | ({"year"} if "predicted_year" in row.cells else set())
    found.machine_made = set(row["machine_made"].split()) - told
    return found
