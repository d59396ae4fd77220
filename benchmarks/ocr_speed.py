"""Times `pressmark ocr score` beside dinglehopper and jiwer, as whole processes.

    python3 -m venv /tmp/peers && /tmp/peers/bin/pip install dinglehopper jiwer
    .venv/bin/python benchmarks/ocr_speed.py ../shared/data/ocr /tmp/peers/bin

It exits with 1 if a target is missed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click

MANAGE = Path(__file__).parent.parent / "manage.py"
ENGINES = ("abbyy", "abbyy-server", "tesseract-trained", "tesseract-untrained")
PAGES = 200
MAX_MEGABYTES = 300
# getrusage counts bytes on macOS and kibibytes on Linux.
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu_s: float
    megabytes: float


@dataclass(frozen=True)
class Race:
    name: str
    ours: Command
    peer: Command
    target: float


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("peers", type=click.Path(exists=True, path_type=Path))
@click.option("--runs", type=click.IntRange(min=1), default=3, help="Take the median of so many.")
def main(data: Path, peers: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        races = pages_race(data, peers, Path(scratch)), book_race(data, peers, Path(scratch))
        results = [run_race(race, runs) for race in races]
    sys.exit(0 if all(results) else 1)


def pages_race(data: Path, peers: Path, scratch: Path) -> Race:
    """The journal's 40 pairs, five times over. Neither program remembers a result."""
    journal, truth, output = data / "grenzboten", scratch / "truth", scratch / "output"
    pairs = [
        (page, journal / engine / page.name)
        for engine in ENGINES
        for page in sorted((journal / "truth").iterdir())
    ]
    for side, folder in enumerate((truth, output)):
        folder.mkdir()
        for number in range(PAGES):
            shutil.copy(pairs[number % len(pairs)][side], folder / f"{number}.txt")
    peer: Command = [peers / "dinglehopper", "--plain-encoding", "utf-8", truth, output]
    return Race(f"{PAGES} pages", score(truth, output), [*peer, "report", scratch / "reports"], 50)


def book_race(data: Path, peers: Path, scratch: Path) -> Race:
    """jiwer compares line by line, so it gets each text as one line, and counts only characters."""
    texts = [data / "grenzboten-book" / side / "volume.txt" for side in ("truth", "abbyy")]
    lines = [scratch / "truth.txt", scratch / "output.txt"]
    for text, line in zip(texts, lines, strict=True):
        line.write_text(" ".join(text.read_text("utf-8").split()), "utf-8")
    peer: Command = [peers / "jiwer", "--cer", "--reference", lines[0], "--hypothesis", lines[1]]
    return Race("The book", score(*texts), peer, 15)


def score(truth: Path, output: Path) -> Command:
    return [sys.executable, MANAGE, "ocr", "score", truth, output, "--json"]


def run_race(race: Race, runs: int) -> bool:
    # pip compiled the peers' modules when it installed them. A first run does so for ours.
    cost_of(race.ours)
    # In turns, so that both meet the same load on the machine.
    turns = [(cost_of(race.ours), cost_of(race.peer)) for _ in range(runs)]
    ours, peer = (
        Cost(median(cost.cpu_s for cost in side), max(cost.megabytes for cost in side))
        for side in zip(*turns, strict=True)
    )
    ratio = peer.cpu_s / ours.cpu_s
    is_met = ratio >= race.target and ours.megabytes < MAX_MEGABYTES
    click.echo(
        f"{race.name}: Pressmark {ours.cpu_s:.2f} s, {ours.megabytes:.0f} MB; "
        f"{Path(race.peer[0]).name} {peer.cpu_s:.1f} s, {peer.megabytes:.0f} MB. "
        f"{ratio:.1f} times as fast in {ours.megabytes / peer.megabytes:.2f} of the memory. "
        f"Target of {race.target:g} times under {MAX_MEGABYTES} MB {'met' if is_met else 'missed'}."
    )
    return is_met


def cost_of(command: Command) -> Cost:
    """User and system time, with that of the process's children, and peak resident memory."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"{command[0]} ended with status {process.returncode}.")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * RSS_UNIT_BYTES / 1e6)


if __name__ == "__main__":
    main()
