"""A vendor's delivery with two faults and a badly read volume: a bag of METS, images and ALTO."""

import hashlib
import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pymupdf
from lxml import etree
from lxml.builder import ElementMaker
from PIL import Image

from engine.demo.ageing import JPEG_QUALITY, aged_jpeg
from engine.demo.contents import (
    BADLY_READ,
    DAMAGED_PAGE,
    DELIVERY,
    MISSING_PAGE,
    SEED,
    WELL_READ,
    Files,
)
from engine.demo.misreading import LETTERS, misread
from engine.demo.typesetting import TEXTS, typeset
from engine.geometry import Box, Raster
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Block, Layer, Line, Word

PAMPHLET = TEXTS / "delivery" / "directions-for-the-harbour.html"
TITLE = "Sailing directions for the harbour of Exampleton"
NAMESPACES = {
    "mets": "http://www.loc.gov/METS/",
    "mods": "http://www.loc.gov/mods/v3",
    "xlink": "http://www.w3.org/1999/xlink",
}
METS = ElementMaker(namespace=NAMESPACES["mets"], nsmap=NAMESPACES)
MODS = ElementMaker(namespace=NAMESPACES["mods"], nsmap=NAMESPACES)
XLINK = f"{{{NAMESPACES['xlink']}}}"
# By their use: the media type, and the path of a page's file.
FILE_GROUPS = {
    "MASTER": ("image/jpeg", "images/{:04}.jpg"),
    "FULLTEXT": ("text/xml", "alto/{:04}.xml"),
}
IMAGE_PATH, ALTO_PATH = (path for _, path in FILE_GROUPS.values())
# The share of the damaged picture that is still to be seen.
INTACT_SHARE = 0.7


class Pamphlet(NamedTuple):
    folder: str
    source: Path
    title: str
    year: str
    # The chance that its OCR mistakes whatever can be mistaken.
    misreading: float


PAMPHLETS = (
    Pamphlet(WELL_READ, PAMPHLET, TITLE, "1874", 0.002),
    Pamphlet(BADLY_READ, PAMPHLET.with_stem(BADLY_READ), "Rules of the ferry", "1881", 0.14),
)


def make_delivery() -> Files:
    bag = _bag(
        {f"{one.folder}/{path}": data for one in PAMPHLETS for path, data in _volume(one).items()}
    )
    damaged = f"data/{WELL_READ}/{IMAGE_PATH.format(DAMAGED_PAGE)}"
    bag[damaged] = _damaged(bag[damaged])
    del bag[f"data/{WELL_READ}/{IMAGE_PATH.format(MISSING_PAGE)}"]
    return {f"{DELIVERY}/{path}": data for path, data in bag.items()}


def _volume(pamphlet: Pamphlet) -> Files:
    pdf, rng = typeset(pamphlet.source), np.random.default_rng(SEED)
    read = partial(misread, rate=pamphlet.misreading, rng=Random(SEED), confusions=LETTERS)
    files = {"mets.xml": _mets(pamphlet, len(pdf))}
    for number, page in enumerate(pdf, 1):
        image_path = IMAGE_PATH.format(number)
        files[image_path] = aged_jpeg(page, rng)
        raster = Raster(*Image.open(io.BytesIO(files[image_path])).size)
        files[ALTO_PATH.format(number)] = write_alto(
            _text_of(page, read), raster, number, image_path
        )
    return files


def _text_of(page: pymupdf.Page, read: Callable[[str], str]) -> Layer:
    width, height = page.rect.width, page.rect.height
    blocks: dict[int, dict[int, list[Word]]] = {}
    for x0, y0, x1, y1, text, block, line, _ in page.get_text("words", flags=0):
        word = Word(read(text), Box(x0 / width, y0 / height, x1 / width, y1 / height))
        blocks.setdefault(block, {}).setdefault(line, []).append(word)

    def line_of(words: list[Word]) -> Line:
        return Line(" ".join(word.text for word in words), _around(words), tuple(words))

    lines = (tuple(map(line_of, block.values())) for block in blocks.values())
    return Layer(tuple(Block(own, _around(own)) for own in lines))


def _around(parts: Sequence[Word | Line]) -> Box:
    return Box.around(part.box for part in parts if part.box)


def _damaged(jpeg: bytes) -> bytes:
    """It ends in grey, as a picture does whose copying broke off, but can still be opened."""
    image = Image.open(io.BytesIO(jpeg))
    image.paste("grey", (0, round(image.height * INTACT_SHARE), *image.size))
    image.save(buffer := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


def _bag(payload: Files) -> Files:
    files = {f"data/{path}": data for path, data in payload.items()}
    manifest = "".join(
        f"{hashlib.sha256(data).hexdigest()}  {path}\n" for path, data in files.items()
    )
    return files | {
        "bagit.txt": b"BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n",
        "bag-info.txt": b"Source-Organization: Example Scanning\n",
        "manifest-sha256.txt": manifest.encode(),
    }


def _mets(pamphlet: Pamphlet, page_count: int) -> bytes:
    numbers = range(1, page_count + 1)

    def file_group(use: str, media_type: str, path: str) -> etree._Element:
        files = (
            METS.file(
                METS.FLocat({f"{XLINK}href": path.format(number)}, LOCTYPE="URL"),
                ID=f"{use}_{number}",
                MIMETYPE=media_type,
            )
            for number in numbers
        )
        return METS.fileGrp(*files, USE=use)

    def page(number: int) -> etree._Element:
        files = (METS.fptr(FILEID=f"{use}_{number}") for use in FILE_GROUPS)
        order = str(number)
        return METS.div(*files, ID=f"PAGE_{number}", TYPE="page", ORDER=order, ORDERLABEL=order)

    volume = METS.div(ID="VOLUME", TYPE="monograph", DMDID="RECORD", LABEL=pamphlet.title)
    pages = METS.div(*map(page, numbers), ID="PAGES", TYPE="physSequence")
    root = METS.mets(
        METS.dmdSec(METS.mdWrap(METS.xmlData(_record(pamphlet)), MDTYPE="MODS"), ID="RECORD"),
        METS.fileSec(*(file_group(use, *group) for use, group in FILE_GROUPS.items())),
        METS.structMap(volume, TYPE="LOGICAL"),
        METS.structMap(pages, TYPE="PHYSICAL"),
        METS.structLink(METS.smLink({f"{XLINK}from": "VOLUME", f"{XLINK}to": "PAGES"})),
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _record(pamphlet: Pamphlet) -> etree._Element:
    author = MODS.role(MODS.roleTerm("aut", type="code", authority="marcrelator"))
    return MODS.mods(
        MODS.titleInfo(MODS.title(pamphlet.title)),
        MODS.name(MODS.namePart("Roe, Richard"), author, type="personal"),
        MODS.originInfo(
            MODS.place(MODS.placeTerm("Exampleton", type="text")),
            MODS.publisher("Sample and Son"),
            MODS.dateIssued(pamphlet.year),
        ),
        MODS.language(MODS.languageTerm("eng", type="code", authority="iso639-2b")),
        MODS.identifier(f"urn:example:{pamphlet.folder}-{pamphlet.year}", type="urn"),
    )
