"""Plants each fault of a delivery in sound volumes, and counts what is found and falsely found.

    .venv/bin/python -m benchmarks.delivery_faults ../shared/data /tmp/delivery-texts

The second folder keeps the text that Tesseract makes on the first run. It exits with 1 if a
target is missed.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import bagit
import click
import cv2
import numpy as np
import psutil
from PIL import Image

from benchmarks.delivery_books import (
    is_held_out,
    numbered_pages,
    pdf_texts,
    scanned_books,
    write_book,
)
from benchmarks.pages_speed import PRESSMARK
from engine.limits import MIB
from engine.packages.findings import Finding, Kind
from engine.packages.pages.checks import Look, LookedPage, Requirements, look_at, page_findings
from engine.packages.pages.looks import look_with
from engine.reading.documents import open_file
from engine.reading.paged import Pixels
from engine.text.layer import Block, Layer

LEAST_FOUND, MOST_FALSE = 0.95, 1 / 200
# A fault is planted on a page from which Tesseract read so many letters: not on a blank or a plate.
LEAST_LETTERS = 100
FIRST_LABEL = 21
STRICT = Requirements(300, ("grey",), ("JPEG",))


def in_lines(layer: Layer) -> Layer:
    lines = (tuple(line._replace(words=()) for line in block.lines) for block in layer.blocks)
    return Layer(tuple(map(Block, lines)))


# How the text is delivered.
FORMS: dict[str, Callable[[Layer], Layer | None]] = {
    "words' boxes": lambda layer: layer,
    "lines' boxes": in_lines,
    "plain text": lambda layer: Layer.of_text(layer.text),
    "no text": lambda layer: None,
}


class Planted(NamedTuple):
    kind: Kind
    how: str
    pages: list[LookedPage]
    # The indexes at which it must be found.
    at: Sequence[int]
    requirements: Requirements = Requirements()


@dataclass
class Tally:
    # Each by its row, and by whether the book was held out.
    hits: Counter[tuple[str, bool]] = field(default_factory=Counter)
    totals: Counter[tuple[str, bool]] = field(default_factory=Counter)
    notes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def count(self, row: str, book: str, hits: int, total: int, note: str = "") -> None:
        self.hits[row, is_held_out(book)] += hits
        self.totals[row, is_held_out(book)] += total
        if note and not is_held_out(book):
            self.notes[row].append(f"{book}: {note}")

    def report(self, title: str, explain: bool) -> dict[str, float]:
        """Prints a table, and returns each row's share of hits."""
        click.echo(f"\n| {title} | Books in view | Books held out |\n|---|---|---|")
        shares = {}
        for row in sorted({row for row, _ in self.totals}):
            hits, totals = ([one[row, False], one[row, True]] for one in (self.hits, self.totals))
            cells = (f"{hit:,} of {total:,}" for hit, total in zip(hits, totals, strict=True))
            click.echo(f"| {row} | {' | '.join(cells)} |")
            shares[row] = sum(hits) / max(sum(totals), 1)
            for note in self.notes[row] if explain else ():
                click.echo(f"    {note}")
        return shares


