"""The checks of pages for a site, which keeps layers and looks packed and calls a sandbox."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import InputError
from engine.packages.findings import Finding
from engine.packages.pages.checks import Look, LookedPage, Requirements, page_findings
from engine.packages.pages.looks import look_with, picture_in
from engine.packages.pages.sight import Seer, Sight
from engine.reading.documents import open_file
from engine.text.layer import Layer
from engine.text.packing import unpack


class StoredPage(NamedTuple):
    path: str
    text_path: str
    label: str
    # Empty if none could be taken.
    look: bytes


class PageToSee(NamedTuple):
    picture: Path | None
    place: int
    # The layer that came with it.
    packed: bytes | None
    # By the name of an analysis that will want something of the same picture.
    seers: Mapping[str, Seer] = {}


class Seen(NamedTuple):
    look: bytes
    # Why its picture could not be read.
    fault: str = ""
    by_products: Mapping[str, Any] = {}


def see_pages(pages: Sequence[PageToSee]) -> list[Seen]:
    return list(map(_see, pages))


def _see(page: PageToSee) -> Seen:
    layer = unpack(page.packed) if page.packed else None
    if page.picture is None:
        return Seen(look_with(None, layer).pack())
    try:
        with open_file(page.picture) as file:
            sight = Sight(file, page.place)
            look = look_with(picture_in(sight), layer)
            return Seen(look.pack(), by_products=dict(_by_products(page.seers, sight, layer)))
    except InputError as refusal:
        return Seen(look_with(None, layer).pack(), str(refusal))


def _by_products(
    seers: Mapping[str, Seer], sight: Sight, layer: Layer | None
) -> Iterator[tuple[str, Any]]:
    for name, see in seers.items():
        # The analysis will meet the same fault by itself, and report it as its own.
        with suppress(InputError):
            if (seen := see(sight, layer)) is not None:
                yield name, seen


def write_pages(pages: Iterable[StoredPage], file: Path) -> None:
    """One by one, so that only the sandbox ever holds a long volume's looks."""
    with file.open("wb") as stream:
        for page in pages:
            pickle.dump(page, stream)


def findings_of_written(file: Path, requirements: Requirements) -> list[Finding]:
    return page_findings(list(_read_pages(file)), requirements)


def _read_pages(file: Path) -> Iterator[LookedPage]:
    with file.open("rb") as stream:
        while stream.peek(1):
            path, text_path, label, look = pickle.load(stream)
            yield LookedPage(path, text_path, label, Look.unpack(look) if look else Look())
