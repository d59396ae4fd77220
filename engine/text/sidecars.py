"""Text files that come with page images: which belongs to which, and where its boxes lie."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path, PurePosixPath

from engine.errors import InputError
from engine.geometry import Raster
from engine.reading.names import clean_path, page_name, suffix
from engine.reading.text import read_bytes
from engine.text.formats import NotOcrError, parse_text_file
from engine.text.formats.pages import Frame, TextFile
from engine.text.layer import Layer, Line, Word
from engine.text.packing import Packed
from engine.text.places import moved

TEXT_SUFFIXES = frozenset({".alto", ".hocr", ".htm", ".html", ".tsv", ".txt", ".xml"})
FORMAT_IN_NAME = re.compile(r"[_-](alto|hocr|ocr|abbyy|page)$")
# Far more than a broadsheet holds.
PAGE_CHARACTERS = 200_000
# As a share of the page's width. The narrowest space is wider.
TOUCHING = 0.0015


def may_be_text(path: str) -> bool:
    return suffix(path) in TEXT_SUFFIXES


def name_of_page(path: str) -> str:
    return page_name(PurePosixPath(path).name).casefold()


def names_it_serves(path: str) -> list[str]:
    """The `name_of_page` of the image that a text file may belong to, the likelier first."""
    name = name_of_page(path)
    return list(dict.fromkeys([name, FORMAT_IN_NAME.sub("", name)]))


def read_sidecar(path: Path, name: str, rasters: Sequence[Raster]) -> list[Layer]:
    """A layer for each of the pages that are stored so. Raises InputError."""
    file = _parsed(
        path, name, Frame(rasters[0][:2] if len({one[:2] for one in rasters}) == 1 else None)
    )
    if len(file.pages) != len(rasters):
        raise InputError(
            f"This text has {_pages(len(file.pages))}, and its document {len(rasters):,}. "
            "Give one file for each page, or part the pages of a plain text with form feeds."
        )
    pages = _layers_of(file)
    return [_as_shown(page, raster) for page, raster in zip(pages, rasters, strict=True)]


def read_alone(path: Path, name: str) -> list[Layer]:
    """The pages of a text that has no pictures. Raises InputError."""
    return _layers_of(_parsed(path, name, Frame()))


def _parsed(path: Path, name: str, frame: Frame) -> TextFile:
    file = parse_text_file(read_bytes(path), frame=frame)
    if suffix(name) == ".tsv" and file.format != "Tesseract TSV":
        raise NotOcrError("This is a table, and not Tesseract's TSV.")
    return file


def _layers_of(file: TextFile) -> list[Layer]:
    if any(len(page.text) > PAGE_CHARACTERS for page in file.pages):
        raise InputError(
            f"A page of this text has more than {PAGE_CHARACTERS:,} characters. Split it by page."
        )
    return [
        _as_printed(replace(page, producer=file.format, software=file.software))
        for page in file.pages
    ]


def _pages(count: int) -> str:
    return "1 page" if count == 1 else f"{count:,} pages"


def _as_printed(layer: Layer) -> Layer:
    blocks = (block._replace(lines=tuple(map(_closed_up, block.lines))) for block in layer.blocks)
    return replace(layer, blocks=tuple(blocks))


def _closed_up(line: Line) -> Line:
    """Some files give a hyphen or comma as a word of its own, though it touches its neighbour."""
    if not line.words or line.text != " ".join(word.text for word in line.words):
        return line._replace(text=line.text.replace("\r\n", "\n").replace("\r", "\n"))
    text = line.words[0].text
    for before, word in pairwise(line.words):
        touches = before.box and word.box and abs(word.box.x0 - before.box.x1) < TOUCHING
        text += word.text if touches and (_is_sign(before) or _is_sign(word)) else f" {word.text}"
    return line._replace(text=text)


def _is_sign(word: Word) -> bool:
    return not any(map(str.isalnum, word.text))


def _as_shown(layer: Layer, raster: Raster) -> Layer:
    """OCR programs mostly read an image as it is stored, whatever its note on turning it says."""
    if raster.orientation == 1 or not layer.size:
        return layer
    (width, height), is_quarter = layer.size, raster.orientation > 4
    if is_quarter and (width > height) != (raster.width_px > raster.height_px):
        return layer
    size = (height, width) if is_quarter else layer.size
    return replace(moved(layer, raster.upright), size=size)


def layers_beside(path: Path, rasters: Callable[[], Sequence[Raster]]) -> list[list[Layer]]:
    """From each text file beside this one. One that is not its text is passed over."""
    found = []
    for text in texts_beside(path):
        with suppress(InputError):
            found.append(read_sidecar(text, text.name, rasters()))
    return found


def texts_beside(path: Path) -> list[Path]:
    """The files that by their names may be this one's text."""
    with suppress(OSError):
        by_name = _texts_in(path.parent, path.parent.stat().st_mtime_ns)
        return by_name.get(name_of_page(clean_path(path.name)), [])
    return []


@lru_cache(maxsize=4)
def _texts_in(folder: Path, modified_ns: int) -> dict[str, list[Path]]:
    by_name = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if may_be_text(path.name):
            for name in names_it_serves(clean_path(path.name)):
                by_name[name].append(path)
    return by_name


def pack_sidecar(path: Path, name: str, rasters: Sequence[Raster]) -> list[Packed]:
    return list(map(Packed.of, read_sidecar(path, name, rasters)))
