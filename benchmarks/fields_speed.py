"""Times `pressmark fields train` on a table, and on ten times as much.

Usage: python -m benchmarks.fields_speed ../shared/data/fields/headers.csv

Ten times the data is made in two ways. Exact copies make every pattern frequent, which is the worst
case. Respelt copies get new rare words, as new documents would.
"""

import random
import string
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import regex

from benchmarks.pages_speed import PRESSMARK, Cost, run
from engine.cli.output import print_table
from engine.export import csv_chunks
from engine.limits import MIB
from engine.text.fragments import Fragment, read_fragments

COPIES = 10
MOST_CPU_S, MOST_GROWTH, MOST_BYTES = 10, 12, 2_000_000_000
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
        tables[name].write_bytes(b"".join(csv_chunks(["document", "text", "label"], rows)))
    return {
        name: run([*PRESSMARK, "fields", "train", table, "--out", scratch / "model.npz"])
        for name, table in tables.items()
    }


def main(data: Path) -> int:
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
    return 0 if base_s < MOST_CPU_S and scales else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
