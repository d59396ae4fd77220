"""The shared scans as books, each page with the text that Tesseract once read from it."""

import csv
import re
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click

from engine.reading.documents import open_file
from engine.text.documents import own_layers, raster_of
from engine.text.formats.alto_writer import write_alto
from engine.text.layer import Layer, Source
from engine.text.packing import pack, unpack
from engine.text.tesseract import find_tesseract

# Fewer pages make no volume in which to plant a fault.
LEAST_PAGES = 4
# So that a few long books do not decide the figures.
MOST_PAGES = 12
LEAST_PDF_PAGES, MOST_PDF_PAGES = 8, 60
# Of the page's height.
MARGIN = 0.15
# By the owner of a scan's repository. The others are in English.
LANGUAGES = {
    "NULabTMN": "frk",
    "OCR-D": "frk",
    "cisocrgroup": "frk",
    "Gallicorpora": "fra",
    "FoNDUE-HTR": "fra",
    "PSL-Chartes-HTR-Students": "fra",
}


@dataclass(frozen=True)
class Scan:
    path: Path
    language: str

    def text(self, cache: Path) -> Layer:
        kept = cache / f"{self.path.stem}.layer"
        if not kept.exists():
            if (tesseract := find_tesseract()) is None:
                raise click.ClickException("The pages' text is made with Tesseract. Install it.")
            with open_file(self.path) as image:
                layer = tesseract.read(image.render(0, image.sharp_px(0)), self.language)
            kept.write_bytes(pack(replace(layer, source=Source.FILE)))
        return unpack(kept.read_bytes())


def is_held_out(name: str) -> bool:
    """A third, which was not looked at while the checks were designed."""
    return zlib.crc32(name.encode()) % 3 == 0


def scanned_books(data: Path) -> dict[str, list[Scan]]:
    books = defaultdict(list)
    for folder in (data / "pages", data / "pages-more"):
        owners = {
            Path(row["file"]).name: row["repo"].split("/")[0]
            for row in _rows(folder / "sources.csv")
        }
        for row in _rows(folder / "labels.csv"):
            language = LANGUAGES.get(owners[row["file"]], "eng")
            books[row["book"]].append(Scan(folder / "images" / row["file"], language))
    return {name: scans[:MOST_PAGES] for name, scans in books.items() if len(scans) >= LEAST_PAGES}


def write_book(scans: Sequence[Scan], texts: Path, folder: Path) -> Path:
    """As numbered images, each with its ALTO."""
    folder.mkdir(parents=True)
    for number, scan in enumerate(scans, 1):
        image = shutil.copyfile(scan.path, folder / f"{number:04}{scan.path.suffix}")
        with open_file(image) as file:
            alto = write_alto(scan.text(texts), raster_of(file, 0), number, image.name)
        image.with_suffix(".xml").write_bytes(alto)
    return folder


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def pdf_texts(data: Path) -> Iterator[tuple[str, list[Layer]]]:
    """The name and the own text of each PDF that is long enough to number its pages."""
    for row in _rows(data / "genres" / "labels.csv"):
        if int(row["pages"]) >= LEAST_PDF_PAGES:
            with open_file(data / "genres" / row["file"]) as pdf:
                indexes = range(min(pdf.page_count, MOST_PDF_PAGES))
                yield row["file"], [own_layers(pdf, one, with_words=False)[0] for one in indexes]


def numbered_pages(layers: Sequence[Layer]) -> set[int]:
    """The indexes of those with their number in a margin, if most of the document's have one."""
    by_offset = defaultdict(set)
    for index, layer in enumerate(layers):
        for line in layer.lines:
            if line.box and (line.box.y1 < MARGIN or line.box.y0 > 1 - MARGIN):
                for digits in re.findall(r"\d+", line.text):
                    by_offset[int(digits) - index].add(index)
    numbered = max(by_offset.values(), key=len, default=set())
    return numbered if 2 * len(numbered) > len(layers) else set()
