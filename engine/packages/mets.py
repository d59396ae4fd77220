"""METS 1 and 2, as the DFG-Viewer, Kitodo, OCR-D, NDNP, docWorks and repositories write it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from uuid import UUID

from engine import limits
from engine.errors import InputError
from engine.packages import mets_records
from engine.packages.checksums import stated
from engine.packages.findings import Finding, Kind, missing
from engine.packages.listing import Listing, folder_of, is_web_address, name_of, path_within
from engine.packages.names import name_of_folder
from engine.packages.package import (
    STATE_FILE,
    Checksum,
    Package,
    PackagePage,
    PageFile,
    Role,
    Wrapping,
)
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.reading.sections import MOST_SECTIONS, Section
from engine.text.formats.markup import Element, parse_xml
from engine.text.sidecars import may_be_text

XLINK = "{http://www.w3.org/1999/xlink}"
# A METS in one of these describes the folder above.
METS_FOLDERS = frozenset({"metadata", "mets", "meta", "xml"})
PAGE_TYPE = re.compile(r"(?i)(?:^|[\W_]|double)page$")
# Archivematica maps folders and files, whatever they make.
FOLDER_TYPE = re.compile(r"^Directory$")
TARGET_TYPE = re.compile(r"(?i)target$")
TEXT_TYPE = re.compile(r"(?i)alto|hocr|page\+xml|^text/|^application/xml|^fulltext$|^ocr$")
# The text that a library stands by, among those of a workspace's many steps.
BEST_TEXT = re.compile(r"(?i)(?:^|[\W_])(?:gt|fulltext)(?:$|[\W_])")
# OCR-D names the picture of a region or line for that part of its page.
PART_OF_PAGE = re.compile(r"(?i)[\W_](?:region|block|line|word|glyph)[\W_]?\d|_r\d+_?l\d|_line\b")
NO_LABEL = re.compile(r"(?i)[\s-]*|uncounted")


@dataclass
class Listed:
    element: Element
    address: str
    file: PageFile


def read_mets(listing: Listing, path: str) -> list[Wrapping]:
    return Mets(listing, path).packages()


def read_batch(listing: Listing, path: str) -> list[Wrapping]:
    """An NDNP batch's list of its issues and reels."""
    folder, findings = folder_of(path), []
    for part in parse_xml(listing.read(path)).iter("{*}issue", "{*}reel"):
        if (address := (part.text or "").strip()) and not listing.find(folder, address):
            findings.append(missing(path_within(folder, address) or address, name_of(path)))
    return [
        Wrapping(producer="newspaper batch", folder=folder, own_files=[path], findings=findings)
    ]


