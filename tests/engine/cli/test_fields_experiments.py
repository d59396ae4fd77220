import json

import pytest
from click.testing import CliRunner

from engine.cli.fields import fields
from tests.engine.fields.cards import as_csv, cards
from tests.support import AWKWARD


@pytest.fixture
def data(tmp_path):
    (tmp_path / "cards.csv").write_bytes(as_csv(cards(20)))
    return tmp_path / "cards.csv"


def records(*arguments):
    result = CliRunner().invoke(fields, [*map(str, arguments), "--json", "--jobs", "1"])
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_compare_gives_a_row_for_each_kind_of_feature(data):
    rows = records("compare", data, "--neighbours", 1, "--rounds", 1, "--top-n", 2)
    fixed, mined, top = rows
    assert [row["feature_set"] for row in rows] == ["fixed", "mined", "top"]
    assert top["features"] == 2 < fixed["features"]
    assert top["accuracy"]["mean"] < mined["accuracy"]["mean"]


def test_scaling_ends_with_all_the_documents(data):
    whole = records("scaling", data)[-1]
    assert (whole["documents"], whole["fragments"]) == (20, 120)


def test_sampling_refuses_a_support_that_no_pattern_can_have(data):
    assert "Lower the minimum support" in records("sampling", data, "--min-support", 21)[0]["error"]


def test_mining_a_sample_marks_the_supports_that_it_estimated(data):
    first = records("mine", data, "--sample", 15, "--min-support", 10)[0]
    assert (first["support"], first["support_is_estimate"]) == (20, True)


def test_plain_pdfs_are_mined_without_labels_and_a_bad_one_fails_alone():
    failure, pattern = records("mine", AWKWARD / "empty.pdf", AWKWARD / "clean.pdf", "--top", 1)
    assert "empty" in failure["error"]
    assert (pattern["support"], pattern["relevance"]) == (1, None)
