"""Times giving scans their text, genre and record, beside `tesseract` reading each of them once.

    .venv/bin/python benchmarks/text_speed.py ../shared/data/pages/images

Both are whole processes, timed with their children, so Pressmark's start is counted too. It exits
with 1 if the target is missed.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path
from statistics import median

import click

MANAGE = Path(__file__).parent.parent / "manage.py"
TARGET = 1.3
# The middle scan of each is read. All are in English.
BOOKS = (
    *("anderson-chemistry", "campbell-florida", "dilke-furniture", "fraser-reid"),
    *("horton-genealogy", "jefferson-writings", "lord-corset", "mcclure-presidents"),
    *("pascal-letters", "rainey-ocean-steam"),
)
LANGUAGE = "eng"

Command = list[str | Path]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", type=click.IntRange(min=1), default=3, help="Take the median of so many.")
def main(data: Path, runs: int) -> None:
    scans = [middle_scan(data, book) for book in BOOKS]
    record: Command = [sys.executable, MANAGE, "fields", "record", "--json", "--jobs", "1", *scans]
    jobs: dict[str, list[Command]] = {
        "tesseract": [["tesseract", scan, "stdout", "-l", LANGUAGE] for scan in scans],
        "Pressmark, told the language": [[*record, "--language", LANGUAGE]],
        "Pressmark, finding the language": [record],
    }
    # In turns, so that all meet the same load on the machine.
    turns = [[sum(map(cpu_s, commands)) for commands in jobs.values()] for _ in range(runs)]
    peer, told, _ = costs = list(map(median, zip(*turns, strict=True)))
    click.echo(f"| {len(scans)} scans | CPU time | Times tesseract's |\n|---|---|---|")
    for name, cost in zip(jobs, costs, strict=True):
        click.echo(f"| {name} | {cost:.1f} s | {cost / peer:.2f} |")
    is_met = told <= TARGET * peer
    click.echo(f"Target of {TARGET} times in a known language {'met' if is_met else 'missed'}.")
    sys.exit(0 if is_met else 1)


def middle_scan(data: Path, book: str) -> Path:
    if not (scans := sorted(data.glob(f"{book}*"))):
        raise click.ClickException(f"{data} has no scan of {book}.")
    return scans[len(scans) // 2]


def cpu_s(command: Command) -> float:
    """User and system time, with that of the process's children."""
    # Tesseract's threads spend CPU time waiting for each other, which would flatter us.
    environment = os.environ | {"OMP_THREAD_LIMIT": "1", "PYTHONDONTWRITEBYTECODE": ""}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, capture_output=True, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    main()