class Mets:
    def __init__(self, listing: Listing, path: str) -> None:
        self.listing, self.path, self.name = listing, path, name_of(path)
        # It may lie in an OAI-PMH response.
        if (root := next(parse_xml(listing.read(path)).iter("{*}mets"), None)) is None:
            raise InputError("This XML is no METS. Export it again.")
        self.root = root
        self.base = folder_of(path)
        is_aside = name_of(self.base).lower() in METS_FOLDERS and folder_of(self.base)
        self.folder = folder_of(self.base) if is_aside else self.base
        self.by_id = {one.get("ID"): one for one in self.root.iterfind(".//*[@ID]")}
        self.fits: list[int] = []
        self.files = self._files()

    def packages(self) -> list[Wrapping]:
        if self._has_type(FOLDER_TYPE):
            return [self._as_list()]
        divisions = list(self._page_divisions(self._physical)) if self._physical is not None else []
        if len(divisions) > limits.PAGES:
            raise InputError(f"This METS has more than {limits.PAGES:,} pages. Split it.")
        package = self._package([self._page(one) for one in divisions])
        uuid = self._our_uuid(package)
        package.contents = list(self._contents(divisions, is_ours=bool(uuid)))[:MOST_SECTIONS]
        mets_records.describe(package, self.root, self._record(package), self._subject)
        # A reel's pictures are of the targets that were filmed to test the camera.
        is_reel = not divisions and self._has_type(TARGET_TYPE)
        if uuid and not self._take_as_ours(package, uuid):
            return [self._as_list()]
        documents = [] if is_reel or uuid else self._whole_files(package)
        package.findings += (*self._absent(package, divisions), *self._of_no_page(package))
        if package.pages or package.file:
            return [package, *documents]
        # One without pictures is of a series, or of a repository's files of other kinds.
        if not is_reel and any(one.file.role == Role.PICTURE for one in self.files.values()):
            raise InputError(
                "This METS has no structMap that puts its files on pages. Export it again."
            )
        return [replace(self._as_list(), producer="", own_files=package.own_files, is_apart=True)]

    def _package(self, pages: list[PackagePage]) -> Package:
        of_pages = Counter(file.path for page in pages for file in page.files)
        texts = [
            path
            for path in (pages[0].present(Role.TEXT) if pages[1:] else ())
            if of_pages[path] == len(pages)
        ]
        for page in pages:
            page.files = [file for file in page.files if file.path not in texts]
        present = (one.file.path for one in self.files.values() if one.file.is_present)
        agents = self.root.iterfind("{*}metsHdr/{*}agent[@OTHERTYPE='SOFTWARE']")
        return Package(
            producer="METS",
            folder=self.folder,
            name=name_of_folder(self.folder) or self.name.partition(".")[0],
            pages=pages,
            lists_pages=True,
            fit=fmean(self.fits or [0]),
            texts=texts,
            own_files=[self.path, *(path for path in present if path not in of_pages)],
            checksums=[one for listed in self.files.values() for one in self._checksums(listed)],
            software=list(dict.fromkeys(one.findtext("{*}name", "") for one in agents)),
        )

    def _our_uuid(self, package: Package) -> str:
        """If Pressmark wrote this METS."""
        is_ours = any(name.startswith("Pressmark ") for name in package.software)
        if is_ours and any(one.address == STATE_FILE for one in self.files.values()):
            with suppress(ValueError):
                return str(UUID(self.root.get("OBJID", "")))
        return ""

    def _take_as_ours(self, package: Package, uuid: str) -> bool:
        """Ours says outright whether one file is the document. False if that cannot be read."""
        package.uuid, package.identifiers = uuid, []
        package.name = self.root.get("LABEL") or package.name
        whole = None if self._physical is None else self._physical.find("{*}div")
        if whole is None or not (listed := self.files.get(next(_file_ids(whole), ""))):
            return True
        package.file = listed.file.path
        package.own_files = [one for one in package.own_files if one != package.file]
        return bool(self.listing[package.file].page_count)

    def _as_list(self) -> Wrapping:
        """It vouches for its files and for the volumes that it points to, and is no document."""
        listed = self.files.values()
        found = Wrapping(producer="METS", folder=self.folder, own_files=[self.path])
        found.checksums = [one for file in listed for one in self._checksums(file)]
        absent = [one.address for one in listed if not one.file.is_present]
        for division in self.root.iter("{*}div"):
            parts = _addresses(division, "mptr")
            absent += (one for one in parts if not self.listing.find(self.base, one, self.folder))
        paths = (path_within(self.base, one, self.folder) for one in absent)
        found.findings = [missing(path, self.name) for path in paths if path]
        return found

    def _has_type(self, form: re.Pattern[str]) -> bool:
        return any(form.search(one.get("TYPE", "")) for one in self.root.iter("{*}div"))

    def _files(self) -> dict[str, Listed]:
        elements = [one for one in self.root.iterfind("{*}fileSec//{*}file") if _addresses(one)]
        hints = {address: _group(one) for one in elements for address in _addresses(one)}
        matches = self.listing.find_all(self.base, hints, self.folder, or_copies=True)
        found = {address: one.path for address, one in matches.items()}
        self.fits = [one.fit for one in matches.values()]
        files = {}
        for element in elements:
            addresses = sorted(_addresses(element), key=is_web_address)
            address = next((one for one in addresses if one in found), addresses[0])
            path = found.get(address) or path_within(self.base, address, self.folder) or address
            file = PageFile(path, self._role(element, path), _group(element), address in found)
            files[element.get("ID", address)] = Listed(element, address, file)
        return files

    def _role(self, element: Element, path: str) -> Role:
        kind = element.get("MIMETYPE", "").lower()
        if self.listing[path].page_count or suffix(path) in DOCUMENT_SUFFIXES:
            return Role.PICTURE
        if may_be_text(path) or TEXT_TYPE.search(kind) or TEXT_TYPE.search(_group(element)):
            return Role.TEXT
        is_picture = kind.startswith("image/") or kind == "application/pdf"
        return Role.PICTURE if is_picture or not (kind or suffix(path)) else Role.OTHER

    def _checksums(self, listed: Listed) -> Iterator[Checksum]:
        """A file that an address was matched with may be another size or format of its picture."""
        element, path = listed.element, listed.file.path
        if is_web_address(listed.address):
            is_same = listed.address.endswith(path.removeprefix(self.folder))
        else:
            is_same = suffix(listed.address) == suffix(path)
        if not (listed.file.is_present and is_same):
            return
        yield from stated(
            path, element.get("CHECKSUMTYPE", ""), element.get("CHECKSUM", ""), self.name
        )
        for section in self._referred(element, "ADMID", "MDID"):
            # Further objects in a section are those that this file was made from.
            premis = next(section.iter("{*}objectCharacteristics"), None)
            for fixity in () if premis is None else premis.iter("{*}fixity"):
                algorithm = fixity.findtext("{*}messageDigestAlgorithm", "")
                yield from stated(
                    path, algorithm, fixity.findtext("{*}messageDigest", ""), self.name
                )

    def _referred(self, element: Element, *attributes: str) -> list[Element]:
        ids = (one for name in attributes for one in element.get(name, "").split())
        return [self.by_id[one] for one in ids if one in self.by_id]

    def _map(self, kind: str) -> Element | None:
        maps = self.root.iter("{*}structMap")
        return next((one for one in maps if one.get("TYPE", "").lower() == kind), None)

    @cached_property
    def _physical(self) -> Element | None:
        maps = [self._map("physical"), *self.root.iter("{*}structMap")]
        return next((m for m in maps if m is not None and m.find(".//{*}fptr") is not None), None)

    def _page_divisions(self, parent: Element) -> Iterator[Element]:
        for division in _in_order(parent.findall("{*}div")):
            kind, own = division.get("TYPE", ""), set(_file_ids(division))
            if TARGET_TYPE.search(kind):
                continue
            # A page's own divisions are areas of it, and a book's bring files of their own.
            parts = list(division.iterdescendants("{*}div"))
            inner = {one for part in parts for one in _file_ids(part)}
            roles = {self.files[one].file.role for one in own if one in self.files}
            is_called_page = PAGE_TYPE.search(kind) and not any(
                PAGE_TYPE.search(part.get("TYPE", "")) for part in parts
            )
            if is_called_page or (Role.PICTURE in roles and inner <= own):
                yield division
            else:
                yield from self._page_divisions(division)

    def _page(self, division: Element) -> PackagePage:
        ids = dict.fromkeys(one for part in division.iter("{*}div") for one in _file_ids(part))
        files = _with_parts_apart([self.files[one].file for one in ids if one in self.files])
        files.sort(key=lambda file: file.role == Role.TEXT and bool(BEST_TEXT.search(file.group)))
        printed = (
            one.findtext(".//{*}detail[@type='page number']/{*}number")
            for one in self._referred(division, "DMDID", "MDID")
        )
        label = division.get("ORDERLABEL") or next(filter(None, printed), division.get("LABEL", ""))
        label = "" if NO_LABEL.fullmatch(label) else " ".join(label.split())
        return PackagePage(files, label, division.get("ID", ""))

    def _whole_files(self, package: Package) -> list[Package]:
        """Where no page has a picture of its own, a PDF or TIFF of many pages is the document.

        So it is where a repository has a division for each file. Any further ones are given back.
        """
        listing, pages = self.listing, package.pages
        files = (one.file.path for one in self.files.values() if one.file.role == Role.PICTURE)
        wholes = [
            one
            for one in dict.fromkeys(files)
            if listing[one].page_count and not listing[one].is_image
        ]
        pictures = {path for page in pages for path in page.present(Role.PICTURE)}
        is_by_file = not self._has_type(PAGE_TYPE) and len(pictures) > 1
        is_by_file = is_by_file and any(listing[path].page_count > 1 for path in pictures)
        has_own = any(
            listing[one].page_count == 1 and (pages[1:] or listing[one].is_image)
            for one in pictures
        )
        if not wholes or (has_own and not is_by_file):
            return []
        # Only then can the pages' labels and texts be given to its pages.
        fitting = [
            one for one in wholes if listing[one].page_count == len(pages) and not is_by_file
        ]
        if not fitting and len(pages) > len(wholes) and package.has_content and not is_by_file:
            return []
        package.file, further = (fitting[0], []) if fitting else (wholes[0], wholes[1:])
        if not fitting:
            package.name = name_of(package.file)
            package.own_files += (
                one.path for page in pages for one in page.files if one.is_present
            )
            package.pages, package.contents = [], []
        package.own_files = [
            one for one in package.own_files if one not in (package.file, *further)
        ]
        return [Package(folder=self.folder, name=name_of(one), file=one) for one in further]

    def _absent(self, package: Package, divisions: list[Element]) -> Iterator[Finding]:
        """A METS for the web has addresses of many sizes. They count if their group was sent."""
        numbers = {
            file.path: number for number, page in enumerate(package.pages, 1) for file in page.files
        }
        sent = {one.file.group for one in self.files.values() if one.file.is_present}
        bare = {
            number
            for number, page in enumerate(package.pages, 1)
            if not (package.file or page.present(Role.PICTURE))
        }
        reported = set()
        for listed in sorted(self.files.values(), key=lambda one: is_web_address(one.address)):
            file, is_remote = listed.file, is_web_address(listed.address)
            number = numbers.get(file.path)
            is_needed = file.role == Role.PICTURE and number in bare and number not in reported
            if not file.is_present and (
                is_needed or not is_remote or (file.group in sent and file.role == Role.TEXT)
            ):
                if file.role == Role.PICTURE:
                    reported.add(number)
                yield self._missing(listed, number)
        for number, division in enumerate(divisions if package.pages else (), 1):
            unknown = [one for one in _file_ids(division) if one not in self.by_id]
            # In one of ours, a page without a picture is as it was, and no fault of the METS.
            if unknown or (number in bare and number not in reported and not package.uuid):
                what = (
                    f"the file “{unknown[0][:100]}”, which it does not list"
                    if unknown
                    else "no picture"
                )
                message = f"For this page it names {what}. Correct the METS."
                yield Finding(Kind.MISSING, self.path, message, number)

    def _of_no_page(self, package: Package) -> Iterator[Finding]:
        """Those in a group whose other files are pages'."""
        groups = {(file.group, file.role) for page in package.pages for file in page.files}
        pointed_at = {one for division in self.root.iter("{*}div") for one in _file_ids(division)}
        placed = {self.files[one].file for one in pointed_at if one in self.files}
        for file in (one.file for one in self.files.values() if one.file not in placed):
            is_whole = self.listing[file.path].page_count > 1
            if file.is_present and (file.group, file.role) in groups and not is_whole:
                message = (
                    f"It belongs to no page in {self.name}. Link it to its page, or leave it out."
                )
                yield Finding(Kind.UNLISTED, file.path, message)

    def _missing(self, listed: Listed, page: int | None) -> Finding:
        is_remote = is_web_address(listed.address)
        if is_remote or path_within(self.base, listed.address, self.folder):
            return missing(listed.file.path, self.name, page, is_remote=is_remote)
        message = (
            f"{self.name} puts this file outside the package, where nothing is opened. "
            "Send it inside the package."
        )
        return Finding(Kind.MISSING, listed.file.path, message, page)

    @cached_property
    def _subject(self) -> Element | None:
        """The division that is this document. Those above it are its series or newspaper."""
        for structure in self._map("logical"), self._physical:
            division = None if structure is None else structure.find("{*}div")
            while division is not None:
                inner = [one for one in division.findall("{*}div") if one.find("{*}mptr") is None]
                has_record = bool(self._referred(division, "DMDID", "MDID"))
                if has_record and not (division.find("{*}mptr") is not None and inner):
                    return division
                division = inner[0] if len(inner) == 1 else None
        logical = self._map("logical")
        return None if logical is None else logical.find("{*}div")

    def _record(self, package: Package) -> Element | None:
        sections = [] if self._subject is None else self._referred(self._subject, "DMDID", "MDID")
        if not sections:
            of_parts = {
                one
                for division in self.root.iterfind(".//{*}div/{*}div")
                for one in self._referred(division, "DMDID", "MDID")
            }
            described = self.root.iter("{*}dmdSec", "{*}md")
            sections = [one for one in described if one not in of_parts]
        # docWorks describes the print, and apart from it the scan and the collection.
        sections.sort(key=lambda one: bool(re.search("(?i)elec|collection", one.get("ID", ""))))
        for section in sections:
            holder, source = section.find("{*}mdWrap/{*}xmlData"), self.path
            for address in _addresses(section, "mdRef"):
                if file := self.listing.find(self.base, address, self.folder):
                    package.own_files.append(file)
                    with suppress(InputError):
                        holder, source = parse_xml(self.listing.read(file)), file
            if holder is not None and (record := mets_records.record_in(holder)) is not None:
                package.record_path = source
                return record
        return None

    def _contents(self, pages: list[Element], *, is_ours: bool) -> Iterator[Section]:
        if self._subject is None:
            return
        numbers = {one: n for n, page in enumerate(pages, 1) for one in _ids_of_page(page)}
        linked = defaultdict(list)
        for link in self.root.iter("{*}smLink"):
            linked[link.get(f"{XLINK}from")].append(link.get(f"{XLINK}to", ""))
        for group in self.root.iter("{*}smLinkGrp"):
            ends = [one.lstrip("#") for one in _addresses(group, "smLocatorLink")]
            linked[next(iter(ends), "")] += ends[1:]

        def sections(parent: Element, level: int) -> Iterator[Section]:
            for division in _in_order(parent.findall("{*}div")):
                if division in physical:
                    continue
                # Ours links a section to the page that it begins on, wherever its parts lie.
                parts = [division] if is_ours else list(division.iter("{*}div"))
                ends = (
                    one for part in parts for one in (*linked[part.get("ID")], *_file_ids(part))
                )
                page = min((numbers[one] for one in ends if one in numbers), default=None)
                records = self._referred(division, "DMDID", "MDID")
                title = mets_records.title_of(
                    division, records, is_linked=bool(linked[division.get("ID")])
                )
                if title:
                    yield Section(level, title, page)
                yield from sections(division, level + bool(title))

        physical = set(pages)
        yield from sections(self._subject, 0)


