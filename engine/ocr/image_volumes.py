"""Shares a multi-page TIFF among a test set's pages, as a multi-page output is shared."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.geometry import Size
from engine.ocr.page_names import name_key, volume_of
from engine.reading.documents import open_file
from engine.reading.names import suffix
from engine.reading.previews import page_png


def pages_by_tiff(
    paths: Iterable[str], names: Sequence[str], is_only: bool
) -> dict[str, list[str]]:
    """The pages that each TIFF is named after. An upload's only image may have any name."""
    tiffs = {path: name_key(path)[-1] for path in paths if suffix(path) in (".tif", ".tiff")}
    uses = Counter(tiffs.values())
    volumes = {volume: path for path, volume in tiffs.items() if uses[volume] == 1}
    pages = defaultdict(list)
    for name in names if volumes else ():
        if volume := volume_of(f"{name}.txt", volumes):
            pages[volumes[volume]].append(name)
    return {path: list(names) for path in tiffs} if is_only and not pages else pages


def split_tiff(file: Path, page_count: int, scratch: Path) -> list[tuple[Path, Size]]:
    """A PNG in `scratch` with each page's own pixels, or none if the file has only one page."""
    folder, parts = Path(tempfile.mkdtemp(dir=scratch)), []
    with open_file(file) as tiff:
        if tiff.page_count == 1:
            return []
        if tiff.page_count != page_count:
            raise InputError(
                f"This TIFF has {tiff.page_count:,} pages and its ground truth has {page_count:,}, "
                "so they cannot be paired in order. Make the two agree, or give one image a page."
            )
        for index in range(page_count):
            parts.append((part := folder / f"{index}.png", tiff.size(index)))
            part.write_bytes(page_png(file, index))
    return parts
