"""Scores the tables that are read from PDFs and scans, and times that beside `find_tables()`.

    .venv/bin/python -m benchmarks.reading_tables ../shared/data/reading

The data's own `score.py` gives the scores. It exits with 1 if a target is missed.
"""

import os
import runpy
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import pymupdf

from engine.geometry import Box
from engine.pages import detection, readers
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.reading.documents import open_file
from engine.text.documents import FileText
from engine.text.packing import pack, unpack

TARGETS = {"pdfs": 0.88, "scans": 0.65}
TARGET_LEAD = 10
# The rules were written without a look at this book, or at every third PDF.
HELD_OUT_BOOK = "mcclure-presidents"
DETECTED, TRUE = "Detector's boxes", "True boxes"

Record = dict[str, Any]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice([*TARGETS, "speed"]), multiple=True)
@click.option("--design", is_flag=True, help="Leave out the held-out files.")
def main(data: Path, only: Sequence[str], design: bool) -> None:
    scorer = runpy.run_path(str(data / "score.py"))
    truth = scorer["load"](data / "tables.jsonl")
    passed = []
    for kind in (kind for kind in TARGETS if kind in only or not only):
        files = sorted({table["file"] for table in truth if table["file"].startswith(kind)})
        held_out = files[::3] if kind == "pdfs" else [one for one in files if HELD_OUT_BOOK in one]
        parts = {"design": [file for file in files if file not in held_out]}
        parts |= {} if design else {"held out": held_out, "all": files}
        wanted = [table for table in truth if table["file"] in parts.get("all", parts["design"])]
        for boxes, found in read_all(data, wanted).items():
            scores = scorer["score_documents"](wanted, found, fuzzy=kind == "scans")
            means = {part: fmean(scores[file].f1 for file in own) for part, own in parts.items()}
            said = (f"{part} ({len(parts[part])}) {mean:.3f}" for part, mean in means.items())
            click.echo(f"{kind}, {boxes.lower()}: F1 {', '.join(said)}")
            passed.append(boxes == TRUE or means.get("all", means["design"]) >= TARGETS[kind])
    if "speed" in only or not only:
        passed.append(check_speed(sorted(data.glob("pdfs/*.pdf"))[1::4]))
    sys.exit(0 if all(passed) else 1)


def read_all(data: Path, truth: Sequence[Record]) -> dict[str, list[Record]]:
    true: dict[str, dict[int, list[Box]]] = defaultdict(lambda: defaultdict(list))
    for table in truth:
        true[table["file"]][table["page"] - 1].append(Box(*table["box"]))
    found: dict[str, list[Record]] = {DETECTED: [], TRUE: []}
    for file, boxes in true.items():
        for whose, record in read_file(data / file, boxes):
            found[whose].append(record | {"file": file})
    return found


def read_file(path: Path, true: dict[int, list[Box]]) -> Iterator[tuple[str, Record]]:
    """As `pressmark pages read` does, and also from the `true` boxes of each page's index."""
    model = load_model()
    with open_file(path) as document:
        text = FileText(document, [path], "", with_words=True)
        for index in range(document.page_count):
            regions = model.regions_in(detection.find_on(model, detection.view_of(document, index)))
            detected = [box for box, _ in regions.get(Kind.TABLE, ())]
            for whose, boxes in ((DETECTED, detected), (TRUE, true.get(index))):
                if boxes:
                    layer = unpack(pack(text.whole(index).layer))
                    drawn = [Kind.TABLE] if whose == TRUE else []
                    read = readers.read_page(document, index, layer, {Kind.TABLE: boxes}, drawn)
                    for table in read.tables:
                        yield whose, {"page": index + 1, "cells": list(map(asdict, table.cells))}


def check_speed(paths: Sequence[Path]) -> bool:
    """Each goes from the file to the cells of every page, once its models are loaded."""
    # PyMuPDF's layout model runs on onnxruntime, which would report its use.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"

    def ours(path: Path) -> None:
        list(read_file(path, {}))

    def theirs(path: Path) -> None:
        with pymupdf.open(path) as pdf:
            for page in pdf:
                for table in page.find_tables().tables:
                    table.extract()

    pages = sum(len(pymupdf.open(path)) for path in paths)
    costs = []
    for read in (ours, theirs):
        read(paths[0])
        start = time.process_time()
        for path in paths:
            read(path)
        costs.append(1000 * (time.process_time() - start) / pages)
    click.echo(
        f"CPU time a page, over {pages} pages of {len(paths)} PDFs: Pressmark {costs[0]:.0f} ms, "
        f"find_tables() {costs[1]:.0f} ms, which is {costs[1] / costs[0]:.1f} times as long"
    )
    return costs[1] >= TARGET_LEAD * costs[0]


if __name__ == "__main__":
    main()
