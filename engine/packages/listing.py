"""The files of a delivery, by their relative paths. A package can name no file but these."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from engine.errors import InputError
from engine.reading.names import IMAGE_SUFFIXES, clean_path, is_system_file, suffix
from engine.reading.text import read_bytes
from engine.text.sidecars import name_of_page

WEB_ADDRESS = re.compile(r"(?i)(?!file:)[a-z][a-z0-9+.-]+:")
ABSOLUTE = re.compile(r"(?i)/|[a-z]:/")
FILE_SCHEME = re.compile(r"(?i)^file:(//)?")
# The identifier, and then a region, size, rotation and quality.
IIIF_IMAGE = re.compile(r"(.+)(?:/[^/]+){3}/(?:default|native|color|gray|bitonal)\.\w+")


@dataclass(frozen=True, slots=True)
class Entry:
    path: str
    # None if its content is not at hand, as a system file's is not.
    file: Path | None = None
    sha256: str = ""
    # Of a PDF or an image that can be read.
    page_count: int = 0
    is_pdf: bool = False
    # Of its first page.
    area: float = 0
    is_archive: bool = False
    # Why it cannot be read, or why it did not come.
    fault: str = ""
    is_absent: bool = False

    @property
    def is_image(self) -> bool:
        return self.page_count == 1 and not self.is_pdf

    @property
    def is_lacking_image(self) -> bool:
        return not self.page_count and suffix(self.path) in IMAGE_SUFFIXES


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def is_web_address(address: str) -> bool:
    return bool(WEB_ADDRESS.match(address))


def path_within(folder: str, address: str, root: str | None = None) -> str | None:
    """Where a relative address leads from `folder`, unless that is out of `root`."""
    address, root = _as_path(address), folder if root is None else root
    if is_web_address(address) or ABSOLUTE.match(address):
        return None
    path = posixpath.normpath(joined(folder, address))
    is_within = path.startswith(joined(root, "")) and path.partition("/")[0] not in (".", "..")
    return clean_path(path) if is_within else None


def _as_path(address: str) -> str:
    return FILE_SCHEME.sub("", address.strip().replace("\\", "/"))


class Listing:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = {entry.path: entry for entry in entries}
        self._sorted = sorted(self.entries)
        self._folded = {path.casefold(): path for path in self._sorted}
        # Those that a package has taken.
        self.claimed: set[str] = set()
        # By folder, those that were to come.
        self.absent: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries.values():
            if entry.is_absent:
                self.absent[folder_of(entry.path)].append(entry)

    def expect(self, path: str) -> None:
        if path not in self.entries:
            self.entries[path] = Entry(path, is_absent=True)
            self.absent[folder_of(path)].append(self.entries[path])

    def __getitem__(self, path: str) -> Entry:
        return self.entries.get(path) or Entry(path, is_absent=True)

    def has(self, path: str) -> bool:
        return not self[path].is_absent

    def read(self, path: str) -> bytes:
        if not (file := self[path].file):
            raise InputError(self[path].fault or "This file is not at hand.")
        return read_bytes(file)

    def below(self, folder: str) -> list[str]:
        """At any depth, without system files and those that did not come."""
        # "0" is the character after "/".
        start, end = (bisect_left(self._sorted, folder + one) for one in "/0")
        paths = self._sorted[start:end] if folder else self._sorted
        return [path for path in paths if self.has(path) and not is_system_file(path)]

    def within(self, folder: str) -> list[str]:
        return [path for path in self.below(folder) if folder_of(path) == folder]

    def find(self, folder: str, address: str, root: str | None = None) -> str | None:
        """The file at a relative address. Windows does not mind letter case, so nor do we."""
        for spelling in dict.fromkeys([address, unquote(address)]):
            if path := path_within(folder, spelling, root):
                for found in path, self._folded.get(path.casefold(), ""):
                    if self.has(found):
                        return found
        return None

    def find_all(
        self, folder: str, addresses: Mapping[str, str], root: str | None = None
    ) -> dict[str, str]:
        """By address, the files that came. `addresses` has a hint for each: a folder's name.

        One that leads nowhere is matched by its last part, among the files that are left.
        """
        found = {one: path for one in addresses if (path := self.find(folder, one, root))}
        if len(found) == len(addresses):
            return found
        taken, by_name = set(found.values()), defaultdict(list)
        for path in self.below(folder if root is None else root):
            if path not in taken and path not in self.claimed:
                by_name[name_of_page(path)].append(path)
        offers = []
        for address in (one for one in addresses if one not in found):
            parts = _parts_of(address)
            fits = (
                (_fit(address, parts, addresses[address], one), one)
                for one in by_name.get(name_of_page(parts[-1]), ())
            )
            ranked = sorted((fit for fit in fits if fit[0]), reverse=True)
            # Copies in two formats are one page. Files in two folders may be of two books.
            best = [path for fit, path in ranked if fit == ranked[0][0]]
            if len(set(map(folder_of, best))) == 1:
                offers.append((ranked[0][0], address, best[0]))
        for _, address, path in sorted(offers, key=lambda offer: -offer[0]):
            if path not in taken:
                found[address] = path
                taken.add(path)
        return found


def _parts_of(address: str) -> list[str]:
    if is_web_address(address):
        address = re.split("[?#]", address)[0].rstrip("/")
        address = image[1] if (image := IIIF_IMAGE.fullmatch(address)) else address
    parts = unquote(_as_path(address)).casefold().split("/")
    return [part for part in parts if part not in ("", ".")] or [""]


def _fit(address: str, parts: list[str], hint: str, path: str) -> int:
    """How well a file with the address's name fits it; 0 for not at all."""
    own = path.casefold().split("/")
    common = len(posixpath.commonprefix([parts[::-1], own[::-1]]))
    if is_web_address(address):
        # A server may give a file under its bare name, or a picture in another format.
        endings = {suffix(parts[-1]), suffix(path)}
        if not (common or not suffix(parts[-1]) or endings <= IMAGE_SUFFIXES):
            return 0
    elif common < (1 if ABSOLUTE.match(_as_path(address)) else len(parts)):
        return 0
    is_hinted = bool(hint) and hint.casefold() in own
    return 1 + 4 * common + 2 * is_hinted + (suffix(path) in IMAGE_SUFFIXES)
