"""Finds the packages among a delivery's files. What one states outranks what names suggest."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.errors import InputError
from engine.packages import checksums, mets, repositories
from engine.packages.findings import Finding, Kind, once_each
from engine.packages.listing import (
    EXACT,
    Entry,
    Listing,
    folder_of,
    is_web_address,
    joined,
    name_of,
)
from engine.packages.names import Volumes, guess, name_of_folder
from engine.packages.package import Delivery, Package, PageFile, Role, Wrapping
from engine.packages.strays import take_strays
from engine.reading.formats import read_head
from engine.reading.names import DOCUMENT_SUFFIXES, is_system_file, natural_key, suffix

Producer = Callable[[Listing, str], list[Wrapping]]

# By a file's name. The first two say which files there are, and the others what these make.
LISTS: dict[Producer, re.Pattern[str]] = {
    checksums.read_bag: re.compile(r"bagit\.txt"),
    checksums.read_checksum_list: checksums.LIST_NAME,
}
BY_NAME: dict[Producer, re.Pattern[str]] = {
    repositories.read_internet_archive: re.compile(r".+_meta\.xml"),
    repositories.read_dspace: re.compile(r"dublin_core\.xml"),
    repositories.read_hathitrust: re.compile(r"(?i)meta\.ya?ml"),
}
METS_SUFFIXES = (".xml", ".mets")
METS_NAME = re.compile(r"(?i)(?:.*[\W_])?mets(?:\.xml)?")
ROOT_ELEMENT = re.compile(rb"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
COMMENT = re.compile(rb"<!--.*?(?:-->|$)", re.DOTALL)
MASTER_GROUP = re.compile(r"(?i)master|original|preserv|archiv|^ocr-d-img$")


def may_describe(path: str) -> bool:
    """Whether by its name a file could say what other files are."""
    patterns = (*LISTS.values(), *BY_NAME.values())
    return suffix(path) in METS_SUFFIXES or any(one.fullmatch(name_of(path)) for one in patterns)


def producer_for(entry: Entry) -> Producer | None:
    if not entry.file or is_system_file(entry.path) or not may_describe(entry.path):
        return None
    name, root, head = name_of(entry.path), b"", b""
    if suffix(name) in METS_SUFFIXES:
        # Without its zero bytes, UTF-16 begins as any other XML does.
        head = COMMENT.sub(b"", read_head(entry.file).replace(b"\0", b""))
        root = found[1] if (found := ROOT_ELEMENT.search(head)) else b""
    # It may come in an OAI-PMH response, and one that is broken is known only by its name.
    if root == b"mets" or METS_NAME.fullmatch(name):
        return mets.read_mets
    if root == b"batch" and b"ndnp" in head:
        return mets.read_batch
    if name.endswith("_meta.xml") and root != b"metadata":
        return None
    return next((one for one, form in (LISTS | BY_NAME).items() if form.fullmatch(name)), None)


def find_packages(listing: Listing, volumes: Volumes = Volumes.AUTO) -> Delivery:
    """No picture is opened, and no checksum is computed."""
    producers = [(path, one) for path in listing.entries if (one := producer_for(listing[path]))]
    producers.sort(key=lambda one: (-_depth(listing, one[0]), natural_key(one[0])))
    found = _read_lists(listing, [one for one in producers if one[1] in LISTS])
    found += _read_packages(listing, [one for one in producers if one[1] not in LISTS])
    packages = [one for one in found if isinstance(one, Package)]
    by_folder = defaultdict(list)
    for package in (one for one in packages if one.producer == "METS" and one.has_content):
        by_folder[package.folder].append(package)
    for package in (one for own in by_folder.values() if own[1:] for one in own):
        if package.name == name_of_folder(package.folder):
            package.name = re.sub(r"(?i)([\W_]mets)?(\.xml)?$", "", name_of(package.source))
    found += (take_strays(listing, folder, own) for folder, own in by_folder.items())
    packages += guess(listing, volumes)
    packages.sort(key=lambda package: natural_key(package.file or package.folder))
    wrappings = [one for one in found if not isinstance(one, Package)]
    return _share_out(listing, packages, wrappings)


def _depth(listing: Listing, path: str) -> int:
    """The deepest is read first, so that a package keeps its files from one around it.

    But a METS beside a ZIP of its own name, as HathiTrust has them, outranks any in that.
    """
    name = name_of(path).removesuffix(".xml").removesuffix(".mets")
    return (
        sys.maxsize
        if listing[joined(folder_of(path), f"{name}.zip")].is_archive
        else path.count("/")
    )


def _read(listing: Listing, path: str, producer: Producer) -> list[Wrapping]:
    """A file that is broken costs a finding, and leaves the others to be judged by their names."""
    try:
        return producer(listing, path)
    except InputError as error:
        finding = Finding(Kind.UNREADABLE, path, str(error))
        return [Wrapping(folder=folder_of(path), own_files=[path], findings=[finding])]


def _read_lists(listing: Listing, producers: Sequence[tuple[str, Producer]]) -> list[Wrapping]:
    found: list[Wrapping] = []
    bags = {folder_of(path) for path, producer in producers if producer is checksums.read_bag}
    for path, producer in producers:
        is_tag = folder_of(path) in bags and checksums.TAG_FILE.fullmatch(name_of(path))
        if producer is checksums.read_bag or not is_tag:
            found += _read(listing, path, producer)
    lists = [one for one in found if one.producer == "checksum list"]
    found.append(Wrapping(folder="", findings=list(checksums.unlisted_by(listing, lists))))
    for wrapping in found:
        listing.claimed.update(wrapping.own_files)
        for finding in wrapping.findings:
            if finding.kind == Kind.MISSING and finding.path.startswith(wrapping.folder):
                listing.expect(finding.path)
    return found


def _read_packages(listing: Listing, producers: Sequence[tuple[str, Producer]]) -> list[Wrapping]:
    found: list[Wrapping] = []
    by_pages: dict[frozenset[str], Package] = {}
    by_folder = defaultdict(list)
    for path, producer in producers:
        by_folder[folder_of(path)].append((path, producer))
    for own in by_folder.values():
        # The METS that fits the files best has them, and of equal ones the fullest.
        read = [
            (path, _read(listing, path, one))
            for path, one in own
            if one is mets.read_mets and path not in listing.claimed
        ]
        for path, made in sorted(read, key=lambda one: _standing(one[1][0]), reverse=True):
            first, twin = made[0], by_pages.get(_shown(made[0]))
            if twin and isinstance(first, Package) and _is_twin(first, twin):
                twin.own_files += first.own_files
                twin.checksums += first.checksums
                twin.findings += (replace(one, page=None) for one in first.findings)
                listing.claimed.update(first.own_files)
                continue
            is_outdone = not listing.claimed.isdisjoint(_shown(first))
            made = _read(listing, path, mets.read_mets) if is_outdone else made
            found += _claim(listing, made)
            by_pages |= {
                _shown(one): one for one in made if isinstance(one, Package) and _shown(one)
            }
        # The longest name first, since one item's may begin another's.
        for path, producer in sorted(own, key=lambda one: -len(one[0])):
            if producer is not mets.read_mets and path not in listing.claimed:
                found += _claim(listing, _read(listing, path, producer))
    return found


def _claim(listing: Listing, made: list[Wrapping]) -> list[Wrapping]:
    listing.claimed.update(path for one in made for path in one.paths())
    return made


def _standing(found: Wrapping) -> tuple[float, int]:
    return (found.fit, len({*found.paths()})) if isinstance(found, Package) else (0, 0)


def _is_twin(package: Package, other: Package) -> bool:
    """A METS often comes twice. Two that only guess at the same files are two books'."""
    return package.fit == EXACT or (package.fit, package.identifiers) == (
        other.fit,
        other.identifiers,
    )


