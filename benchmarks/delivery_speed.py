"""Checks a bag beside `sha256sum`, and imports a short METS and a long one.

    .venv/bin/python -m benchmarks.delivery_speed ../shared/data/pages/images

The exit status is 1 if a target is missed.
"""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import bagit
import click
import psutil

from benchmarks.ocr_speed import cost_of
from benchmarks.pages_speed import PRESSMARK
from benchmarks.site_server import POLL_S
from engine.cli.batch import find_documents
from tests.generated import alto
from tests.packages import mets, written

BAG_BYTES = 10**9
LEAST_RATE, MOST_GROWTH = 0.5, 1.25
SHORT, LONG = 200, 2000
# Nothing but the intake and the checks, whose memory is in question.
SET_UP = (
    "from webapp.cli.site import open_site; open_site();"
    "from webapp.collections.sharing import create_collection; one = create_collection('c', None);"
    "one.switched_off, one.ocr_pages = ['genre', 'pages', 'records', 'audit'], 'none'; "
    "one.save()"
)


def checking_rate(scans: list[Path], folder: Path) -> float:
    folder.mkdir()
    for volume in range(1 + BAG_BYTES // sum(scan.stat().st_size for scan in scans)):
        (folder / f"volume{volume}").mkdir()
        for number, scan in enumerate(scans, 1):
            shutil.copyfile(scan, folder / f"volume{volume}/{number:04}{scan.suffix}")
    bagit.make_bag(str(folder), checksums=["sha256"])
    files = sorted(folder.glob("data/*/*"))
    peer = cost_of(["sha256sum", *files])
    ours = cost_of([*PRESSMARK, "delivery", "check", "--quick", folder])
    click.echo(
        f"{len(files):,} files: sha256sum {peer.cpu_s:.1f} CPU-seconds, ours {ours.cpu_s:.1f}, "
        f"which is {peer.cpu_s / ours.cpu_s:.2f} times its rate"
    )
    return peer.cpu_s / ours.cpu_s


def import_megabytes(scans: list[Path], folder: Path, page_count: int) -> float:
    """Of the command, its workers and their sandboxes together."""
    pages = [
        [f"img/{n:04}{scans[n % len(scans)].suffix}", f"alto/{n}.xml"] for n in range(page_count)
    ]
    for number, (picture, text) in enumerate(pages):
        # Bytes after an image's end make each a file of its own.
        content = scans[number % len(scans)].read_bytes() + str(number).encode()
        lines = (" ".join(f"w{number}x{row}y{n}" for n in range(8)) for row in range(9))
        written(folder / "book", {picture: content, text: alto(*lines)})
    written(folder / "book", {"mets.xml": mets(pages)})
    os.environ.update(
        PRESSMARK_DATA=str(folder / "site"),
        PRESSMARK_FILES="",
        DATABASE_URL="",
        DJANGO_SETTINGS_MODULE="webapp.settings",
    )
    cost_of([PRESSMARK[0], "-c", SET_UP])
    process = psutil.Popen(
        [*PRESSMARK, "import", folder / "book", "--collection", "c"], stdout=subprocess.DEVNULL
    )
    most_bytes = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            most_bytes = max(most_bytes, sum(one.memory_info().rss for one in family))
        time.sleep(POLL_S)
    if process.returncode:
        raise click.ClickException("The import failed.")
    click.echo(f"A METS of {page_count:,} pages comes in with {most_bytes / 1e6:.0f} MB at most")
    return most_bytes / 1e6


@click.command(help=__doc__)
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(images: Path) -> None:
    scans = find_documents([images])
    with tempfile.TemporaryDirectory() as scratch:
        rate = checking_rate(scans, Path(scratch, "bag"))
        short, long = (import_megabytes(scans, Path(scratch, str(n)), n) for n in (SHORT, LONG))
    if rate < LEAST_RATE or long > MOST_GROWTH * short:
        raise click.exceptions.Exit(1)


if __name__ == "__main__":
    main()
