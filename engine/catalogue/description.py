"""What is known of one document, in no catalogue's format."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from uuid import UUID

from engine.catalogue import materials
from engine.catalogue.names import Name, parse_name
from engine.catalogue.titles import full_title, title_parts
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
RECORD_ONLY_LABEL = "Record only"
MACHINE_NOTE = "Machine-generated and not checked: "


@dataclass(frozen=True)
class Provenance:
    """How a machine made a value that nobody has checked."""

    model: str
    confidence: float | None = None
    made_on: datetime.date | None = None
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
    added_on: datetime.date
    # An address that anyone can open, and whether they find the pages there or just the record.
    url: str = ""
    url_shows_pages: bool = False
    # The library's MARC organisation code or ISIL.
    organisation_code: str = ""
    catalogue_id: str = ""
    # Those that its package gave.
    other_ids: Sequence[str] = ()
    # The book or series that it is part of.
    group: str = ""

    title: str = ""
    subtitle: str = ""
    # As printed.
    authors: Sequence[str] = ()
    # By an author as printed. One that is not here is parsed.
    names: Mapping[str, Name] = field(default_factory=dict)
    organisation: str = ""
    year: str = ""
    # YYYY-MM-DD or YYYY-MM.
    date: str = ""
    publisher: str = ""
    place: str = ""
    journal: str = ""
    language: str = ""
    doi: str = ""
    isbn: str = ""
    issn: str = ""
    rights: str = ""
    institution: str = ""
    degree: str = ""
    keywords: Sequence[str] = ()
    abstract: str = ""
    # A slug, or the name of a library's own genre.
    genre: str = ""
    # Page numbers, rising.
    footnotes: Sequence[int] = ()
    tables: Sequence[int] = ()
    illustrations: Sequence[int] = ()

    # By the name of a field above. People gave the fields that are not here.
    machine_made: Mapping[str, Provenance] = field(default_factory=dict)

    @property
    def persistent_ids(self) -> list[tuple[str, str]]:
        return persistent_among(self.other_ids)

    @property
    def display_title(self) -> str:
        """Every format needs a title, and cataloguers bracket one that they have supplied."""
        return full_title(self.title, self.subtitle) or f"[{self.name}]"

    @property
    def title_and_subtitle(self) -> tuple[str, str]:
        """A subtitle says nothing without its title."""
        return title_parts(self.title, self.subtitle) if self.title else ("", "")

    @cached_property
    def author_names(self) -> list[Name]:
        return [self.names.get(one) or parse_name(one, self.language) for one in self.authors]

    @property
    def issuer(self) -> str:
        """The organisation, unless it is named as an author already."""
        is_author = self.organisation.casefold() in map(str.casefold, self.authors)
        return "" if is_author else self.organisation

    @property
    def is_by_its_issuer(self) -> bool:
        return bool(self.issuer) and not self.authors and self.genre in materials.OF_THEIR_ISSUER

    @property
    def other_institution(self) -> str:
        """The institution, unless it is named in another role and grants no degree."""
        is_named = self.institution.casefold() in map(
            str.casefold, [self.organisation, *self.authors]
        )
        return "" if is_named and not self.degree else self.institution

    @property
    def material(self) -> materials.Material:
        return materials.BY_GENRE.get(self.genre) or (
            materials.ARTICLE if self.journal else materials.BOOK
        )

    @property
    def host_journal(self) -> str:
        """An issue that bears its journal's title is not also a part of it."""
        is_itself = self.journal.casefold() == self.title_and_subtitle[0].casefold()
        return "" if is_itself and self.material is materials.SERIAL else self.journal

    @property
    def own_issn(self) -> str:
        """That which an article prints is its journal's."""
        return self.issn if self.material is materials.SERIAL or not self.journal else ""

    @property
    def host_group(self) -> str:
        return "" if self.group.casefold() == self.host_journal.casefold() else self.group

    @property
    def issued(self) -> str:
        """The date, or the year in four digits. Where they disagree, the year holds."""
        year = self.year and self.year.zfill(4)
        return self.date if self.date and self.date.startswith(year) else year

    @property
    def media_type(self) -> str:
        """Empty for a volume, which is many files."""
        return MEDIA_TYPES.get(self.format, "")

    @property
    def extent(self) -> str:
        return f"{self.page_count} page{'s' * (self.page_count != 1)}"

    @property
    def relator(self) -> tuple[str, str]:
        """The names' role and its code. On a score or map we cannot tell who did what."""
        return ("creator", "cre") if self.genre in ("sheet-music", "map") else ("author", "aut")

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
            for name in ("footnotes", "tables", "illustrations")
            if (pages := getattr(self, name))
        }

    @property
    def provenance_note(self) -> str:
        """For the formats that cannot mark a single value."""
        listed = "; ".join(_with_origin(*entry) for entry in self.machine_made.items())
        return listed and f"{MACHINE_NOTE}{listed}."


def persistent_among(identifiers: Sequence[str]) -> list[tuple[str, str]]:
    """Each with its scheme, as MARC's list of identifier sources names it."""
    parted = ((one.partition(":")[0].lower(), one) for one in identifiers)
    return [(scheme, one) for scheme, one in parted if scheme in ("urn", "ark", "hdl")]


def _ranges(numbers: Sequence[int]) -> str:
    runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)


def _with_origin(name: str, made: Provenance) -> str:
    confidence = "" if made.confidence is None else f", confidence {made.confidence:.2f}"
    return f"{name}{' in part' * made.is_partial} ({made.process}{confidence})"