def _with_parts_apart(files: list[PageFile]) -> list[PageFile]:
    """A book may itself be named so, and then all of a page's pictures are."""
    pictures = [one for one in files if one.role == Role.PICTURE]
    parts = [one for one in pictures if PART_OF_PAGE.search(name_of(one.path))]
    if len(parts) == len(pictures):
        parts = [one for one in parts if one.group.startswith("OCR-D")]
    return [one._replace(role=Role.OTHER) if one in parts else one for one in files]


def _ids_of_page(page: Element) -> Iterator[str]:
    yield from (one.get("ID", "") for one in page.iter("{*}div") if one.get("ID"))
    yield from _file_ids(page)


def _addresses(element: Element, tag: str = "FLocat") -> list[str]:
    places = element.iterfind(f"{{*}}{tag}")
    found = (one.get(f"{XLINK}href") or one.get("LOCREF") or one.get("href") for one in places)
    return [address.strip() for address in found if address and address.strip()]


def _group(file: Element) -> str:
    holders = (file, *file.iterancestors("{*}fileGrp"))
    return next(filter(None, (one.get("USE") for one in holders)), "")


def _file_ids(division: Element) -> Iterator[str]:
    for pointer in division.iterfind("{*}fptr"):
        yield from filter(None, (one.get("FILEID") for one in pointer.iter()))


def _in_order(divisions: list[Element]) -> list[Element]:
    with suppress(ValueError):
        return sorted(divisions, key=lambda one: int(one.get("ORDER", "")))
    return divisions
