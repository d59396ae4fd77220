"""With default settings, the counts equal the reference's, whatever the formats."""

import csv

import pytest

from engine.ocr.folders import read_file
from engine.ocr.measures import measure_page
from engine.ocr.pairing import pair_page
from engine.ocr.rules import Rules
from tests.support import CASES, CORPUS

COUNTS = ("truth_chars", "char_errors", "truth_words", "word_errors")


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def counted(folder, truth, output):
    pair = pair_page("page", [read_file(folder, truth)], [read_file(folder, output)])
    assert pair.fault is None
    counts = measure_page(pair.truth, pair.output, Rules()).counts
    return [getattr(counts, name) for name in COUNTS]


def expected(row):
    return [int(row[name]) for name in COUNTS]


@pytest.mark.parametrize("case", rows_of(CASES / "ocr/cases.csv"), ids=lambda case: case["name"])
def test_each_trap_is_counted_exactly(case):
    folder = CASES / "ocr" / case["name"]
    output, truth = sorted(file.name for file in folder.iterdir())
    assert counted(folder, truth, output) == expected(case)


@pytest.mark.corpus
def test_every_real_pair_is_counted_exactly():
    folder = CORPUS / "ocr"
    rows = rows_of(folder / "expected.csv")
    assert len(rows) == 166
    found = {row["output"]: counted(folder, row["truth"], row["output"]) for row in rows}
    assert found == {row["output"]: expected(row) for row in rows}
