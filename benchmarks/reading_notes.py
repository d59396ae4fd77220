"""Scores the reading of footnotes from end to end, by the data's own score.py.

    .venv/bin/python -m benchmarks.reading_notes ../shared/data/reading [--scans]

Every third document, in the order of their names, was held out while the reader was designed.
"""

import json
import runpy
import tempfile
from pathlib import Path
from typing import Any

import click
from PIL import Image

from engine.pages import detection
from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.notes import read_notes
from engine.reading.documents import open_file
from engine.text.documents import PDF_DPI, FileText
from engine.text.layer import Layer
from engine.text.packing import pack, unpack

Record = dict[str, Any]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--scans", is_flag=True, help="Draw each page at 300 dpi and read it by Tesseract.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep those scans and their OCR.")
@click.option("--design", is_flag=True, help="Leave out the held-out documents, and list misses.")
def main(data: Path, scans: bool, cache: Path | None, design: bool) -> None:
    scorer = runpy.run_path(str(data / "score.py"))
    truth: list[Record] = scorer["load"](data / "notes.jsonl")
    held_out = set(sorted({page["file"] for page in truth})[2::3])
    parts = {"design": [page for page in truth if page["file"] not in held_out]}
    if not design:
        parts |= {"held out": [page for page in truth if page["file"] in held_out], "all": truth}
    with tempfile.TemporaryDirectory() as scratch:
        folder = (cache or Path(scratch)) if scans else None
        found = [_read(data, page, folder) for page in parts.get("all", parts["design"])]
    for name, pages in parts.items():
        score = scorer["score_notes"](pages, found)
        figures = "  ".join(f"{key} {value:.3f}" for key, value in score._asdict().items())
        size = f"{sum(len(page['notes']) for page in pages)} notes on {len(pages)} pages"
        click.echo(f"{name:9} {size:22} {figures}")
    click.echo(f"{sum(not page['boxes'] for page in found)} pages had no box from the detector.")
    for page, read in zip(parts["design"], found, strict=True) if design else ():
        if min(scorer["score_notes"]([page], [read])) < 1:
            click.echo(json.dumps({"true": page, "read": read["notes"]}, ensure_ascii=False))


def _read(data: Path, page: Record, scans: Path | None) -> Record:
    path, index = data / page["file"], page["page"] - 1
    if scans:
        path, index = _scanned(path, index, scans), 0
    model = load_model()
    with open_file(path) as document:
        found = model.regions_in(detection.find_on(model, detection.view_of(document, index)))
        text = FileText(document, [path], "", with_words=True)
        layer = _cached_ocr(text, path) if scans else unpack(pack(text.whole(index).layer))
    boxes = [box for box, _ in found.get(Kind.FOOTNOTE, ())]
    notes = [
        {"marker": note.marker, "text": note.text, "anchor": note.anchor and note.anchor.words}
        for note in read_notes(layer, boxes)
    ]
    return page | {"notes": notes, "boxes": boxes}


def _scanned(pdf: Path, index: int, folder: Path) -> Path:
    if not (scan := folder / f"{pdf.stem}-{index + 1}.png").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with open_file(pdf) as document:
            grey = document.render(index, round(max(document.size(index)) * PDF_DPI / 72))
        Image.fromarray(grey).save(scan, compress_level=1)
    return scan


def _cached_ocr(text: FileText, scan: Path) -> Layer:
    if not (kept := scan.with_suffix(".layer")).exists():
        kept.write_bytes(pack(text.whole(0).layer))
    return unpack(kept.read_bytes())


if __name__ == "__main__":
    main()
