"""Bags and checksum lists, and whether files are as these say."""

import csv
import hashlib
import re
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.errors import InputError
from engine.packages.findings import Finding, Kind, missing, unlisted
from engine.packages.listing import Entry, Listing, folder_of, joined, name_of, path_within
from engine.packages.package import Checksum, Wrapping
from engine.reading.names import (
    DOCUMENT_SUFFIXES,
    SIDECAR_SUFFIXES,
    TABLE_SUFFIXES,
    is_system_file,
    suffix,
)
from engine.reading.text import decode

CHUNK_BYTES = 1 << 20
BY_LENGTH = {32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}
RUNNING_SUMS = {"crc32": zlib.crc32, "adler32": zlib.adler32}
ALGORITHM = r"(?:md5|sha-?(?:1|224|256|384|512))"
LIST_NAME = re.compile(
    rf"(?i).*\.{ALGORITHM}(?:sums?)?(?:\.txt)?"
    rf"|(?:.*[\W_])?(?:{ALGORITHM}(?:sums?)?|checksums?|hashes|fixity|manifest)(?:[\W_].*)?\.(?:txt|csv|tsv)"
    rf"|{ALGORITHM}sums?|checksums?"
)
DIGEST = r"(?P<digest>(?:[0-9a-f]{8}){4,16})"
# As md5sum writes a line, as BSD does, and with the name first.
LINE_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\\?{DIGEST}(?:\s+\*?(?P<name>.+))?",
        rf"{ALGORITHM} ?\((?P<name>.+)\) ?= ?{DIGEST}",
        rf"(?P<name>[^\t,;]*[^\s,;:]):?\s+{DIGEST}",
    )
]
# In a row, these tell a file from a person or a program that is also named there.
KNOWN_SUFFIXES = DOCUMENT_SUFFIXES | SIDECAR_SUFFIXES | TABLE_SUFFIXES | {".zip"}
FILE_NAME = re.compile(r".*\.[A-Za-z]\w{0,7}")
# A list in one of these is of the folder above.
LIST_FOLDER = re.compile(rf"(?i){ALGORITHM}s?|checksums?|hashes|fixity|manifests?|meta(?:data)?")
TAG_FILE = re.compile(r"(?:bagit|bag-info|package-info|fetch|(?:tag)?manifest-\w+)\.txt")
BAG_NAMES = ("External-Identifier", "Ocrd-Identifier", "Internal-Sender-Identifier")


def stated(path: str, algorithm: str, digest: str, source: str) -> list[Checksum]:
    """Empty if the algorithm is not one that can be checked."""
    digest = digest.strip().lower()
    algorithm = algorithm.strip().lower().replace("-", "") or BY_LENGTH.get(len(digest), "")
    is_known = algorithm in RUNNING_SUMS or algorithm in hashlib.algorithms_guaranteed
    can_check = digest and is_known and not algorithm.startswith("shake")
    return [Checksum(path, algorithm, digest, name_of(source))] if can_check else []


def _expecting(finding: Finding, algorithm: str, digest: str) -> Finding:
    known = stated(finding.path, algorithm, digest, "")
    return replace(finding, expected=known[0].expected) if known else finding


