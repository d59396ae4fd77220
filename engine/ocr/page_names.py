"""Decides by name which files, and which rows of a table, belong to a page."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import TypeVar

from engine.reading.names import IMAGE_SUFFIXES, is_system_file, natural_key, page_name, suffix

# What lies beside transcripts without being one: Tesseract's training files, lists, checksums.
COMPANION_SUFFIXES = frozenset({".box", ".lstmf", ".csv", ".xlsx", ".md5"})
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
TABLE_NAMES = ("conditions", "timings", "names")
MAX_SHARED_FOLDERS = 3

Key = tuple[str, ...]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Place:
    """The page that a package puts a file on. Each name is a path without an extension."""

    # What a report calls the page.
    name: str
    images: Sequence[str] = ()
    id: str = ""

    @property
    def label(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [self.name, *self.images, self.id])))


@dataclass(frozen=True)
class Pair:
    """The paths of one page's files. All is well when there is one on each side."""

    name: str
    truths: Sequence[str]
    outputs: Sequence[str]


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    outputs_without_truth: list[str]


def reason_to_skip(path: str) -> str | None:
    """Why a file among truths or outputs is not taken for one."""
    if is_system_file(path):
        return "This is a system file."
    if suffix(path) in IMAGE_SUFFIXES:
        return "This is an image, and only texts are compared."
    is_table = any(is_table_named(path, name) for name in TABLE_NAMES)
    if is_table or suffix(path) in COMPANION_SUFFIXES:
        return "This is not the text of a page."
    return None


def is_table_named(path: str, name: str) -> bool:
    return path.rpartition("/")[2].casefold() in [name + ending for ending in TABLE_SUFFIXES]


def pair_by_name(truth_paths: Iterable[str], output_paths: Iterable[str]) -> Pairing:
    """Pair relative paths, whatever their case, their extensions and the folders that wrap them."""
    truths, outputs = _by_key(truth_paths), _by_key(output_paths)
    matches = max(_ways_to_match(list(truths), list(outputs)), key=_merit)
    wrapping = _wrapping_depth(list(truths))
    pairs = [
        Pair(
            name=page_name(paths[0]).split("/", wrapping)[-1],
            truths=paths,
            outputs=[path for match in matches[key] for path in outputs[match]],
        )
        for key, paths in truths.items()
    ]
    taken = {match for found in matches.values() for match in found}
    return Pairing(pairs, [path for key in outputs if key not in taken for path in outputs[key]])


def pair_by_place(
    truths: Mapping[str, Place | None], outputs: Mapping[str, Place | None]
) -> Pairing:
    """Pair paths by their pages' images, or else their pages' ids, or else their own names.

    The first of these that pairs any page decides for all. They are never mixed, since two
    packages may each have a PHYS_0001, and a vendor's 5.xml may be the text of 6.jpg.
    """
    if not any(truths.values()) and not any(outputs.values()):
        return pair_by_name(truths, outputs)
    for names_of in (_by_images, _by_id, _by_path):
        truth_paths, output_paths = _aliases(truths, names_of), _aliases(outputs, names_of)
        matches: dict[str, list[str]] = defaultdict(list)
        for pair in pair_by_name(truth_paths, output_paths).pairs:
            for path in (path for alias in pair.truths for path in truth_paths[alias]):
                matches[path] += (found for alias in pair.outputs for found in output_paths[alias])
        if any(truths[path] or outputs[one] for path, found in matches.items() for one in found):
            break
    named = _aliases(truths, lambda _, place: [place.name])
    pairs = []
    for page in pair_by_name(named, []).pairs:
        paths = [path for alias in page.truths for path in named[alias]]
        found = dict.fromkeys(output for path in paths for output in matches[path])
        pairs.append(Pair(page.name, paths, list(found)))
    taken = {path for pair in pairs for path in pair.outputs}
    return Pairing(pairs, sorted(outputs.keys() - taken, key=natural_key))


def _by_images(_path: str, place: Place) -> Iterable[str]:
    return dict.fromkeys([place.name, *place.images])


def _by_id(_path: str, place: Place) -> Iterable[str]:
    return [place.id] if place.id else []


def _by_path(path: str, _place: Place) -> Iterable[str]:
    return [page_name(path)]


