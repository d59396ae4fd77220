"""Times `pressmark fields train` on a table and on ten times as much, or training on the site.

    python -m benchmarks.fields_speed ../shared/data/fields/headers.csv [--site]

Ten times the data is made in two ways. Exact copies make every pattern frequent, which is the worst
case. Respelt copies get new rare words, as new documents would. The site gets 50,000 respelt lines.
It exits with 1 if a target is missed.
"""

import io
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import click
import regex
from django.conf import settings

from benchmarks.pages_speed import PRESSMARK, Cost, run
from benchmarks.site_seed import READER
from benchmarks.site_server import serving, token_header
from engine.cli.output import print_table
from engine.export import csv_chunks
from engine.limits import MIB
from engine.text.fragments import Fragment, read_fragments

COPIES = 10
MOST_CPU_S, MOST_GROWTH, MOST_BYTES = 10, 12, 2_000_000_000
SITE_LINES = 50_000
# A third of what release 0.1.0 took with its folds.
MOST_CPU_S_UNTIL_USABLE = 500 / 3
# Asking costs the server CPU time too.
POLL_S = 3
COLUMNS = ["document", "text", "label"]
WORD = regex.compile(r"\p{L}+")
# A word that is used less often than this is respelt.
COMMON_USES = 5


def copies(fragments: Sequence[Fragment], *, respelt: bool) -> Iterator[list[str]]:
    uses = Counter(word for one in fragments for word in WORD.findall(one.text))
    for copy in range(COPIES):
        letters = "".join(random.Random(copy).sample(string.ascii_lowercase, 26))
        cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
        rare = {word: word.translate(cipher) for word, count in uses.items() if count < COMMON_USES}
        for one in fragments:
            text = _replaced(one.text, rare) if respelt else one.text
            yield [f"{one.document}/{copy}", text, one.label]


def _replaced(text: str, words: dict[str, str]) -> str:
    return WORD.sub(lambda word: words.get(word[0], word[0]), text)


def measure(data: Path, scratch: Path) -> dict[str, Cost]:
    fragments = read_fragments(data.read_bytes(), labelled=True).fragments
    tables = {data.name: data}
    for name, respelt in (("Ten respelt copies", True), ("Ten exact copies", False)):
        tables[name] = scratch / f"{name}.csv"
        rows = copies(fragments, respelt=respelt)
        tables[name].write_bytes(b"".join(csv_chunks(COLUMNS, rows)))
    return {
        name: run([*PRESSMARK, "fields", "train", table, "--out", scratch / "model.npz"])
        for name, table in tables.items()
    }


def milestones_on_site(data: Path) -> Iterator[tuple[str, float]]:
    """The CPU seconds of all a new site's processes, from the upload until each step's end."""
    # For the encoder of forms; the site has its own settings.
    settings.configure()
    fragments = read_fragments(data.read_bytes(), labelled=True).fragments
    rows = islice(copies(fragments, respelt=True), SITE_LINES)
    table = io.BytesIO(b"".join(csv_chunks(COLUMNS, rows)))
    table.name = "lines.csv"
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PRESSMARK_DATA=folder, DATABASE_URL="")
        adding = [*PRESSMARK, "adduser", READER, "--password-stdin"]
        subprocess.run(adding, input=os.urandom(12).hex().encode(), check=True, capture_output=True)
        with serving(1, token_header(READER)) as server:
            collection = f"collections/{server.api('collections/', {'name': 'Lines'})['id']}"
            before_s = server.cpu_s()
            run_id = server.api(f"{collection}/fragment-sets/", {"file": table})["run"]
            reported = 0
            while True:
                time.sleep(POLL_S)
                progress = server.api(f"{collection}/runs/{run_id}/")
                if progress["state"] not in ("queued", "running", "finished"):
                    raise click.ClickException(f"The run did not finish: {progress}")
                ended = [
                    one["name"] for one in progress["stages"] if 0 < one["total"] == one["done"]
                ]
                yield from ((label, server.cpu_s() - before_s) for label in ended[reported:])
                reported = len(ended)
                if progress["state"] == "finished":
                    return


def time_site(data: Path) -> bool:
    reached = {}
    for label, cpu_s in milestones_on_site(data):
        click.echo(f"{label}: done after {cpu_s:.0f} CPU seconds")
        reached[label] = cpu_s
    return reached["Suggesting labels"] < MOST_CPU_S_UNTIL_USABLE


def time_command(data: Path) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        costs = measure(data, Path(scratch))
    base_s = costs[data.name].cpu_s
    print_table(
        ["Data", "CPU seconds", "Times the first", "Peak MB"],
        (
            [name, f"{one.cpu_s:.1f}", f"{one.cpu_s / base_s:.1f}", one.peak_bytes // MIB]
            for name, one in costs.items()
        ),
    )
    scales = all(
        one.cpu_s <= MOST_GROWTH * base_s and one.peak_bytes < MOST_BYTES for one in costs.values()
    )
    return base_s < MOST_CPU_S and scales


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--site", is_flag=True, help="Time an upload until its model is usable, and scored.")
def main(data: Path, site: bool) -> None:
    sys.exit(not (time_site if site else time_command)(data))


if __name__ == "__main__":
    main()
