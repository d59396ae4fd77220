"""A package: which document a set of files makes."""

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from engine.packages.findings import Finding, Kind, once_each
from engine.reading.sections import Section

# Beside the METS of a package that Pressmark wrote.
STATE_FILE = "pressmark.jsonl"


class Role(StrEnum):
    PICTURE = "picture"
    TEXT = "text"
    OTHER = "other"


class PageFile(NamedTuple):
    # Where it is in the delivery, or where it was to be.
    path: str
    role: Role
    # A METS file group.
    group: str = ""
    is_present: bool = True


class Checksum(NamedTuple):
    path: str
    # As hashlib names it.
    algorithm: str
    digest: str
    # The name of the file that states it.
    stated_in: str

    @property
    def expected(self) -> str:
        return f"{self.algorithm} {self.digest}"


@dataclass
class PackagePage:
    # Of its texts, the last is the best.
    files: list[PageFile]
    label: str = ""
    id: str = ""

    def present(self, role: Role) -> list[str]:
        return [file.path for file in self.files if file.role == role and file.is_present]

    @property
    def names(self) -> list[str]:
        """Those of its pictures, whether or not they came, or else those of its other files."""
        pictures = [file for file in self.files if file.role == Role.PICTURE]
        return [file.path.rpartition("/")[2] for file in pictures or self.files]


@dataclass(kw_only=True)
class Wrapping:
    """What speaks of the files below a folder and is no document: a bag, a checksum list."""

    # What it is, for a reader.
    producer: str = ""
    folder: str
    # Kept with each document that it concerns.
    own_files: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)
    checksums: list[Checksum] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    # Whether its files are no part of the documents below it, as a reel's targets are not.
    is_apart: bool = False

    @property
    def source(self) -> str:
        """The file that it was read from, which is the first of its own."""
        return next(iter(self.own_files), "")

    def paths(self) -> Iterator[str]:
        return iter(self.own_files)


@dataclass(kw_only=True)
class Package(Wrapping):
    name: str
    # The one PDF or image that is the whole document. Without it, the pages make a volume.
    file: str = ""
    pages: list[PackagePage] = field(default_factory=list)
    # Whether it states its pages and their order, which otherwise follow from their names.
    lists_pages: bool = False
    # How surely its addresses mean the files that were found for them.
    fit: float = 0
    # Pictures that by their names are pages, but did not come or cannot be read.
    lacking: list[str] = field(default_factory=list)
    # Files that a manifest vouches for and that did not come, so an earlier copy will not do.
    promised: list[str] = field(default_factory=list)
    # Each holds the text of all the pages.
    texts: list[str] = field(default_factory=list)
    contents: list[Section] = field(default_factory=list)
    # MODS, Dublin Core or MARCXML.
    record: str = ""
    record_path: str = ""
    # The programs that made its files, as it names them: "ocrd-tesserocr-recognize v0.8.3".
    software: list[str] = field(default_factory=list)
    # Only if Pressmark wrote it, with a STATE_FILE: the UUID that its document had.
    uuid: str = ""

    def paths(self) -> Iterator[str]:
        """Also of the files that did not come."""
        yield from filter(None, [self.file])
        yield from (file.path for page in self.pages for file in page.files)
        yield from (*self.lacking, *self.texts, *self.own_files)

    def relative(self, path: str) -> str:
        """The same in every delivery of it. A bag's manifests lie above its METS."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}")

    @property
    def has_content(self) -> bool:
        pages = (page.present(Role.PICTURE) or page.present(Role.TEXT) for page in self.pages)
        return bool(self.file or self.texts or any(pages))

    def add_findings(self, findings: Iterable[Finding] = ()) -> None:
        """Each gets its page. A bag and its METS may say the same, which then stands once."""
        numbers = {file.path: n for n, page in enumerate(self.pages, 1) for file in page.files}
        placed = (
            replace(one, page=one.page or numbers.get(one.path))
            for one in (*self.findings, *findings)
        )
        self.findings = once_each(placed)

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        """From what `dataclasses.asdict` gave, by way of JSON."""
        package = cls(**plain)
        package.checksums = [Checksum(*one) for one in plain["checksums"]]
        package.contents = [Section(*one) for one in plain["contents"]]
        package.findings = [
            Finding(**one | {"kind": Kind(one["kind"])}) for one in plain["findings"]
        ]
        package.pages = [PackagePage(**one) for one in plain["pages"]]
        for page in package.pages:
            page.files = [PageFile(*one)._replace(role=Role(one[1])) for one in page.files]
        return package


@dataclass
class Delivery:
    packages: list[Package]
    # Those of files that are no package's.
    checksums: list[Checksum]
    findings: list[Finding]