def read_bag(listing: Listing, path: str) -> list[Wrapping]:
    folder = folder_of(path)
    payload = joined(folder, "data")
    tags = [one for one in listing.below(folder) if not one.startswith(f"{payload}/")]
    if not folder:
        # Whatever else was dropped with it is not the bag's.
        tags = [one for one in tags if TAG_FILE.fullmatch(one)]
    found = Wrapping(producer="bag", folder=folder)
    found.own_files = [one for one in tags if suffix(one) not in DOCUMENT_SUFFIXES]
    known = [one for one in tags if folder_of(one) == folder and TAG_FILE.fullmatch(name_of(one))]
    try:
        bag, to_fetch = _opened(listing, known)
    except InputError as refusal:
        # Its manifests may be sound all the same.
        info = joined(folder, "bag-info.txt")
        bag, to_fetch = _opened(listing, [one for one in known if one != info])
        message = str(refusal).replace("This bag cannot be checked", "This cannot be read")
        found.findings.append(Finding(Kind.UNREADABLE, info, message))
    names = (bag.info.get(name) for name in BAG_NAMES)
    found.identifiers = [name for name in names if isinstance(name, str)][:1]
    listed = set()
    for name, digests in bag.entries.items():
        kind = "manifest" if name.startswith("data/") else "tagmanifest"
        if file := listing.find(folder, name):
            listed.add(file)
            for algorithm, digest in digests.items():
                found.checksums += stated(file, algorithm, digest, f"{kind}-{algorithm}.txt")
        elif not is_system_file(name):
            where = path_within(folder, name) or name
            finding = missing(where, f"The bag's {kind}", is_remote=name in to_fetch)
            found.findings.append(_expecting(finding, *next(iter(digests.items()))))
    strays = (one for one in _files_below(listing, payload) if one not in listed)
    found.findings += (unlisted(one, "The bag's manifest") for one in strays)
    return [found]


def _opened(listing: Listing, tags: list[str]) -> tuple[Any, set[str]]:
    """The bag, and what it would have fetched. The library can open only a copy of these files."""
    import bagit

    with tempfile.TemporaryDirectory() as scratch:
        for tag in tags:
            Path(scratch, name_of(tag)).write_bytes(listing.read(tag))
        try:
            bag = bagit.Bag(scratch)
            to_fetch = set(bag.files_to_be_fetched())
        except (bagit.BagError, ValueError, LookupError, TypeError, AttributeError) as error:
            reason = str(error).replace(f"{scratch}/", "").replace(scratch, "The bag")[:300]
            raise InputError(f"This bag cannot be checked: {reason}. Make it again.") from None
        if not any(bag.manifest_files()):
            raise InputError("This bag has no manifest, so it cannot be checked. Make it again.")
    return bag, to_fetch


def _files_below(listing: Listing, folder: str) -> Iterator[str]:
    """A ZIP is one file, as a list of checksums sees it."""
    for path in listing.below(folder):
        above = folder_of(path)
        while len(above) > len(folder) and not listing[above].is_archive:
            above = folder_of(above)
        if len(above) <= len(folder):
            yield path


def read_checksum_list(listing: Listing, path: str) -> list[Wrapping]:
    folder, source = folder_of(path), name_of(path)
    # One that holds a digest alone is named for its file.
    lines = [(name or source.rpartition(".")[0], one) for name, one in _lines(listing, path)]
    # A manifest may be a mere packing list.
    if not lines and "manifest" in source.lower():
        return []
    if not lines:
        raise InputError("This list has no checksum that can be read. Make it again.")
    if LIST_FOLDER.fullmatch(name_of(folder)):
        folder = folder_of(folder)
    files = _listed_files(listing, folder, [name for name, _ in lines], path)
    found = Wrapping(producer="checksum list", folder=folder, own_files=[path])
    for name, digest in lines:
        if name not in files and not is_system_file(name):
            finding = missing(path_within(folder, name) or name, source)
            found.findings.append(_expecting(finding, "", digest))
        elif files.get(name, path) != path:
            found.checksums += stated(files[name], "", digest, source)
    return [found]


def _listed_files(listing: Listing, folder: str, names: list[str], path: str) -> dict[str, str]:
    """A list may have been made in the folder above, and then begins each name with its own."""
    matches = listing.find_all(folder, dict.fromkeys(names, ""), folder, or_copies=False)
    files = {name: one.path for name, one in matches.items()}
    for name in (one for one in names if one not in files):
        inner = name.replace("\\", "/").removeprefix("./").removeprefix(f"{name_of(folder)}/")
        # It may also name a file beside itself, from a folder of lists.
        if file := listing.find(folder, inner) or listing.find(folder_of(path), name, folder):
            files[name] = file
    return files