def _shown(found: Wrapping) -> frozenset[str]:
    if not isinstance(found, Package):
        return frozenset()
    pictures = (path for page in found.pages for path in page.present(Role.PICTURE))
    texts = (path for page in found.pages for path in page.present(Role.TEXT))
    return frozenset([found.file] if found.file else [*pictures] or texts)


def _share_out(listing: Listing, packages: list[Package], wrappings: list[Wrapping]) -> Delivery:
    """What is said of a file goes to its package, or else to the only one near it."""
    delivery = Delivery(packages, [], [])
    owners = {path: package for package in reversed(packages) for path in package.paths()}
    below = defaultdict(list)
    for package in packages:
        for folder in _folders_above(package.file or f"{package.folder}/"):
            below[folder].append(package)

    def owner_of(path: str, wrapping: Wrapping) -> Package | Delivery:
        if path in owners or wrapping.is_apart:
            return owners.get(path, delivery)
        folder = wrapping.folder
        near = [folder] if is_web_address(path) else _folders_above(path)
        found = next((below[one] for one in near if below[one] and one.startswith(folder)), [])
        is_loose = found and found[0].file and not found[0].producer
        return found[0] if len(found) == 1 and not is_loose else delivery

    for wrapping in wrappings:
        _wrap(wrapping, below[wrapping.folder], owners)
        for checksum in wrapping.checksums:
            owner_of(checksum.path, wrapping).checksums.append(checksum)
        for finding in wrapping.findings:
            owner_of(finding.path, wrapping).findings.append(finding)
    pictures = {
        f.path for one in packages for p in one.pages for f in p.files if f.role == Role.PICTURE
    }
    for path, entry in listing.entries.items():
        is_wanted = path in pictures or suffix(path) in DOCUMENT_SUFFIXES | {".zip"}
        if entry.fault and (is_wanted or (not entry.file and path in owners) or entry.is_absent):
            kind = Kind.MISSING if entry.is_absent else Kind.UNREADABLE
            owners.get(path, delivery).findings.append(Finding(kind, path, entry.fault))
    for package in packages:
        package.own_files = [one for one in dict.fromkeys(package.own_files) if listing.has(one)]
        package.add_findings()
        absent = (one.path for one in package.findings if one.kind == Kind.MISSING)
        package.promised = [path for path in absent if path in listing.entries]
    delivery.findings = once_each(delivery.findings)
    return delivery


