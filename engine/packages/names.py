"""The producer of last resort: what the names of files and folders suggest."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from engine import limits
from engine.packages.findings import Finding, Kind
from engine.packages.listing import Entry, Listing, folder_of, joined, name_of
from engine.packages.package import Package, PackagePage, PageFile, Role
from engine.reading.names import is_sidecar, is_system_file, is_table, natural_key, suffix
from engine.text.sidecars import may_be_text, name_of_page, names_it_serves

# A folder that is named for the kind of its files, alone or after the name of its book.
KIND_OF_FOLDER = re.compile(
    r"(?i)(?:(?P<book>.*)[\W_])?(?:data|objects|img|images?|bilder|pages?|tiff?s?|jpe?gs?|jp2s?"
    r"|j2k|pngs?|masters?|originals?|max|min|default|thumb(?:nail)?s?|access|derivatives?|media"
    r"|alto|h?ocr|te?xts?|fulltext|xml|pagexml)"
)
LAST_PAGES = re.compile(
    r"(?i)back|rear|spine|edge|r(?:ü|ue?)ck|hinter|achter|(?<![a-z])(?:dos|lomo)(?![a-z])"
    r"|colou?r.?(?:chart|check|bar|target)|farbkeil|target"
)
FIRST_PAGES = re.compile(
    r"(?i)cover|front|title|titel|titre|binding|einband|umschlag|deckel|couverture|portada"
    r"|cubierta|copertina|omslag|kaft|ok[łl]adka|обложка"
)
# A leaf that was put in later, or one side of a leaf: 0003a, 0003_v.
INSERTED = re.compile(r"(?<=\d)[\W_]?(?:[a-z]|bis|recto|verso)$")
LAST_NUMBER = re.compile(r"(.*?)(\d{1,18})(\D*)", re.DOTALL)
# So many numbered images are a volume whatever lies beside them.
LONG_SERIES = 10
# Two folders hold copies of the same pages if this share of their names is the same.
SAME_PAGES = 0.9
# Larger numbers are dates or times, unless most of them follow one another.
GREATEST_COUNT = 99_999


class Volumes(StrEnum):
    AUTO = "auto"
    ALWAYS = "always"
    NEVER = "never"


# By `name_of_page`, the copies of each page.
Pages = dict[str, list[Entry]]


def guess(listing: Listing, volumes: Volumes) -> list[Package]:
    """Of the files that no package has claimed."""
    free = [
        entry
        for path, entry in listing.entries.items()
        if path not in listing.claimed and not is_system_file(path)
    ]
    packages = [] if volumes == Volumes.NEVER else list(_volumes(free, volumes))
    taken = {path for package in packages for path in package.paths()}
    for entry in free:
        if entry.page_count and entry.path not in taken:
            packages.append(
                Package(folder=folder_of(entry.path), name=name_of(entry.path), file=entry.path)
            )
    return packages


def name_of_folder(folder: str) -> str:
    """That of its book, where its own only says what kind of files it has."""
    path = PurePosixPath(_home(folder) or folder)
    return path.stem if path.suffix.lower() == ".zip" else path.name


def _home(folder: str) -> str:
    while (found := KIND_OF_FOLDER.fullmatch(name_of(folder).removesuffix(".zip"))) and not found[
        "book"
    ]:
        folder = folder_of(folder)
    return folder


@lru_cache(maxsize=1024)
def _family(folder: str) -> str:
    """The same for book/tif and book/alto, for tif/book and alto/book, and for book_tif."""
    steps = ((one, KIND_OF_FOLDER.fullmatch(one.removesuffix(".zip"))) for one in folder.split("/"))
    return "/".join(filter(None, (found["book"] if found else one for one, found in steps)))


def _volumes(free: Sequence[Entry], volumes: Volumes) -> Iterator[Package]:
    images, texts, crowded = defaultdict(list), defaultdict(list), set()
    for entry in free:
        folder = folder_of(entry.path)
        if entry.is_image or entry.is_lacking_image:
            images[folder].append(entry)
        elif may_be_text(entry.path):
            if entry.file:
                texts[_family(folder)].append(entry.path)
            continue
        elif entry.is_absent or is_sidecar(entry.path) or is_table(entry.path):
            continue
        elif not (entry.is_archive and _family(entry.path) == _family(folder)):
            crowded.add(folder)
        # Its thumbnails do not make a book's folder a shelf.
        above = map(str, PurePosixPath(folder).parents)
        crowded.update(one for one in above if _family(one) != _family(folder))
    families: dict[str, list[tuple[str, str, Pages]]] = defaultdict(list)
    for folder, entries in images.items():
        for name, pages in _series_in(folder, by_page(entries), folder in crowded, volumes):
            family = families[_family(folder)]
            if (same := next((one for *_, one in family if _are_copies(one, pages)), None)) is None:
                family.append((folder, name, pages))
                continue
            for key, copies in pages.items():
                same.setdefault(key, []).extend(copies)
    for key, family in families.items():
        for folder, name, pages in family:
            # Among several books, a text elsewhere could be any one's.
            near = [one for one in texts[key] if len(family) == 1 or folder_of(one) == folder]
            package = volume_of(pages, near, _home(folder) or folder, name)
            if package.has_content:
                yield package


def by_page(entries: Iterable[Entry]) -> Pages:
    pages = defaultdict(list)
    for entry in entries:
        pages[name_of_page(entry.path)].append(entry)
    return dict(pages)


def _are_copies(some: Pages, others: Pages) -> bool:
    shared, most = len(some.keys() & others.keys()), max(len(some), len(others))
    return shared >= min(SAME_PAGES * most, max(most - 1, 2))


def _series_in(
    folder: str, pages: Pages, is_crowded: bool, volumes: Volumes
) -> Iterator[tuple[str, Pages]]:
    """Each volume in a folder, with its name."""
    if not 1 < len(pages) <= limits.PAGES or not (folder or volumes == Volumes.ALWAYS):
        return
    name = name_of_folder(folder) or "Volume"
    if volumes == Volumes.ALWAYS:
        yield name, pages
        return
    shapes = defaultdict(list)
    for key in pages:
        shapes[re.sub(r"\d+", "0", INSERTED.sub("", key))].append(key)
    numbered = sorted((keys for shape, keys in shapes.items() if "0" in shape), key=len)
    main = set(numbered[-1] if numbered else ())
    covers = {key for key in pages if FIRST_PAGES.search(key) or LAST_PAGES.search(key)} - main
    long = [keys for keys in numbered if len(keys) >= LONG_SERIES]
    is_all = len(main) > 1 and len(main | covers) == len(pages) and not is_crowded
    if is_all or len(long) == 1:
        yield name, {key: pages[key] for key in main | covers}
        return
    for keys in long:
        stem = PurePosixPath(pages[keys[0]][0].path).stem
        yield re.sub(r"[\W_]*\d+\D*$", "", stem) or name, {key: pages[key] for key in keys}


def volume_of(pages: Pages, texts: Iterable[str], folder: str, name: str) -> Package:
    """A page whose picture is lacking stays a page only if it has a text."""
    beside = defaultdict(list)
    # Plain text first, since the other formats say more.
    for text in sorted(texts, key=lambda one: (suffix(one) != ".txt", natural_key(one))):
        if key := next((one for one in names_it_serves(text) if one in pages), None):
            beside[key].append(PageFile(text, Role.TEXT))
    package = Package(folder=folder, name=name)
    for key in in_page_order(pages):
        if beside[key] or any(one.is_image for one in pages[key]):
            pictures = [
                PageFile(one.path, Role.PICTURE, "", not one.is_absent) for one in pages[key]
            ]
            package.pages.append(PackagePage(pictures + beside[key]))
        else:
            package.lacking += (one.path for one in pages[key])
    return package


def in_page_order(keys: Iterable[str]) -> list[str]:
    """By `name_of_page`. A cover that has no page number of its own comes first or last."""
    keys = sorted(keys, key=natural_key)
    counts = Counter(map(_opening, keys))
    usual = max(counts, key=counts.__getitem__, default="")

    def place(key: str) -> int:
        if _opening(key) == usual:
            return 1
        return 2 if LAST_PAGES.search(key) else 0 if FIRST_PAGES.search(key) else 1

    return sorted(keys, key=place)


def _opening(key: str) -> str:
    """Up to its first number."""
    return re.sub(r"(?s)\d.*", "0", key)


def gaps_in(names: Iterable[str], folder: str) -> list[Finding]:
    """Numbers that the files' names leave out."""
    series: dict[str, dict[int, str]] = defaultdict(dict)
    findings = []
    for name in names:
        if found := LAST_NUMBER.fullmatch(name_of_page(name)):
            series[found[1]][int(found[2])] = name
    for named in series.values():
        steps = [after - before for before, after in pairwise(sorted(named))]
        step = math.gcd(*steps) if len(steps) > 1 else 1
        if max(named) > GREATEST_COUNT and 2 * steps.count(step) <= len(steps):
            continue
        for before, after in pairwise(sorted(named)):
            if after - before > step:
                message = (
                    f"The files' numbers jump from {named[before]} to {named[after]}. "
                    "Send the pages between them, if there are any."
                )
                findings.append(Finding(Kind.GAP, joined(folder, named[after]), message))
    return findings
