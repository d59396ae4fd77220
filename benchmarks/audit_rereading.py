"""Offers each reading of a page in place of each other one, and counts how often a worse is taken.

    .venv/bin/python -m benchmarks.audit_rereading ../shared/data

With --tesseract it also reads the pictures that have truth and another engine's text.
"""

import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click

from engine.audit.counting import count_errors, fold
from engine.audit.readings import Reading, better_rate, on_equal_terms
from engine.audit.rereading import SAMPLED_PAGES, WORTHWHILE, ScannedPage, reread
from engine.ocr.text import as_one_page, read_text
from engine.reading.documents import open_file
from engine.text.documents import raster_of, usable_tesseract
from engine.text.layer import Layer
from engine.text.sidecars import read_sidecar

# By page and engine, a text and its true error rate.
Book = dict[str, dict[str, tuple[str, float]]]


class Offer(NamedTuple):
    # True rates.
    old: float
    new: float
    is_taken: bool


def text_of(path: Path) -> str:
    return as_one_page(read_text(path.read_bytes()).pages).text


def true_rate(truth: str, output: str) -> float:
    characters, errors = count_errors(truth, output)
    return min(1, errors / characters)


def audit_books(data: Path) -> Iterator[Book]:
    books: dict[str, Book] = defaultdict(lambda: defaultdict(dict))
    with gzip.open(data / "audit/pages.jsonl.gz", "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            if not row["clean"]:
                books[row["book"]][fold(row["truth"])][row["engine"]] = row["output"], row["cer"]
    yield from books.values()


def other_books(data: Path) -> Iterator[Book]:
    books: dict[str, Book] = defaultdict(lambda: defaultdict(dict))
    with (data / "ocr/expected.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["set"] in ("grenzboten", "impact-books")]
    pairs = [
        (row["set"], data / "ocr" / row["truth"], data / "ocr" / row["output"]) for row in rows
    ]
    pairs += [("kant", truth, output) for _, truth, outputs in _kant(data) for output in outputs]
    for book, truth, output in pairs:
        text = text_of(output)
        books[book][truth.name][output.parent.name] = text, true_rate(text_of(truth), text)
    yield from books.values()


def _kant(data: Path) -> Iterator[tuple[Path, Path, list[Path]]]:
    bag, workspace = data / "deliveries/kant-bag/data", data / "deliveries/kant-workspace"
    truths = sorted(workspace.glob("*GT-PAGE/*"))
    for number, (image, truth) in enumerate(zip(sorted(bag.glob("*IMG/*")), truths, strict=True)):
        yield image, truth, sorted(workspace.glob(f"OCR-D-OCR-*/*_000{number + 1}.xml"))


def offers_in(book: Book) -> Iterator[Offer]:
    """From the text alone, and as many pages at a time as a sample has."""
    engines = sorted({engine for page in book.values() for engine in page})
    for old, new in permutations(engines, 2):
        both = [page for page in book.values() if old in page and new in page]
        for start in range(0, len(both), SAMPLED_PAGES):
            pages = both[start : start + SAMPLED_PAGES]
            had, has = (_readings([page[one][0] for page in pages]) for one in (old, new))
            for page, was, now in zip(pages, had, has, strict=True):
                yield Offer(page[old][1], page[new][1], better_rate(was, now) is not None)


def _readings(texts: Sequence[str]) -> list[Reading]:
    layers = list(map(Layer.of_text, texts))
    return list(map(Reading, layers, on_equal_terms(layers, "")))


def offers_by_tesseract(data: Path) -> Iterator[Offer]:
    if not (tesseract := usable_tesseract()):
        raise click.ClickException("Install Tesseract, with its English and German Fraktur.")
    english = data / "ocr/english-books"
    pages = [(image, truth, outputs[1:3]) for image, truth, outputs in _kant(data)] + [
        (image, next(english.glob(f"truth/{image.stem}.*")), [output])
        for image in sorted(english.glob("images/*"))
        for output in english.glob(f"ocropus/{image.stem}.*")
    ]
    for image, truth, outputs in pages:
        with open_file(image) as file:
            layers = [read_sidecar(one, one.name, [raster_of(file, 0)])[0] for one in outputs]
        found = reread([ScannedPage(image, 0, layer) for layer in layers], tesseract, "")
        for layer, new in zip(layers, found, strict=True):
            was, now = (true_rate(text_of(truth), one.text) for one in (layer, new.layer))
            yield Offer(was, now, new.after is not None)


def report(title: str, offers: Sequence[Offer]) -> None:
    taken = [one for one in offers if one.is_taken]
    worse = [one.new - one.old for one in taken if one.new > one.old]
    better = [one for one in offers if one.old - one.new >= WORTHWHILE]
    click.echo(
        f"{title}: {len(offers)} offers, {len(taken)} taken, {len(worse)} of them worse "
        f"(by {max(worse, default=0):.1%} at most). Of {len(better)} that are a point better, "
        f"{sum(one.is_taken for one in better)} taken. Mean rate "
        f"{mean(one.old for one in offers):.1%} before, "
        f"{mean(one.new if one.is_taken else one.old for one in offers):.1%} after, "
        f"{mean(min(one.old, one.new) for one in offers):.1%} at best."
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--tesseract", is_flag=True)
def main(data: Path, tesseract: bool) -> None:
    for title, books in (("The estimator's data", audit_books), ("Other files", other_books)):
        report(title, [offer for book in books(data) for offer in offers_in(book)])
    if tesseract:
        report("Read by Tesseract", list(offers_by_tesseract(data)))


if __name__ == "__main__":
    main()
