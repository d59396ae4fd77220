"""Takes lines out of pages' text, and counts the lost characters that are found and falsely found.

    .venv/bin/python -m benchmarks.audit_lost_lines ../shared/data /tmp/delivery-texts

The second folder keeps the text that Tesseract makes on the first run.
"""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.delivery_books import is_held_out, scanned_books
from engine.audit.lost_lines import find_lost
from engine.audit.print_rows import PrintedPage, print_on, printed_page
from engine.geometry import Box
from engine.packages.pages.sight import Sight
from engine.reading.documents import open_file
from engine.text.documents import raster_of
from engine.text.layer import Block, Layer, Line
from engine.text.places import moved
from engine.text.sidecars import read_sidecar

# Losses are planted among so many legible lines: not on a blank leaf or a plate.
LEAST_LINES = 10
HALLE = {5: 320805, 7: 320807, 8: 320808, 9: 320809, 10: 320810, 11: 320811, 12: 320812, 13: 320813}


def delivered_pages(data: Path) -> Iterator[tuple[Path, Layer]]:
    """Pictures with the text that came with them, each with its own."""
    halle, kant = data / "deliveries/halle-1712", data / "deliveries/kant-bag/data"
    issue = data / "deliveries/nordstern-batch/data/sn83045350/00295876384/1878010301"
    pairs = [
        *((halle / f"MAX/{n:08}.jpg", halle / f"FULLTEXT/{name}.xml") for n, name in HALLE.items()),
        *zip(sorted(kant.glob("*IMG/*")), sorted(kant.glob("*ALTO/*")), strict=True),
        (issue / "0011.pdf", issue / "0011.xml"),
    ]
    for image in sorted(data.glob("ocr/*/images/*")):
        texts = image.parents[1].glob(f"[ot]*/{image.stem}.*")
        boxed = [one for one in texts if one.suffix != ".txt" and one.parent.name != "truth"]
        pairs += [(image, min(boxed))] if boxed else []
    for image, text in pairs:
        with open_file(image) as file:
            yield image, read_sidecar(text, text.name, [raster_of(file, 0)])[0]


def losses(layer: Layer, chance: random.Random) -> Iterator[tuple[str, Layer, list[Line]]]:
    """What is left of the text, and the lines that were taken."""
    lines = [line for line in layer.lines if line.is_legible and line.box]
    if len(lines) < LEAST_LINES:
        return
    start = chance.randrange(len(lines) - 5)
    for name, taken in {
        "a line": [chance.choice(lines)],
        "five lines": lines[start : start + 5],
        "the last three lines": lines[-3:],
        "half of the lines": lines[len(lines) // 2 :],
        "all the text": layer.lines,
    }.items():
        left = tuple(line for line in layer.lines if line not in taken)
        yield name, replace(layer, blocks=(Block(left),)), taken


def sound_forms(layer: Layer, page: PrintedPage) -> Iterator[tuple[str, Layer, PrintedPage]]:
    """None of these has lost anything."""
    yield "untouched", layer, page
    yield "without boxes", Layer.of_text(layer.text), page
    for name, scale, shift in (("1% off", 1, 0.01), ("3% off", 1, 0.03), ("90% size", 0.9, 0)):
        yield f"boxes {name}", _stretched(layer, scale, shift), page
    yield "negative", layer, print_on(~page.grey, 0)
    border = [(side // 8, side // 8) for side in page.grey.shape]
    yield "black border", _stretched(layer, 0.8, 0.1), print_on(np.pad(page.grey, border), 0)


def _stretched(layer: Layer, scale: float, shift: float) -> Layer:
    return moved(layer, lambda box: Box(*(shift + scale * edge for edge in box)))


def report(title: str, pages: Sequence[tuple[Path, Layer]]) -> None:
    planted: dict[str, Counter[str]] = defaultdict(Counter)
    sound: dict[str, Counter[str]] = defaultdict(Counter)
    spent_s = 0.0
    for path, layer in pages:
        start = time.process_time()
        with open_file(path) as file:
            page = printed_page(Sight(file, 0), 0)
        find_lost(layer, page)
        spent_s += time.process_time() - start
        for name, left, taken in losses(layer, random.Random(path.name)):
            boxes = [line.box for line in taken if line.box]
            lost = [x for x in find_lost(left, page)[0] if any(b.holds(x.box) for b in boxes)]
            size, found = sum(len(x.text) for x in taken), sum(x.characters for x in lost)
            planted[name].update(pages=1, size=size, found=min(found, size), seen=bool(lost))
        for name, text, picture in sound_forms(layer, page):
            lost, unplaced = find_lost(text, picture)
            found = unplaced + sum(line.characters for line in lost)
            sound[name].update(pages=1, size=len(layer.text), found=found, seen=bool(found))
    click.echo(f"\n{title}: {len(pages)} pages, {1000 * spent_s / len(pages):.0f} ms each")
    for kind, counts in (("Lost", planted), ("Sound", sound)):
        for name, one in counts.items():
            click.echo(
                f"{kind}, {name}: {one['found'] / one['size']:.2%} of its characters called lost, "
                f"on {one['seen']} of {one['pages']} pages"
            )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("texts", type=click.Path(file_okay=False, path_type=Path))
@click.option("--design", is_flag=True, help="Use the books that the rules were made on instead.")
def main(data: Path, texts: Path, design: bool) -> None:
    texts.mkdir(parents=True, exist_ok=True)
    books = [scans for name, scans in scanned_books(data).items() if is_held_out(name) != design]
    chosen = (scan for scans in books for scan in (scans[:2] if design else scans))
    report(f"{len(books)} books", [(scan.path, scan.text(texts)) for scan in chosen])
    report("Delivered with their text", list(delivered_pages(data)))


if __name__ == "__main__":
    main()
