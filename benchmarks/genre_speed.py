"""Times telling a PDF's genre, beside PyMuPDF extracting the same file's plain text.

    .venv/bin/python benchmarks/genre_speed.py ../shared/data/genres

The peer is the least that any classifier of whole texts must do. Both run in this process, in
turns, once their libraries and the model are loaded. It exits with 1 if the target is missed.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click
import numpy as np
import pymupdf
from threadpoolctl import threadpool_limits

from engine.genre.features import read_features
from engine.genre.predict import predict_document

TARGET_MS = 60
LENGTHS = (3, 30, 300, 3000)
PARAGRAPH = "The committee met in the library, and it was agreed that the work should go on. " * 40


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", type=click.IntRange(min=1), default=3, help="Take the least of so many.")
def main(data: Path, runs: int) -> None:
    click.echo("| Job | Mean | Median | 90th percentile | Within target | Peer's mean |")
    click.echo("|---|---|---|---|---|---|")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        real = [path for path in sorted(data.rglob("*.pdf")) if has_text(path)]
        jobs = {f"{len(real)} real PDFs with text": real}
        jobs |= {f"{length:,} pages": [write_book(Path(scratch), length)] for length in LENGTHS}
        means_ms = [race(name, paths, runs) for name, paths in jobs.items()]
    sys.exit(0 if max(means_ms) <= TARGET_MS else 1)


def race(name: str, paths: Sequence[Path], runs: int) -> float:
    ours, peer = np.array([(cpu_ms(judge, p, runs), cpu_ms(extract, p, 1)) for p in paths]).T
    figures = " | ".join(f"{ms:.0f} ms" for ms in (ours.mean(), *np.percentile(ours, [50, 90])))
    click.echo(f"| {name} | {figures} | {np.mean(ours <= TARGET_MS):.0%} | {peer.mean():,.0f} ms |")
    return float(ours.mean())


def cpu_ms(job: Callable[[Path], object], path: Path, runs: int) -> float:
    costs = []
    for _ in range(runs):
        start = time.process_time()
        job(path)
        costs.append(1000 * (time.process_time() - start))
    return min(costs)


def judge(path: Path) -> object:
    return predict_document([path])


def extract(path: Path) -> list[str]:
    with pymupdf.open(path) as pdf:
        return [page.get_text() for page in pdf]


def has_text(path: Path) -> bool:
    return not read_features([path]).text_fault


def write_book(folder: Path, page_count: int) -> Path:
    path = folder / f"{page_count}.pdf"
    with pymupdf.open() as pdf:
        pdf.new_page().insert_textbox((72, 72, 520, 770), PARAGRAPH)
        for _ in range(page_count - 1):
            pdf.fullcopy_page(0)
        pdf.save(path)
    return path


if __name__ == "__main__":
    main()
