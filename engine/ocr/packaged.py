"""Gathers the texts of a delivery's packages into file groups, each text with its page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from engine.errors import InputError
from engine.ocr.file_groups import FileGroup, format_rank
from engine.ocr.page_names import Place
from engine.ocr.text import read_text
from engine.ocr.workspaces import Workspace, may_hold_package
from engine.packages.checksums import TAG_FILE
from engine.packages.findings import Kind
from engine.packages.listing import Entry, Listing, folder_of, joined, name_of
from engine.packages.package import Package, PackagePage, Role
from engine.packages.survey import MASTER_GROUP, find_packages, picture_of, producer_for
from engine.reading.names import DOCUMENT_SUFFIXES, clean_path, natural_key, page_name, suffix

UNNAMED_GROUP = "Text"
BY_NAME_INSTEAD = "Meanwhile the files are paired by their names."


def survey(files: Mapping[str, Path], encoding: str = "") -> Workspace:
    if not may_hold_package(files):
        return Workspace()
    # No picture is opened, so they are told by their endings.
    listing = Listing(
        Entry(path, file, page_count=int(ending in DOCUMENT_SUFFIXES), is_pdf=ending == ".pdf")
        for path, file in files.items()
        for ending in [suffix(path)]
    )
    describing = {path for path in files if producer_for(listing[path])}
    bags = {folder_of(path) for path in describing if name_of(path) == "bagit.txt"}
    tags = {path for path in files if folder_of(path) in bags and TAG_FILE.fullmatch(name_of(path))}
    workspace = Workspace(paths=list(files), own_files=describing | tags)
    delivery = find_packages(listing)
    workspace.refusals = {
        finding.path: f"{finding.message} {BY_NAME_INSTEAD}"
        for finding in chain(delivery.findings, *(one.findings for one in delivery.packages))
        if finding.kind == Kind.UNREADABLE and finding.path in describing
    }
    packages = [package for package in delivery.packages if package.lists_pages]
    neighbours = Counter(package.folder for package in packages)
    groups: dict[str, FileGroup] = {}
    for number, package in enumerate(packages):
        volume = _volume_name(package, is_alone=neighbours[package.folder] == 1)
        for name, path, place, page in _texts(package, volume, listing, encoding):
            group = groups.setdefault(name, FileGroup(name, listing.read, encoding))
            group.places[path] = place
            if number not in group.packages:
                group.packages.add(number)
                group.agents += package.software
                workspace.kept.update(package.own_files)
            workspace.folders.add(package.folder)
            workspace.on_pages.update(file.path for file in page.files)
            # A test set takes no PDF for an image.
            pictures = [file for file in page.files if listing[file.path].is_image]
            if image := picture_of(pictures, listing, set()):
                workspace.images[path] = image
    workspace.groups = [groups[name] for name in sorted(groups, key=natural_key)]
    return workspace


def _volume_name(package: Package, *, is_alone: bool) -> str:
    """What its pages' names begin with, as loose files of that volume would."""
    folder = folder_of(package.folder) if name_of(package.folder) == "data" else package.folder
    return folder if is_alone else joined(folder, page_name(name_of(package.source)))


def _texts(
    package: Package, volume: str, listing: Listing, encoding: str
) -> Iterator[tuple[str, str, Place, PackagePage]]:
    """Each with its group and path. A text of several pages is left to be shared out in order."""
    text_uses = Counter(path for page in package.pages for path in set(page.present(Role.TEXT)))
    image_uses = Counter(name for page in package.pages for name in _image_names(page))
    for number, page in enumerate(package.pages, 1):
        # A server may call every page's image "default.jpg".
        images = [joined(volume, name) for name in _image_names(page) if image_uses[name] == 1]
        page_id = joined(volume, clean_path(page.id)) if page.id else ""
        place = Place(next(iter(images), page_id or joined(volume, str(number))), images, page_id)
        by_group = defaultdict(list)
        for file in page.files:
            if file.role == Role.TEXT and file.is_present and text_uses[file.path] == 1:
                by_group[file.group or UNNAMED_GROUP].append(file.path)
        for name, paths in by_group.items():
            yield from ((name, path, place, page) for path in _best(paths, listing, encoding))


def _image_names(page: PackagePage) -> list[str]:
    """The master's first, whether or not it came."""
    pictures = [file for file in page.files if file.role == Role.PICTURE]
    pictures.sort(key=lambda file: (not MASTER_GROUP.search(file.group), not file.is_present))
    return list(dict.fromkeys(page_name(clean_path(name_of(file.path))) for file in pictures))


def _best(paths: Sequence[str], listing: Listing, encoding: str) -> Sequence[str]:
    """Of a page's text in several formats, one. Two in the same format stay, as an ambiguity."""
    ranks = {}
    for path in paths if len(paths) > 1 else ():
        with suppress(InputError):
            ranks[path] = format_rank(read_text(listing.read(path), encoding).format)
    best = min(ranks.values(), default=None)
    return [path for path in paths if ranks.get(path) == best]
