"""Scores the tables that `pressmark pages read` gives, and times it beside `find_tables()`.

    .venv/bin/python -m benchmarks.reading_tables ../shared/data/reading

The data's own `score.py` gives the scores. It exits with 1 if a target is missed.
"""

import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import pymupdf

from engine.geometry import Box
from engine.pages import readers
from engine.pages.findings import Kind
from engine.reading.documents import open_file
from engine.text.documents import FileText

TARGETS = {"pdfs": 0.88, "scans": 0.65}
TARGET_LEAD = 10
# The rules were written without a look at this book, or at every third PDF.
HELD_OUT_BOOK = "mcclure-presidents"

Record = dict[str, Any]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(list(TARGETS)))
@click.option("--model", type=click.Path(resolve_path=True), help="Not the shipped detector.")
@click.option("--true-boxes", is_flag=True, help="Read the true boxes, and time nothing.")
@click.option("--every", default=4, help="Time find_tables() on every nth page, or with 0 on none.")
def main(data: Path, only: str | None, model: str | None, true_boxes: bool, every: int) -> None:
    scorer = runpy.run_path(str(data / "score.py"))
    passed = []
    for kind in [only] if only else TARGETS:
        truth = [t for t in scorer["load"](data / "tables.jsonl") if t["file"].startswith(kind)]
        files = sorted({table["file"] for table in truth})
        held_out = files[::3] if kind == "pdfs" else [one for one in files if HELD_OUT_BOOK in one]
        parts = {"in view": set(files) - set(held_out), "held out": held_out, "all": files}
        if true_boxes:
            found, cost_s = list(read_true_boxes(data, truth)), 0.0
        else:
            found, cost_s = run_command(data, files, model)
        scores = scorer["score_documents"](truth, found, fuzzy=kind == "scans")
        means = {part: fmean(scores[file].f1 for file in own) for part, own in parts.items()}
        said = (f"{part} ({len(parts[part])}) {mean:.3f}" for part, mean in means.items())
        click.echo(f"{kind}: F1 {', '.join(said)}")
        passed.append(means["all"] >= TARGETS[kind])
        if cost_s:
            click.echo(f"  {1000 * cost_s:.0f} ms of CPU time a page")
        if cost_s and every and kind == "pdfs":
            peer_s = time_peer([data / file for file in files], every)
            click.echo(f"  find_tables(): {1000 * peer_s:.0f} ms, or {peer_s / cost_s:.1f} times")
            passed.append(peer_s >= TARGET_LEAD * cost_s)
    sys.exit(0 if all(passed) else 1)


def run_command(data: Path, files: Sequence[str], model: str | None) -> tuple[list[Record], float]:
    """The tables, and the CPU-seconds a page, with start-up and any OCR."""
    command = [str(Path(sys.executable).with_name("pressmark")), "pages", "read", *files]
    command += ["--json", "--jobs", "1", *(["--model", model] if model else [])]
    # An installed copy has its bytecode, and so does this one after a first start.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.check_output([*command[:3], "--help"], env=environment)
    before_s = sum(os.times()[2:4])
    output = subprocess.check_output(command, cwd=data, env=environment)
    pages = list(map(json.loads, output.splitlines()))
    tables = [page | table for page in pages for table in page["tables"]]
    return tables, (sum(os.times()[2:4]) - before_s) / len(pages)


def read_true_boxes(data: Path, truth: Sequence[Record]) -> Iterator[Record]:
    for (file, page), tables in groupby(truth, lambda table: (table["file"], table["page"])):
        regions = {Kind.TABLE: [Box(*table["box"]) for table in tables]}
        with open_file(data / file) as document:
            layer = FileText(document, [data / file], "", with_words=True).whole(page - 1).layer
            contents = readers.read_page(document, page - 1, layer, regions, [Kind.TABLE])
        for table in contents.tables:
            yield {"file": file, "page": page, "cells": list(map(asdict, table.cells))}


def time_peer(paths: Sequence[Path], every: int) -> float:
    """CPU-seconds a page, once its layout model is loaded."""
    # That runs on onnxruntime, which would report its use.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    pymupdf.TOOLS.mupdf_display_errors(False)
    pages = [page for path in paths for page in pymupdf.open(path)][::every]
    pages[0].find_tables()
    start_s = time.process_time()
    for page in pages:
        for table in page.find_tables().tables:
            table.extract()
    return (time.process_time() - start_s) / len(pages)


if __name__ == "__main__":
    main()
