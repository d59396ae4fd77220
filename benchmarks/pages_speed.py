"""Times `pressmark pages detect` beside Tesseract, and checks its memory and the site's rate.

    .venv/bin/python benchmarks/pages_speed.py ../shared/data/pages/images [--only speed]

Each program runs as a whole process, start-up and decoding included. It exits with 1 if a target
is missed.
"""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

import click
import psutil
import pymupdf

from engine.limits import MIB
from engine.reading.documents import open_file

PRESSMARK = [sys.executable, str(Path(__file__).parent.parent / "manage.py")]
TARGET_RATE, TARGET_LEAD, TARGET_SITE_SHARE, MOST_GROWTH = 30, 75, 0.7, 1.25
TESSERACT_PAGES = 8
SAMPLE_S = 0.1


@dataclass
class Meter:
    """Follows the CPU time and memory of a process and all that it starts."""

    process: psutil.Popen
    cpu_by_pid: dict[int, float] = field(default_factory=dict)
    peak_bytes: int = 0

    @property
    def cpu_s(self) -> float:
        return sum(self.cpu_by_pid.values())

    def ticks(self) -> Iterator[None]:
        while self.process.poll() is None:
            held = 0
            with suppress(psutil.NoSuchProcess):
                for one in [self.process, *self.process.children(recursive=True)]:
                    self.cpu_by_pid[one.pid] = sum(one.cpu_times()[:2])
                    held += one.memory_info().rss
            self.peak_bytes = max(self.peak_bytes, held)
            yield
            time.sleep(SAMPLE_S)


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    wall_s: float
    peak_bytes: int = 0


@click.command(help=__doc__)
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", type=click.Choice(["speed", "memory", "site"]), multiple=True)
@click.option("--pages", default=10_000, help="The size of the long jobs of the memory check.")
def main(images: Path, only: Sequence[str], pages: int) -> None:
    files = sorted(images.resolve().iterdir())
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        checks = {
            "speed": lambda: check_speed(files, scratch),
            "memory": lambda: check_memory(files, scratch, pages),
            "site": lambda: check_site(files, scratch),
        }
        passed = [checks[name]() for name in only or checks]
    sys.exit(0 if all(passed) else 1)


