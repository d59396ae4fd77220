"""What is known of one document, in no catalogue's format."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from uuid import UUID

from engine.catalogue.names import Heading, heading_of
from engine.genre.vocabulary import GENRES, genre_label

MEDIA_TYPES = {
    "PDF": "application/pdf",
    "TIFF": "image/tiff",
    "JPEG": "image/jpeg",
    "JPEG 2000": "image/jp2",
    "PNG": "image/png",
    "BMP": "image/bmp",
    "WebP": "image/webp",
}
UNTITLED_NOTE = "Title taken from the file name."
STAFF_PAGE_LABEL = "Staff page in Pressmark"
STAFF_PAGE_NOTE = "Needs an account."
# The colon of "10:30" or of an address has no space after it. East Asian type needs none.
BEFORE_SUBTITLE = re.compile(r"(?<=\S)\s*(?::\s+|：\s*)(?=\S)")


@dataclass(frozen=True)
class Provenance:
    """How a machine made a value that nobody has checked."""

    model: str
    confidence: float | None = None
    made_on: date | None = None
    # People gave some of it, such as some of a list of pages.
    is_partial: bool = False

    @property
    def process(self) -> str:
        return f"Pressmark {self.model}".strip()


@dataclass(frozen=True)
class GenreTerm:
    text: str
    # The vocabulary's code in MARC's list of genre sources.
    source: str
    uri: str = ""


@dataclass(frozen=True)
class Description:
    uuid: UUID
    name: str
    path: str
    format: str
    sha256: str
    page_count: int
    added_on: date
    # Where the library's own people see the document, if the site has a lasting address.
    staff_url: str = ""
    # The library's MARC organisation code or ISIL.
    organisation_code: str = ""
    catalogue_id: str = ""
    # The book or series that it is part of.
    group: str = ""

    title: str = ""
    authors: Sequence[str] = ()
    year: str = ""
    language: str = ""
    doi: str = ""
    isbn: str = ""
    institution: str = ""
    degree: str = ""
    keywords: Sequence[str] = ()
    abstract: str = ""
    # A slug, or the name of a library's own genre.
    genre: str = ""
    # Page numbers, rising.
    footnotes: Sequence[int] = ()
    tables: Sequence[int] = ()

    # By the name of a field above. People gave the fields that are not here.
    machine_made: Mapping[str, Provenance] = field(default_factory=dict)

    @property
    def display_title(self) -> str:
        """Every format needs a title, and cataloguers bracket one that they have supplied."""
        return self.title or f"[{self.name}]"

    @property
    def title_and_subtitle(self) -> tuple[str, str]:
        title, *subtitle = BEFORE_SUBTITLE.split(self.title, maxsplit=1)
        return title, "".join(subtitle)

    @property
    def headings(self) -> list[Heading]:
        return [heading_of(author) for author in self.authors]

    @property
    def padded_year(self) -> str:
        return self.year and self.year.zfill(4)

    @property
    def media_type(self) -> str:
        """Empty for a volume, which is many files."""
        return MEDIA_TYPES.get(self.format, "")

    @property
    def extent(self) -> str:
        return f"{self.page_count} page{'s' * (self.page_count != 1)}"

    @property
    def genre_terms(self) -> list[GenreTerm]:
        """The standard terms are broader than ours, so ours goes beside them."""
        terms = []
        if known := GENRES.get(self.genre):
            terms += [
                GenreTerm(known.marcgt, "marcgt"),
                GenreTerm(known.coar_label, "coarrt", known.coar_uri),
            ]
        terms.append(GenreTerm(genre_label(self.genre), "local"))
        return [term for term in terms if term.text]

    @property
    def page_notes(self) -> dict[str, str]:
        """By field. The numbers count the file's pages, and may not be those printed on them."""
        return {
            name: f"{name.capitalize()} on page{'s' * (len(pages) > 1)} {_ranges(pages)} "
            "of the digital copy."
            for name, pages in {"footnotes": self.footnotes, "tables": self.tables}.items()
            if pages
        }

    @property
    def provenance_note(self) -> str:
        """For the formats that cannot mark a single value."""
        listed = "; ".join(_with_origin(*entry) for entry in self.machine_made.items())
        return listed and f"Machine-generated and not checked: {listed}."


def _ranges(numbers: Sequence[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def _with_origin(name: str, made: Provenance) -> str:
    confidence = "" if made.confidence is None else f", confidence {made.confidence:.2f}"
    return f"{name}{' in part' * made.is_partial} ({made.process}{confidence})"
