"""The files of a delivery, by their relative paths. A package can name no file but these."""

import posixpath
import re
import sys
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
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
# The fit of an address that leads straight to its file.
EXACT = 1000
# Among more files of one name than this, an address that does not tell them apart means none.
MOST_NAMESAKES = 50


class Match(NamedTuple):
    path: str
    fit: int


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
        self._present = sorted(
            one for one in self.entries if self.has(one) and not is_system_file(one)
        )
        self._folded = {path.casefold(): path for path in self._present}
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
        """At any depth."""
        return self.starting(joined(folder, ""))

    def starting(self, prefix: str) -> list[str]:
        """Without system files and those that did not come."""
        return _starting(self._present, prefix)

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
        self, folder: str, addresses: Mapping[str, str], root: str, *, or_copies: bool
    ) -> dict[str, Match]:
        """By address, the files that came. `addresses` has a hint for each: a folder's name.

        One that leads nowhere is matched by its last parts, among the files that are left.
        `or_copies` lets a picture on another machine stand for the same in another format.
        """
        exact = ((one, self.find(folder, one, root)) for one in addresses)
        found = {address: Match(path, EXACT) for address, path in exact if path}
        taken, offers = {one.path for one in found.values()}, []
        for address in (one for one in addresses if one not in found):
            parts = _parts_of(address)
            free = (
                one
                for one in self._named(parts, root)
                if one not in taken and one not in self.claimed
            )
            fits = [
                Match(one, _fit(address, parts, addresses[address], one, or_copies)) for one in free
            ]
            best_fit = max((one.fit for one in fits), default=0)
            best = [one for one in fits if one.fit == best_fit > 0]
            # Copies in two formats are one page. Files in two folders may be of two books.
            if len({folder_of(one.path) for one in best}) == 1:
                offers.append((address, best[-1]))
        for address, match in sorted(offers, key=lambda offer: -offer[1].fit):
            if match.path not in taken:
                found[address] = match
                taken.add(match.path)
        return found

    def _named(self, parts: list[str], root: str) -> list[str]:
        name, prefix = name_of_page(parts[-1]), joined(root, "")
        found = _starting(self._by_ending.get(name, []), prefix)
        if len(found) > MOST_NAMESAKES:
            found = _starting(self._by_ending.get("/".join([*parts[-2:-1], name]), []), prefix)
        return found if len(found) <= MOST_NAMESAKES else []

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        """By `name_of_page`, alone and after the name of its folder."""
        index = defaultdict(list)
        for path in self._present:
            index[name := name_of_page(path)].append(path)
            index[f"{name_of(folder_of(path)).casefold()}/{name}"].append(path)
        return index


def _starting(paths: list[str], prefix: str) -> list[str]:
    """They are sorted."""
    return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + chr(sys.maxunicode))]


def _parts_of(address: str) -> list[str]:
    if is_web_address(address):
        address = re.split("[?#]", address)[0].rstrip("/")
        address = image[1] if (image := IIIF_IMAGE.fullmatch(address)) else address
    parts = unquote(_as_path(address)).casefold().split("/")
    return [part for part in parts if part not in ("", ".")] or [""]


def _fit(address: str, parts: list[str], hint: str, path: str, or_copies: bool) -> int:
    """How well a file with the address's name fits it; 0 for not at all."""
    own = path.casefold().split("/")
    folders = len(posixpath.commonprefix([parts[-2::-1], own[-2::-1]]))
    is_elsewhere = is_web_address(address) or ABSOLUTE.match(_as_path(address))
    # A server may give a file under its bare name, and so may the name of a checksum's file.
    is_bare = not suffix(parts[-1]) and (is_elsewhere or not parts[1:])
    is_copy = or_copies and is_elsewhere and {suffix(parts[-1]), suffix(path)} <= IMAGE_SUFFIXES
    is_same = parts[-1] == own[-1]
    if not (is_same or is_bare or is_copy) or not (is_elsewhere or folders == len(parts) - 1):
        return 0
    is_hinted = bool(hint) and hint.casefold() in own
    return 1 + 8 * folders + 4 * is_same + 2 * is_hinted + (suffix(path) in IMAGE_SUFFIXES)
