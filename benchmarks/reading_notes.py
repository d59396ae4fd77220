"""Scores the notes that `pressmark pages read` gives, by the data's own score.py.

    .venv/bin/python -m benchmarks.reading_notes ../shared/data/reading [--scans]

Every third document, in the order of their names, was held out while the reader was designed.
"""

import json
import runpy
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click
import pymupdf
from PIL import Image

from benchmarks.pages_speed import PRESSMARK
from engine.geometry import PDF_DPI
from engine.reading.documents import open_file
from engine.text.documents import FileText, raster_of
from engine.text.formats.alto_writer import write_alto

Record = dict[str, Any]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scans", is_flag=True, help="Draw each page at 300 dpi and read it by Tesseract.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep the pages, and OCR as ALTO.")
@click.option("--design", is_flag=True, help="Leave out the held-out documents, and list misses.")
def main(data: Path, scans: bool, cache: Path | None, design: bool) -> None:
    scorer = runpy.run_path(str(data / "score.py"))
    truth: list[Record] = scorer["load"](data / "notes.jsonl")
    held_out = set(sorted({page["file"] for page in truth})[2::3])
    parts = {"design": [page for page in truth if page["file"] not in held_out]}
    if not design:
        parts |= {"held out": [page for page in truth if page["file"] in held_out], "all": truth}
    with tempfile.TemporaryDirectory() as scratch:
        found = _read(data, parts.get("all", parts["design"]), cache or Path(scratch), scans)
    for name, pages in parts.items():
        score = scorer["score_notes"](pages, found)
        figures = "  ".join(f"{key} {value:.3f}" for key, value in score._asdict().items())
        size = f"{sum(len(page['notes']) for page in pages)} notes on {len(pages)} pages"
        click.echo(f"{name:9} {size:22} {figures}")
    click.echo(f"{sum(not page['notes'] for page in found)} pages gave no note.")
    for page, read in zip(parts["design"], found, strict=True) if design else ():
        if min(scorer["score_notes"]([page], [read])) < 1:
            click.echo(json.dumps({"true": page, "read": read["notes"]}, ensure_ascii=False))


def _read(data: Path, pages: list[Record], folder: Path, scans: bool) -> list[Record]:
    """Each is made a file of its own, since the command reads all of a document."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for page in pages:
        pdf = data / page["file"]
        file = folder / f"{pdf.stem}-{page['page']}.{'png' if scans else 'pdf'}"
        if not file.exists():
            (_scan if scans else _cut_out)(pdf, page["page"] - 1, file)
        files.append(str(file))
    command = [*PRESSMARK, "pages", "read", *files, "--json", "--jobs", "1"]
    lines = map(json.loads, subprocess.check_output(command, text=True).splitlines())
    notes = {line["file"]: line["notes"] for line in lines}
    return [page | {"notes": notes[file]} for page, file in zip(pages, files, strict=True)]


def _cut_out(pdf: Path, index: int, file: Path) -> None:
    with pymupdf.open(pdf) as whole, pymupdf.open() as page:
        page.insert_pdf(whole, from_page=index, to_page=index)
        page.save(file)


def _scan(pdf: Path, index: int, file: Path) -> None:
    with open_file(pdf) as document:
        grey = document.render(index, round(max(document.size(index)) * PDF_DPI / 72))
    Image.fromarray(grey).save(file, compress_level=1)
    with open_file(file) as scan:
        layer = FileText(scan, [file], "", with_words=True).whole(0).layer
        file.with_suffix(".xml").write_bytes(write_alto(layer, raster_of(scan, 0), 1, file.name))


if __name__ == "__main__":
    main()