class Volume:
    """A book's sound pages, and the ways to spoil them."""

    def __init__(self, paths: list[Path], layers: list[Layer], scratch: Path) -> None:
        self.paths, self.layers, self.scratch = paths, layers, scratch
        self.printed = [index for index, layer in enumerate(layers) if has_print(layer)]
        self.pages = [self.page(index, path) for index, path in enumerate(paths)]
        self.form = "no text"

    def deliver_as(self, form: str) -> None:
        self.form = form
        self.pages = self.with_texts(dict(enumerate(self.layers)))

    def page(self, index: int, picture: Path) -> LookedPage:
        return LookedPage(picture.name, "", str(FIRST_LABEL + index), look_at(picture, None))

    def with_text(self, page: LookedPage, layer: Layer | None) -> LookedPage:
        return page._replace(look=look_with(page.look.picture, layer and FORMS[self.form](layer)))

    def with_texts(self, texts: Mapping[int, Layer | None]) -> list[LookedPage]:
        return [
            self.with_text(page, texts[index]) if index in texts else page
            for index, page in enumerate(self.pages)
        ]

    def with_page(self, index: int, page: LookedPage) -> list[LookedPage]:
        return [*self.pages[:index], page, *self.pages[index + 1 :]]

    def pixels(self, index: int) -> Pixels:
        with open_file(self.paths[index]) as image:
            return image.render(0, image.sharp_px(0))

    def saved(
        self, pixels: Pixels, name: str = "page.jpg", mode: str = "L", dpi: int = 300
    ) -> Path:
        image = Image.fromarray(pixels).convert(mode, dither=Image.Dither.NONE)
        image.save(path := self.scratch / name, quality=60, dpi=(dpi, dpi))
        return path

    def faults_of_text(self, rng: random.Random, stranger: Layer) -> Iterator[Planted]:
        one, other = rng.sample(self.printed, 2)
        if self.form == "words' boxes":
            yield Planted(Kind.NO_TEXT, "no file", self.with_texts({one: None}), [one])
            yield Planted(Kind.NO_TEXT, "empty file", self.with_texts({other: Layer()}), [other])
        exchanged = self.with_texts({one: self.layers[other], other: self.layers[one]})
        yield Planted(Kind.WRONG_TEXT, f"two exchanged, {self.form}", exchanged, [one, other])
        copied = self.with_texts({other: self.layers[one]})
        yield Planted(Kind.WRONG_TEXT, f"one given twice, {self.form}", copied, [other])
        foreign = self.with_texts({one: stranger})
        yield Planted(Kind.WRONG_TEXT, f"of another book, {self.form}", foreign, [one])

    def faults_of_pictures(self, rng: random.Random) -> Iterator[Planted]:
        index = rng.choice(self.printed)
        turned = self.page(index, self.saved(self.pixels(index)[::-1, ::-1]))
        turned = self.with_text(turned, self.layers[index])
        yield Planted(Kind.UPSIDE_DOWN, self.form, self.with_page(index, turned), [index])
        if self.form != "no text":
            return
        index = rng.choice(self.printed)
        again = self.page(index, self.saved(rescanned(self.pixels(index), rng)))
        for how, page in (("the same file", self.pages[index]), ("scanned again", again)):
            place = rng.randint(index + 1, len(self.pages))
            pages = [*self.pages[:place], page._replace(label=""), *self.pages[place:]]
            yield Planted(Kind.REPEATED, how, pages, [place])
        lost = rng.randrange(1, len(self.pages) - 1)
        yield Planted(Kind.GAP, "in labels", self.pages[:lost] + self.pages[lost + 1 :], [lost])

    def breaches(self, index: int) -> Iterator[Planted]:
        pixels = self.pixels(index)
        for kind, how, save in (
            (Kind.RESOLUTION, "200 dpi", lambda: self.saved(pixels, dpi=200)),
            (Kind.RESOLUTION, "none stated", lambda: self.saved(pixels, dpi=0)),
            (Kind.COLOUR, "colour for grey", lambda: self.saved(pixels, mode="RGB")),
            (Kind.COLOUR, "bitonal for grey", lambda: self.saved(pixels, "page.tif", "1")),
            (Kind.FORMAT, "TIFF for JPEG", lambda: self.saved(pixels, "page.tif")),
        ):
            yield Planted(kind, how, [self.page(index, save())], [0], STRICT)


def has_print(layer: Layer) -> bool:
    return sum(map(str.isalnum, layer.text)) >= LEAST_LETTERS


