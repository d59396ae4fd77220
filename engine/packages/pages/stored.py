"""The checks of pages for a site, which keeps layers and looks packed and calls a sandbox."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError
from engine.packages.findings import Finding
from engine.packages.pages.checks import Look, LookedPage, Requirements, look_at, page_findings
from engine.text.packing import unpack


class StoredPage(NamedTuple):
    path: str
    text_path: str
    label: str
    # Empty if none could be taken.
    look: bytes


def pack_looks(pages: Sequence[tuple[Path | None, int, bytes | None]]) -> list[tuple[bytes, str]]:
    """For each file, index and packed layer: the look, and why its picture could not be read."""
    looks = []
    for picture, index, packed in pages:
        layer = unpack(packed) if packed else None
        try:
            looks.append((look_at(picture, layer, index).pack(), ""))
        except InputError as refusal:
            looks.append((look_at(None, layer).pack(), str(refusal)))
    return looks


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