def _lines(listing: Listing, path: str) -> Iterator[tuple[str, str]]:
    for line in decode(listing.read(path)).text.splitlines():
        if (line := line.strip("\ufeff \t")).startswith(("#", ";")):
            continue
        if pair := _cells_of(line):
            yield pair
        elif found := next(filter(None, (form.fullmatch(line) for form in LINE_FORMS)), None):
            yield found["name"] or "", found["digest"]


def _cells_of(line: str) -> tuple[str, str] | None:
    """A spreadsheet's row, whatever its columns are called."""
    for separator in (one for one in "\t;," if one in line):
        with suppress(csv.Error):
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
            digests = [cell for cell in cells if re.fullmatch(DIGEST, cell, re.IGNORECASE)]
            names = [cell for cell in cells if FILE_NAME.fullmatch(cell)]
            if digests and names:
                return max(
                    names, key=lambda one: (suffix(one) in KNOWN_SUFFIXES, len(one))
                ), digests[0]
    return None


def unlisted_by(listing: Listing, lists: Iterable[Wrapping]) -> Iterator[Finding]:
    """A folder's lists count together. One of its images' checksums says nothing of its texts."""
    by_folder = defaultdict(list)
    listed: set[str] = set()
    for one in lists:
        listed.update(one.own_files, (checksum.path for checksum in one.checksums))
        if len(one.checksums) + len(one.findings) > 1:
            by_folder[one.folder].append(one)
    for folder, own in by_folder.items():
        endings = {suffix(checksum.path) for one in own for checksum in one.checksums}
        for path in _files_below(listing, folder):
            if path not in listed and suffix(path) in endings | DOCUMENT_SUFFIXES:
                yield unlisted(path, name_of(own[0].source))


def verify(files: Iterable[tuple[Entry, list[Checksum]]]) -> tuple[list[str], list[Finding]]:
    """The paths that agree with all their checksums, and a finding for each that does not."""
    agreeing, findings = [], []
    for entry, checksums in files:
        try:
            digests = _digests(entry, {one.algorithm for one in checksums})
        except OSError as error:
            message = f"This file cannot be read: {error.strerror}. Copy it again."
            findings.append(Finding(Kind.UNREADABLE, entry.path, message))
            continue
        differs = (
            one for one in checksums if digests[one.algorithm].lstrip("0") != one.digest.lstrip("0")
        )
        if failed := next(differs, None):
            message = (
                f"Its {failed.algorithm.upper()} checksum is not the one in {failed.stated_in}: "
                "it has been changed or damaged since. Send it again, or correct the checksum."
            )
            findings.append(Finding(Kind.CHECKSUM, entry.path, message, expected=failed.expected))
        else:
            agreeing.append(entry.path)
    return agreeing, findings


def by_file(listing: Listing, checksums: Iterable[Checksum]) -> list[tuple[Entry, list[Checksum]]]:
    """What `verify` takes: the files that are at hand."""
    grouped = defaultdict(list)
    for checksum in checksums:
        grouped[checksum.path].append(checksum)
    return [(listing[path], own) for path, own in grouped.items() if listing[path].file]


def _digests(entry: Entry, algorithms: set[str]) -> dict[str, str]:
    """The file is read once for them all."""
    known = {"sha256": entry.sha256} if entry.sha256 else {}
    wanted = algorithms - known.keys()
    sums = {name: RUNNING_SUMS[name](b"") for name in wanted & RUNNING_SUMS.keys()}
    hashes = {name: hashlib.new(name, usedforsecurity=False) for name in wanted - sums.keys()}
    if wanted and entry.file:
        with entry.file.open("rb", buffering=0) as stream:
            while chunk := stream.read(CHUNK_BYTES):
                sums = {name: RUNNING_SUMS[name](chunk, so_far) for name, so_far in sums.items()}
                for one in hashes.values():
                    one.update(chunk)
    known |= {name: f"{value:08x}" for name, value in sums.items()}
    return known | {name: one.hexdigest() for name, one in hashes.items()}
