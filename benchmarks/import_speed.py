"""Times `pressmark import`, with every default analysis, beside the least that could be done.

    .venv/bin/python -m benchmarks.import_speed ../shared/data [--pdfs 60] [--scans 96]

PDFs are compared with PyMuPDF's text and a grey render of each page, and a volume that has its
text with `pages detect`. OCR is switched off. Each program runs on one core, first on the sample
and then on copies of it. So both runs load the same models and lexicons, and the difference is
what further pages cost. It needs Linux, and exits with 1 if a further page misses its target.
"""

import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
import pymupdf

from benchmarks.delivery_books import Scan, write_book
from benchmarks.pages_speed import PRESSMARK
from benchmarks.text_speed import BOOKS, LANGUAGE
from engine.sandbox import CHILD_ENVIRONMENT

Command = Sequence[str | Path]
Sampled = TypeVar("Sampled")

PDF_TARGET, VOLUME_TARGET = 2.5, 1.5
PR_SET_CHILD_SUBREAPER = 36
COPIES = 3
SET_UP = (
    "from webapp.cli.site import open_site; open_site();"
    "from webapp.collections.sharing import create_collection; one = create_collection('c', None);"
    "one.ocr_pages = 'none'; one.save()"
)
READ_AND_RENDER = """
import pathlib, sys, pymupdf
for path in pathlib.Path(sys.argv[1]).rglob("*.pdf"):
    for page in pymupdf.open(path):
        page.get_text("dict")
        page.get_pixmap(dpi=100, colorspace=pymupdf.csGRAY)
"""


class Job(NamedTuple):
    folder: Path
    page_count: int


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--pdfs", default=60, help="So many of the shared PDFs, evenly chosen, or 0.")
@click.option("--scans", default=96, help="The pages of the volume, or 0.")
@click.option(
    "--texts",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder in which to keep Tesseract's text of the scans for another run.",
)
def main(data: Path, pdfs: int, scans: int, texts: Path | None) -> None:
    # So that workers which outlive their parent become our children, and are counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    os.environ.update(CHILD_ENVIRONMENT, OMP_THREAD_LIMIT="1", PYTHONDONTWRITEBYTECODE="")
    are_met = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        site = migrated_site(scratch / "site")
        if pdfs:
            job = pdf_job(data, pdfs, scratch)
            peer = [sys.executable, "-c", READ_AND_RENDER]
            are_met.append(compare("PyMuPDF", peer, site, job) <= PDF_TARGET)
        if scans:
            job = volume_job(data, scans, texts or scratch, scratch)
            peer = [*PRESSMARK, "pages", "detect"]
            are_met.append(compare("pages detect", peer, site, job) <= VOLUME_TARGET)
    sys.exit(0 if all(are_met) else 1)


def evenly(among: Sequence[Sampled], count: int) -> list[Sampled]:
    count = min(count, len(among))
    return [among[step * len(among) // count] for step in range(count)]


def pdf_job(data: Path, count: int, scratch: Path) -> Job:
    (folder := scratch / "pdfs").mkdir()
    paths = [shutil.copy(one, folder) for one in evenly(sorted(data.glob("genres/*/*.pdf")), count)]
    return Job(folder, sum(pymupdf.open(path).page_count for path in paths))


def volume_job(data: Path, count: int, texts: Path, scratch: Path) -> Job:
    paths = [path for book in BOOKS for path in sorted(data.glob(f"pages/images/{book}*"))]
    scans = [Scan(path, LANGUAGE) for path in evenly(paths, count)]
    return Job(write_book(scans, texts, scratch / "book"), len(scans))


def copied(job: Job) -> Job:
    """Each copy's files end in other blank lines, so that none is passed over as a duplicate."""
    shelf = job.folder.with_name(f"{job.folder.name}-copies")
    for number in range(COPIES):
        (folder := shelf / f"copy-{number}").mkdir(parents=True)
        for path in job.folder.iterdir():
            (folder / path.name).write_bytes(path.read_bytes() + b"\n" * number)
    return Job(shelf, COPIES * job.page_count)


def site_in(folder: Path) -> dict[str, str]:
    return {"PRESSMARK_DATA": str(folder), "PRESSMARK_FILES": "", "DATABASE_URL": ""}


def migrated_site(folder: Path) -> Path:
    settings = {"DJANGO_SETTINGS_MODULE": "webapp.settings"}
    cpu_s([sys.executable, "-c", SET_UP], site_in(folder) | settings)
    return folder


def compare(name: str, peer: Command, site: Path, sample: Job) -> float:
    """Prints both programs' costs, and returns their ratio for a further page."""

    def importing(job: Job) -> float:
        copy = shutil.copytree(site, site.with_name(f"site-{job.folder.name}"))
        return cpu_s([*PRESSMARK, "import", job.folder, "--collection", "c"], site_in(copy))

    def costs(run: Callable[[Job], float]) -> tuple[float, float, float]:
        sample_s, copies_s = run(sample), run(copies)
        page_s = (copies_s - sample_s) / (copies.page_count - sample.page_count)
        return sample_s, sample_s - page_s * sample.page_count, page_s

    copies = copied(sample)
    rows = {name: costs(lambda job: cpu_s([*peer, job.folder], {})), "import": costs(importing)}
    click.echo(f"| {sample.page_count:,} pages | In all | Starting | A page |\n|---|---|---|---|")
    for label, (sample_s, start_s, page_s) in rows.items():
        click.echo(f"| {label} | {sample_s:.1f} s | {start_s:.1f} s | {1000 * page_s:.1f} ms |")
    in_all, _, a_page = (ours / theirs for theirs, ours in zip(*rows.values(), strict=True))
    click.echo(f"| Times | {in_all:.1f} | | {a_page:.1f} |\n")
    return a_page


def cpu_s(command: Command, environment: dict[str, str]) -> float:
    """Of the command and all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=os.environ | environment, stdout=subprocess.DEVNULL, check=True)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