def _aliases(
    files: Mapping[str, Place | None], names_of: Callable[[str, Place], Iterable[str]]
) -> dict[str, list[str]]:
    """The paths that go by each name. A file that no package places keeps its own."""
    paths = defaultdict(list)
    for path, place in files.items():
        for alias in [f"{name}.x" for name in names_of(path, place)] if place else [path]:
            paths[alias].append(path)
    return paths


def match_to_pages(
    named: Mapping[str, Value], page_names: Iterable[str]
) -> tuple[dict[str, Value], list[str]]:
    """Each page's value, and the names that fit no page or share theirs with another name.

    The names come from a table or are the paths of images, with or without an extension.
    """
    pages = {f"{name}.txt": name for name in page_names}
    bare = {name_key(path)[-1] for path in pages}
    padded = defaultdict(list)
    for number in filter(str.isdecimal, bare):
        padded[number.lstrip("0") or "0"].append(number)
    paths = {_as_path(name, bare, padded): name for name in named}
    matched = {
        pages[pair.truths[0]]: paths[pair.outputs[0]]
        for pair in pair_by_name(pages, paths).pairs
        if len(pair.outputs) == 1
    }
    used = set(matched.values())
    values = {page: named[name] for page, name in matched.items()}
    return values, [name for name in named if name not in used]


def _as_path(name: str, bare: Container[str], padded: Mapping[str, list[str]]) -> str:
    last = name_key(f"{name}.x")[-1]
    # In the page name "plate.iv", the last part is no extension.
    if last in bare:
        return f"{name}.x"
    # A spreadsheet turns "0012" into 12.
    if len(numbers := padded.get(last, [])) == 1:
        folder, slash, _ = name.rpartition("/")
        return f"{folder}{slash}{numbers[0]}.y"
    return name


def beside(table_path: str, rows: Mapping[str, Value]) -> dict[str, Value]:
    """A table names the pages of its own folder."""
    folder, slash, _ = table_path.rpartition("/")
    return {folder + slash + name: value for name, value in rows.items()}


def name_key(path: str) -> Key:
    """The parts of a path as they are compared."""
    # macOS stores accented names decomposed.
    name = unicodedata.normalize("NFC", page_name(path).casefold())
    return tuple(part.strip() for part in name.split("/"))


def volume_of(path: str, volumes: Container[str]) -> str | None:
    """The closest of these that a page is named after: for "i/book_12", "book" and then "i"."""
    *folders, name = name_key(path)
    starts = [
        name[:end]
        for end in range(len(name) - 1, 0, -1)
        if not name[end].isalnum() or (name[end].isdigit() and not name[end - 1].isdigit())
    ]
    return next((volume for volume in starts + folders[::-1] if volume in volumes), None)


def _by_key(paths: Iterable[str]) -> dict[Key, list[str]]:
    grouped = defaultdict(list)
    for path in sorted(paths, key=natural_key):
        grouped[name_key(path)].append(path)
    return grouped


def _wrapping_depth(keys: list[Key]) -> int:
    """How many folders hold all of these files."""
    levels = zip(*(key[:-1] for key in keys), strict=False)
    return len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))


def _ways_to_match(truths: list[Key], outputs: list[Key]) -> Iterable[dict[Key, list[Key]]]:
    """Each truth's outputs under each reading of the folders, the strictest first.

    A folder that holds everything may be mere wrapping ("abbyy/"), or part of the name
    ("volume 2/", when only that volume was recognised).
    """
    for truth_depth, output_depth in product(_depths(truths), _depths(outputs)):
        yield _match(truths, outputs, truth_depth, output_depth)
    if len({key[-1] for key in truths}) == len(truths):
        yield _match(truths, outputs, -1, -1)


def _depths(keys: list[Key]) -> range:
    wrapping = _wrapping_depth(keys)
    return range(max(0, wrapping - MAX_SHARED_FOLDERS), wrapping + 1)


def _match(
    truths: list[Key], outputs: list[Key], truth_depth: int, output_depth: int
) -> dict[Key, list[Key]]:
    named = defaultdict(list)
    for key in outputs:
        named[key[output_depth:]].append(key)
    return {key: named.get(key[truth_depth:], []) for key in truths}


def _merit(matches: dict[Key, list[Key]]) -> tuple[int, int]:
    """Most pages with one output; then most with any, so that ambiguity is reported as such."""
    sizes = [len(found) for found in matches.values()]
    return sizes.count(1), len(sizes) - sizes.count(0)
