"""The files that a METS lists: where each is in the delivery, what it is, and what is amiss."""

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from statistics import fmean

from engine.packages.checksums import stated
from engine.packages.findings import Finding, Kind, missing
from engine.packages.listing import Listing, folder_of, is_web_address, name_of, path_within
from engine.packages.mets.structure import Structure, addresses, all_file_ids
from engine.packages.package import Checksum, PackagePage, PageFile, Role
from engine.reading.names import DOCUMENT_SUFFIXES, suffix
from engine.text.formats.markup import Element
from engine.text.sidecars import may_be_text

# A METS in one of these describes the folder above.
METS_FOLDERS = frozenset({"metadata", "mets", "meta", "xml"})
TEXT_TYPE = re.compile(r"(?i)alto|hocr|page\+xml|^text/|^application/xml|^fulltext$|^ocr$")
# The text that a library stands by, among those of a workspace's many steps.
BEST_TEXT = re.compile(r"(?i)(?:^|[\W_])(?:gt|fulltext)(?:$|[\W_])")
# OCR-D names the picture of a region or line for that part of its page.
PART_OF_PAGE = re.compile(r"(?i)[\W_](?:region|block|line|word|glyph)[\W_]?\d|_r\d+_?l\d|_line\b")


@dataclass
class Listed:
    element: Element
    address: str
    file: PageFile


class Files:
    def __init__(self, listing: Listing, mets_path: str, structure: Structure) -> None:
        self._listing, self._name, self._structure = listing, name_of(mets_path), structure
        self._base = base = folder_of(mets_path)
        is_aside = name_of(base).lower() in METS_FOLDERS and folder_of(base)
        self.folder = folder_of(base) if is_aside else base
        elements = list(filter(addresses, structure.root.iterfind("{*}fileSec//{*}file")))
        hints = {address: _group(one) for one in elements for address in addresses(one)}
        self._matches = listing.find_all(base, hints, self.folder, or_copies=True)
        self.fit = fmean([one.fit for one in self._matches.values()] or [0])
        listed = map(self._listed, elements)
        self.by_id = {one.element.get("ID", one.address): one for one in listed}

    def __iter__(self) -> Iterator[PageFile]:
        return (one.file for one in self.by_id.values())

    def find(self, address: str) -> str | None:
        return self._listing.find(self._base, address, self.folder)

    def _path_meant(self, address: str) -> str | None:
        """None if it leads out of the package."""
        return path_within(self._base, address, self.folder)

    def _listed(self, element: Element) -> Listed:
        places = sorted(addresses(element), key=is_web_address)
        address = next((one for one in places if one in self._matches), places[0])
        match = self._matches.get(address)
        path = match.path if match else self._path_meant(address) or address
        file = PageFile(path, self._role(element, path), _group(element), match is not None)
        return Listed(element, address, file)

    def _role(self, element: Element, path: str) -> Role:
        kind = element.get("MIMETYPE", "").lower()
        if self._listing[path].page_count or suffix(path) in DOCUMENT_SUFFIXES:
            return Role.PICTURE
        if may_be_text(path) or TEXT_TYPE.search(kind) or TEXT_TYPE.search(_group(element)):
            return Role.TEXT
        is_picture = kind.startswith("image/") or kind == "application/pdf"
        return Role.PICTURE if is_picture or not (kind or suffix(path)) else Role.OTHER

    def picture_ids(self) -> set[str]:
        return {id for id, one in self.by_id.items() if one.file.role == Role.PICTURE}

    def of_page(self, division: Element) -> list[PageFile]:
        """Its best text comes last."""
        files = _with_parts_apart(self._among(dict.fromkeys(all_file_ids(division))))
        return sorted(files, key=lambda f: f.role == Role.TEXT and bool(BEST_TEXT.search(f.group)))

    def _among(self, ids: Iterable[str]) -> list[PageFile]:
        return [self.by_id[one].file for one in ids if one in self.by_id]

    def checksums(self) -> list[Checksum]:
        return [one for listed in self.by_id.values() for one in self._checksums(listed)]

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
            path, element.get("CHECKSUMTYPE", ""), element.get("CHECKSUM", ""), self._name
        )
        for section in self._structure.referred(element, "ADMID", "MDID"):
            # Further objects in a section are those that this file was made from.
            premis = next(section.iter("{*}objectCharacteristics"), None)
            for fixity in () if premis is None else premis.iter("{*}fixity"):
                algorithm = fixity.findtext("{*}messageDigestAlgorithm", "")
                yield from stated(
                    path, algorithm, fixity.findtext("{*}messageDigest", ""), self._name
                )

    def absent_from_list(self) -> list[Finding]:
        """Of its files, and of the volumes that it points to."""
        absent = [one.address for one in self.by_id.values() if not one.file.is_present]
        for division in self._structure.root.iter("{*}div"):
            absent += (one for one in addresses(division, "mptr") if not self.find(one))
        return [missing(path, self._name) for path in map(self._path_meant, absent) if path]

    def absent(
        self, pages: list[PackagePage], bare: Set[int]
    ) -> Iterator[tuple[PageFile, Finding]]:
        """A METS for the web has addresses of many sizes. They count if their group was sent.

        One also counts for each of the `bare` pages, which have no picture.
        """
        numbers = {file.path: n for n, page in enumerate(pages, 1) for file in page.files}
        sent, unexplained = {file.group for file in self if file.is_present}, set(bare)
        for listed in sorted(self.by_id.values(), key=lambda one: is_web_address(one.address)):
            file, is_remote = listed.file, is_web_address(listed.address)
            number, is_picture = numbers.get(file.path, 0), file.role == Role.PICTURE
            is_needed = is_picture and number in unexplained
            if not file.is_present and (
                is_needed or not is_remote or (file.group in sent and file.role == Role.TEXT)
            ):
                if is_picture:
                    unexplained.discard(number)
                yield file, self._missing(listed, number or None)

    def _missing(self, listed: Listed, page: int | None) -> Finding:
        is_remote = is_web_address(listed.address)
        if is_remote or self._path_meant(listed.address):
            return missing(listed.file.path, self._name, page, is_remote=is_remote)
        message = (
            f"{self._name} puts this file outside the package, where nothing is opened. "
            "Send it inside the package."
        )
        return Finding(Kind.MISSING, listed.file.path, message, page)

    def of_no_page(self, pages: list[PackagePage]) -> Iterator[Finding]:
        """Those in a group whose other files are pages'."""
        groups = {(file.group, file.role) for page in pages for file in page.files}
        placed = set(self._among(all_file_ids(self._structure.root)))
        for file in (one for one in self if one not in placed):
            is_whole = self._listing[file.path].page_count > 1
            if file.is_present and (file.group, file.role) in groups and not is_whole:
                message = (
                    f"It belongs to no page in {self._name}. Link it to its page, or leave it out."
                )
                yield Finding(Kind.UNLISTED, file.path, message)


def _with_parts_apart(files: list[PageFile]) -> list[PageFile]:
    """A book may itself be named so, and then all of a page's pictures are."""
    pictures = [one for one in files if one.role == Role.PICTURE]
    parts = [one for one in pictures if PART_OF_PAGE.search(name_of(one.path))]
    if len(parts) == len(pictures):
        parts = [one for one in parts if one.group.startswith("OCR-D")]
    return [one._replace(role=Role.OTHER) if one in parts else one for one in files]


def _group(file: Element) -> str:
    holders = (file, *file.iterancestors("{*}fileGrp"))
    return next(filter(None, (one.get("USE") for one in holders)), "")