def rescanned(grey: Pixels, rng: random.Random) -> Pixels:
    """Turned by up to 2°, moved, scaled and cropped by up to 3%, otherwise exposed, and noisy."""
    height, width = grey.shape
    move = cv2.getRotationMatrix2D(
        (width / 2, height / 2), rng.uniform(-2, 2), rng.uniform(0.97, 1.03)
    )
    move[:, 2] += [rng.uniform(-0.03, 0.03) * side for side in (width, height)]
    size = [round(side * rng.uniform(0.97, 1.03)) for side in (width, height)]
    moved = cv2.warpAffine(grey, move, size, borderMode=cv2.BORDER_REPLICATE)
    exposed = 255 * rng.uniform(0.8, 1.05) * (moved / 255) ** rng.uniform(0.75, 1.3)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, 3, moved.shape)
    return (exposed + noise).clip(0, 255).astype(np.uint8)


@dataclass
class Trial:
    found: Tally = field(default_factory=Tally)
    false: Tally = field(default_factory=Tally)

    def sound(self, row: str, book: str, pages: list[LookedPage], asked: Requirements) -> None:
        findings = page_findings(pages, asked)
        self.false.count(row, book, len(findings), len(pages), described(findings))

    def planted(self, book: str, fault: Planted) -> None:
        findings = page_findings(fault.pages, fault.requirements)
        hits = {one.page for one in findings if one.kind == fault.kind}
        missed = [index for index in fault.at if index + 1 not in hits]
        note = " ".join(fault.pages[index].path for index in missed)
        row = f"`{fault.kind}`: {fault.how}"
        self.found.count(row, book, len(fault.at) - len(missed), len(fault.at), note)
        others = [one for one in findings if (one.page or 0) - 1 not in fault.at]
        row = "Scans, beside a planted fault"
        self.false.count(
            row, book, len(others), len(fault.pages) - len(fault.at), described(others)
        )


def described(findings: Sequence[Finding]) -> str:
    return "; ".join(f"{one.kind} {one.page} {one.path} {one.message[:48]}" for one in findings)


def try_scans(trial: Trial, data: Path, texts: Path, scratch: Path, only_in_view: bool) -> None:
    stranger = None
    for book, scans in scanned_books(data).items():
        if only_in_view and is_held_out(book):
            continue
        rng, layers = random.Random(book), [scan.text(texts) for scan in scans]
        volume = Volume([scan.path for scan in scans], layers, scratch)
        for form in FORMS:
            volume.deliver_as(form)
            trial.sound(f"Sound scans, {form}", book, volume.pages, Requirements())
            faults = list(volume.faults_of_pictures(rng))
            if form == "no text":
                meets = volume.page(0, volume.saved(volume.pixels(0)))
                trial.sound("Scans that meet the requirements", book, [meets], STRICT)
                faults += volume.breaches(0)
            elif stranger and len(volume.printed) > 1:
                faults += volume.faults_of_text(rng, stranger)
            for fault in faults:
                trial.planted(book, fault)
        stranger = rng.choice(list(filter(has_print, layers)))


def try_numbers(trial: Trial, data: Path, only_in_view: bool) -> None:
    """On PDFs' text, since the scans of a book are not of consecutive pages."""
    for book, layers in pdf_texts(data):
        if only_in_view and is_held_out(book):
            continue
        pages = [LookedPage("", book, "", look_at(None, layer)) for layer in layers]
        trial.sound("PDFs' text alone", book, pages, Requirements())
        numbered, rng = numbered_pages(layers), random.Random(book)
        for how, count in (("a page", 1), ("a leaf", 2)):
            starts = [one for one in numbered if numbered >= {*range(one - 1, one + count + 1)}]
            if starts:
                start = rng.choice(sorted(starts))
                rest = pages[:start] + pages[start + count :]
                findings = page_findings(rest, Requirements())
                hit = any((one.kind, one.page) == (Kind.GAP, start + 1) for one in findings)
                note = "" if hit else f"page {start + 1} of {len(pages)}"
                trial.found.count(f"`gap`: in the text, {how}", book, hit, 1, note)


