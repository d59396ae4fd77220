"""Times what site commands cost before they have any work to speak of, beside another checkout.

    mkdir ../peer && git archive b75d5e3 | tar -x -C ../peer    # release 0.1.0
    .venv/bin/python -m benchmarks.site_start ../peer [--rounds 5]

It runs `token`, and `import` of a PDF of one page, on a site that is up to date. The checkouts take
turns, with this environment's packages. Times are medians of the CPU time of the whole process
tree. It needs Linux, and exits with 1 if `token` takes more than a third of the peer's time.
"""

import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import click
import pymupdf

from benchmarks.import_speed import PR_SET_CHILD_SUBREAPER, cpu_s, site_in

OURS = Path(__file__).parent.parent
TARGET = 1 / 3
PERSON = "clerk"
TEXT = "The harbour at the mouth of the river was surveyed in the spring. " * 30


@click.command(help=__doc__)
@click.argument("peer", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rounds", type=click.IntRange(min=1), default=5)
def main(peer: Path, rounds: int) -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.environ["PYTHONDONTWRITEBYTECODE"] = ""
    click.echo("| Command | The peer | This checkout | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sites = {scratch / "peer": peer.resolve(), scratch / "ours": OURS}
        for site, checkout in sites.items():
            add_person(checkout, site)
        ratios = {}
        for command in ["token", PERSON], ["import", str(one_page(scratch / "box"))]:
            # The first round compiles the modules.
            _, *timed = (
                [cost_s(checkout, site, command) for site, checkout in sites.items()]
                for _ in range(1 + rounds)
            )
            theirs_s, ours_s = map(median, zip(*timed, strict=True))
            ratio = ratios[command[0]] = ours_s / theirs_s
            click.echo(f"| {command[0]} | {theirs_s:.2f} s | {ours_s:.2f} s | {ratio:.2f} |")
    sys.exit(ratios["token"] > TARGET)


def program_of(checkout: Path) -> list[str]:
    return [sys.executable, str(checkout / "manage.py")]


def add_person(checkout: Path, site: Path) -> None:
    subprocess.run(
        [*program_of(checkout), "adduser", PERSON, "--password-stdin"],
        input=os.urandom(12).hex().encode(),
        env=os.environ | site_in(site),
        capture_output=True,
        check=True,
    )


def one_page(folder: Path) -> Path:
    folder.mkdir()
    with pymupdf.open() as document:
        document.new_page().insert_textbox((72, 72, 520, 770), TEXT)
        document.save(folder / "survey.pdf")
    return folder


def cost_s(checkout: Path, site: Path, command: list[str]) -> float:
    """On a copy of the site, so that every round finds it new."""
    copy = shutil.copytree(site, site.with_name("copy"))
    taken_s = cpu_s([*program_of(checkout), *command], site_in(copy))
    shutil.rmtree(copy)
    return taken_s


if __name__ == "__main__":
    main()
