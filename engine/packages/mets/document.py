"""One METS, and what it says outright, whoever wrote it."""

from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice

from engine import limits
from engine.errors import InputError
from engine.packages.findings import Finding, Kind
from engine.packages.listing import Listing, name_of
from engine.packages.mets import records
from engine.packages.mets.files import Files
from engine.packages.mets.structure import Structure, addresses, file_ids
from engine.packages.names import name_of_folder
from engine.packages.package import Package, PackagePage, Role, Wrapping
from engine.reading.sections import MOST_SECTIONS, Section
from engine.text.formats.markup import Element, parse_xml


class Mets:
    def __init__(self, listing: Listing, path: str) -> None:
        self.listing, self.path = listing, path
        # It may lie in an OAI-PMH response.
        if (root := next(parse_xml(listing.read(path)).iter("{*}mets"), None)) is None:
            raise InputError("This XML is no METS. Export it again.")
        self.root, self.structure = root, Structure(root)
        self.files = Files(listing, path, self.structure)
        agents = root.iterfind("{*}metsHdr/{*}agent[@OTHERTYPE='SOFTWARE']")
        self.software = list(dict.fromkeys(one.findtext("{*}name", "") for one in agents))

    @cached_property
    def page_divisions(self) -> list[Element]:
        divisions = self.structure.pages(self.files.picture_ids())
        if len(divisions) > limits.PAGES:
            raise InputError(f"This METS has more than {limits.PAGES:,} pages. Split it.")
        return divisions

    def as_list(self) -> Wrapping:
        """It vouches for its files and for the volumes that it points to, and is no document."""
        return Wrapping(
            producer="METS",
            folder=self.files.folder,
            own_files=[self.path],
            checksums=self.files.checksums(),
            findings=self.files.absent_from_list(),
        )

    def as_package(self) -> Package:
        """With its pages and its record."""
        pages = [
            PackagePage(self.files.of_page(one), self.structure.label_of(one), one.get("ID", ""))
            for one in self.page_divisions
        ]
        of_pages = Counter(file.path for page in pages for file in page.files)
        texts = [
            path
            for path in (pages[0].present(Role.TEXT) if pages[1:] else ())
            if of_pages[path] == len(pages)
        ]
        for page in pages:
            page.files = [file for file in page.files if file.path not in texts]
        present = (file.path for file in self.files if file.is_present)
        package = Package(
            producer="METS",
            folder=self.files.folder,
            name=name_of_folder(self.files.folder) or name_of(self.path).partition(".")[0],
            pages=pages,
            lists_pages=True,
            fit=self.files.fit,
            texts=texts,
            own_files=[self.path, *(path for path in present if path not in of_pages)],
            checksums=self.files.checksums(),
            software=self.software,
        )
        records.describe(package, self.root, self._record(package), self.structure.subject)
        return package

    def contents(self, *, with_parts: bool) -> list[Section]:
        sections = self.structure.contents(self.page_divisions, with_parts=with_parts)
        return list(islice(sections, MOST_SECTIONS))

    def _record(self, package: Package) -> Element | None:
        for section in self.structure.subjects_records():
            holder, source = section.find("{*}mdWrap/{*}xmlData"), self.path
            for file in filter(None, map(self.files.find, addresses(section, "mdRef"))):
                package.own_files.append(file)
                with suppress(InputError):
                    holder, source = parse_xml(self.listing.read(file)), file
            if holder is not None and (record := records.record_in(holder)) is not None:
                package.record_path = source
                return record
        return None

    def faults(self, pages: list[PackagePage], bare: Set[int] = frozenset()) -> Iterator[Finding]:
        """`bare` are the numbers of the pages that should have a picture, and have none."""
        absent = list(self.files.absent(pages, bare))
        yield from (finding for _, finding in absent)
        unexplained = bare - {finding.page for file, finding in absent if file.role == Role.PICTURE}
        for number, division in enumerate(self.page_divisions if pages else (), 1):
            unknown = [one for one in file_ids(division) if one not in self.structure.by_id]
            if unknown or number in unexplained:
                what = (
                    f"the file “{unknown[0][:100]}”, which it does not list"
                    if unknown
                    else "no picture"
                )
                message = f"For this page it names {what}. Correct the METS."
                yield Finding(Kind.MISSING, self.path, message, number)
        yield from self.files.of_no_page(pages)