def try_files(trial: Trial, data: Path, texts: Path, scratch: Path, only_in_view: bool) -> None:
    """Through the command, on a bag of images and ALTO for each book."""
    books = {
        book: scans
        for book, scans in scanned_books(data).items()
        if not (only_in_view and is_held_out(book))
    }
    planted = {}
    for book, scans in books.items():
        bagit.make_bag(str(write_book(scans, texts, scratch / "sound" / book)))
        planted[book] = spoil(write_book(scans, texts, scratch / "spoiled" / book), book)
    sound, spoiled = (checked(scratch / name) for name in ("sound", "spoiled"))
    for book, scans in books.items():
        note = "; ".join(map(str, sound[book]))
        trial.false.count("Sound bags, by the command", book, len(sound[book]), len(scans), note)
        for kind, name in planted[book].items():
            hit = (kind, name) in spoiled[book]
            trial.found.count(f"`{kind}`: in a bag", book, hit, 1, "" if hit else name)


def spoil(folder: Path, seed: str) -> dict[Kind, str]:
    """Bags it with a fault of each kind, and gives the names of their files."""
    cut, lost, changed = random.Random(seed).sample(sorted(folder.glob("*.webp")), 3)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    bagit.make_bag(str(folder))
    payload = folder / "data"
    (payload / lost.name).rename(payload / "stray.webp")
    content = bytearray((payload / changed.name).read_bytes())
    content[-9] ^= 1
    (payload / changed.name).write_bytes(content)
    return {
        Kind.UNREADABLE: cut.name,
        Kind.MISSING: lost.name,
        Kind.UNLISTED: "stray.webp",
        Kind.CHECKSUM: changed.name,
    }


def checked(folder: Path) -> defaultdict[str, list[tuple[str, str]]]:
    """By book, each finding's kind and the name of its file."""
    command = [*PRESSMARK, "delivery", "check", str(folder), "--json", "--jobs", "1"]
    answer = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    found = defaultdict(list)
    for one in map(json.loads, answer.stdout.splitlines()):
        found[Path(one["path"]).parts[0]].append((one["kind"], Path(one["path"]).name))
    return found


def measure_cost(data: Path, texts: Path) -> None:
    """The long volumes repeat the scans, so they show what grows faster than the pages do."""
    scans = [scan for book in scanned_books(data).values() for scan in book]
    layers, start = [scan.text(texts) for scan in scans], time.process_time()
    looks = [look_at(scan.path, layer).pack() for scan, layer in zip(scans, layers, strict=True)]
    click.echo(
        f"Looking: {1000 * (time.process_time() - start) / len(looks):.0f} ms and "
        f"{sum(map(len, looks)) / len(looks):,.0f} bytes a page"
    )
    for count in (len(looks), 2000, 20_000):
        pages = [LookedPage("", "", "", Look.unpack(one)) for one in islice(cycle(looks), count)]
        start = time.process_time()
        page_findings(pages, Requirements())
        each_ms = 1000 * (time.process_time() - start) / count
        held_mb = psutil.Process().memory_info().rss // MIB
        click.echo(f"Judging {count:,} pages: {each_ms:.1f} ms each, with {held_mb} MB held")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("texts", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["scans", "numbers", "files", "cost"]), multiple=True)
@click.option("--design", is_flag=True, help="Leave out the held-out books, and list each miss.")
def main(data: Path, texts: Path, only: Sequence[str], design: bool) -> None:
    texts.mkdir(parents=True, exist_ok=True)
    trial = Trial()
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "scans": lambda: try_scans(trial, data, texts, Path(folder), design),
            "numbers": lambda: try_numbers(trial, data, design),
            "files": lambda: try_files(trial, data, texts, Path(folder), design),
            "cost": lambda: measure_cost(data, texts),
        }
        for name in only or parts:
            parts[name]()
    found = trial.found.report("Found", design)
    false = trial.false.report("False findings, of pages", design)
    is_met = all(share >= LEAST_FOUND for share in found.values())
    is_met &= all(share < MOST_FALSE for share in false.values())
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