def check_speed(files: Sequence[Path], scratch: Path) -> bool:
    ours = detect(files[0].parent)
    rate = len(files) / ours.cpu_s
    sample = files[:: max(1, len(files) // TESSERACT_PAGES)][:TESSERACT_PAGES]
    (listing := scratch / "pages.txt").write_text("\n".join(map(str, sample)))
    peer = len(sample) / run(["tesseract", listing, "stdout"]).cpu_s
    click.echo(
        f"Pressmark: {rate:.1f} pages a CPU-second on {len(files)} scans, "
        f"with {ours.cpu_s / ours.wall_s:.1f} cores busy\n"
        f"Tesseract: {peer:.2f} on {len(sample)} of them, so Pressmark is {rate / peer:.0f} times "
        "as fast"
    )
    return rate >= TARGET_RATE and rate >= TARGET_LEAD * peer


def check_memory(files: Sequence[Path], scratch: Path, page_count: int) -> bool:
    """One process works, so that ten pages start as many as ten thousand do."""
    growths = []
    for name, make in (("scans", copy_scans), ("pages of a scanned PDF", write_pdf)):
        few, many = (
            detect(make(files, count, scratch), "--jobs", "1").peak_bytes
            for count in (10, page_count)
        )
        click.echo(f"Memory: {few // MIB} MB for 10 {name}, {many // MIB} MB for {page_count:,}")
        growths.append(many / few)
    return max(growths) <= MOST_GROWTH


def check_site(files: Sequence[Path], scratch: Path) -> bool:
    folder = copy_scans(files, len(files), scratch)
    command = detect(folder)
    shares = []
    for name, volumes in (("one volume", "always"), ("separate images", "never")):
        before, stage = import_folder(folder, volumes, scratch)
        shares.append(command.cpu_s / stage.cpu_s)
        click.echo(
            f"Site, {name}: {len(files) / stage.cpu_s:.1f} pages a CPU-second, {shares[-1]:.0%} "
            f"of the command's rate ({command.wall_s / stage.wall_s:.0%} by the clock), after "
            f"{1000 * before.cpu_s / len(files):.0f} ms a page for starting and the earlier stages"
        )
    return min(shares) >= TARGET_SITE_SHARE


def import_folder(folder: Path, volumes: str, scratch: Path) -> tuple[Cost, Cost]:
    """The cost of all that comes before the stage that finds regions, and of that stage."""
    data = scratch / f"site-{volumes}"
    # With no PATH there is no Tesseract, which the genre stage would run on every document.
    environment = {"PRESSMARK_DATA": str(data), "DATABASE_URL": "", "PATH": ""}
    marks = [Cost(0, time.monotonic())]
    with metered([*PRESSMARK, "import", folder, "--volumes", volumes], environment) as meter:
        for _ in meter.ticks():
            if len(marks) <= moments_passed(data):
                marks.append(Cost(meter.cpu_s, time.monotonic()))
    start, began, ended, *_ = *marks, Cost(meter.cpu_s, time.monotonic())
    return (
        Cost(began.cpu_s, began.wall_s - start.wall_s),
        Cost(ended.cpu_s - began.cpu_s, ended.wall_s - began.wall_s),
    )


def moments_passed(data: Path) -> int:
    """1 once the stage has begun, and 2 once it has ended."""
    query = "SELECT count(began_at) + count(ended_at) FROM runs_stage WHERE task_name = ?"
    for path in data.rglob("*.sqlite3"):
        with suppress(sqlite3.OperationalError), closing(sqlite3.connect(path)) as database:
            return database.execute(query, ["pages.detect"]).fetchone()[0]
    return 0


def detect(path: Path, *options: str) -> Cost:
    return run([*PRESSMARK, "pages", "detect", path, "--json", *options])


def run(command: Sequence[str | Path]) -> Cost:
    start, cpu_before_s = time.monotonic(), sum(os.times()[2:4])
    with metered(command, {"OMP_THREAD_LIMIT": "1"}) as meter:
        list(meter.ticks())
    return Cost(sum(os.times()[2:4]) - cpu_before_s, time.monotonic() - start, meter.peak_bytes)


@contextmanager
def metered(command: Sequence[str | Path], environment: dict[str, str]) -> Iterator[Meter]:
    with tempfile.TemporaryFile() as errors:
        process = psutil.Popen(
            command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        yield Meter(process)
        if process.wait():
            errors.seek(0)
            raise click.ClickException(errors.read().decode(errors="replace"))


def copy_scans(files: Sequence[Path], count: int, scratch: Path) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for number, file in enumerate(islice(cycle(files), count)):
        if number < len(files):
            shutil.copy(file, folder / f"{number}{file.suffix}")
        else:
            os.link(
                folder / f"{number % len(files)}{file.suffix}", folder / f"{number}{file.suffix}"
            )
    return folder


def write_pdf(files: Sequence[Path], count: int, scratch: Path) -> Path:
    """It holds hundreds of different scans, so a reader that kept decoded ones would grow."""
    path, objects = scratch / f"{count}.pdf", {}
    with pymupdf.open() as pdf:
        for file in islice(cycle(files), count):
            page = pdf.new_page()
            if file not in objects:
                with open_file(file) as image:
                    grey = image.render(0, 1400)
                pixmap = pymupdf.Pixmap(pymupdf.csGRAY, *grey.shape[::-1], grey.tobytes(), False)
                objects[file] = page.insert_image(page.rect, stream=pixmap.tobytes("jpeg", 60))
            else:
                page.insert_image(page.rect, xref=objects[file])
        pdf.save(path)
    return path


if __name__ == "__main__":
    main()