def _wrap(wrapping: Wrapping, inside: list[Package], owners: dict[str, Package]) -> None:
    """A checksum list concerns only the documents that it lists."""
    if wrapping.producer == "checksum list":
        listed = (owners.get(one.path) for one in wrapping.checksums)
        inside = list({id(one): one for one in listed if one}.values())
    for package in inside:
        package.own_files += (one for one in wrapping.own_files if one not in owners)
        if len(inside) == 1:
            package.identifiers += (
                one for one in wrapping.identifiers if one not in package.identifiers
            )
        if wrapping.producer and wrapping.producer not in package.producer:
            link = "with a" if wrapping.producer in ("checksum list", "METS") else "in a"
            package.producer = f"{package.producer or 'Files'} {link} {wrapping.producer}"


def _folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the delivery's own last."""
    while path:
        yield (path := folder_of(path))


def picture_of(files: Sequence[PageFile], listing: Listing, failed: set[str]) -> str:
    """The copy of a page to show: a sound one, the master, the largest. Empty if there is none."""
    pictures = (one for one in files if one.role == Role.PICTURE)

    def rank(file: PageFile) -> tuple[bool, bool, bool, float]:
        entry = listing[file.path]
        return (
            file.path not in failed,
            entry.is_image,
            bool(MASTER_GROUP.search(file.group)),
            entry.area,
        )

    copies = [one for one in pictures if listing[one.path].page_count == 1]
    return max(copies, key=rank).path if copies else ""
