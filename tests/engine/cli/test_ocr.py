import json
import os

import pytest
from click.testing import CliRunner

from engine.cli import ocr as commands
from tests.support import CASES, json_lines, pressmark


@pytest.fixture
def folders(tmp_path):
    def write(truths, outputs):
        for side, files in (("truth", truths), ("output", outputs)):
            (tmp_path / side).mkdir()
            for name, text in files.items():
                (tmp_path / side / name).write_text(text, encoding="utf-8")
        return tmp_path / "truth", tmp_path / "output"

    return write


def score(*arguments):
    return CliRunner().invoke(commands.ocr, ["score", *map(str, arguments)])


def test_two_files_give_one_line_without_loading_heavy_libraries():
    case = CASES / "ocr" / "more-errors-than-truth"
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = pressmark(
        "ocr", "score", case / "truth.txt", case / "output.txt", "--json", env=environment
    )
    counts = {"truth_chars": 2, "char_errors": 8, "truth_words": 1, "word_errors": 3}
    counts |= {"char_accuracy": -3, "word_accuracy": -2}
    [record] = json_lines(done)
    assert done.returncode == 0
    assert record.items() >= counts.items()
    assert record["pages"][0].items() >= (counts | {"name": "truth"}).items()
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "rapidfuzz" in imported
    assert imported.isdisjoint({"numpy", "sklearn", "rich", "django"})


def test_folders_are_paired_and_their_problems_listed(folders):
    truths = {"a.gt.txt": "abcd", "a.png": "", "b.gt.txt": "efgh", "c.txt": "", ".DS_Store": ""}
    result = score(*folders(truths, {"A.txt": "abxd", "c.txt": "", "z.txt": "z"}), "--json")
    record = json.loads(result.stdout)
    assert result.exit_code == 0
    assert (record["truth_chars"], record["char_errors"]) == (8, 5)
    pages = [(page["name"], page["char_accuracy"]) for page in record["pages"]]
    assert pages == [("a", 0.75), ("b", 0), ("c", None)]
    assert [p["problem"] for p in record["problems"]] == ["missing_output", "output_without_truth"]


def test_unreadable_files_fail_alone(folders):
    truth, output = folders(
        {"a.xml": "<alto/>", "b.txt": "bb", "c.txt": "cc"},
        {"a.txt": "aa", "b.txt": "<alto/>", "c.txt": "cc"},
    )
    result = score(truth, output, "--json")
    *failures, record = json_lines(result)
    assert result.exit_code == 1
    assert [f["file"] for f in failures] == [str(truth / "a.xml"), str(output / "b.txt")]
    assert "ALTO" in failures[0]["error"]
    assert (record["truth_chars"], record["char_errors"]) == (4, 2)


def test_the_table_flags_problems_beside_the_headline(folders):
    result = score(*folders({"a.txt": "a", "b.txt": "b" * 9}, {"a.txt": "xyz"}))
    assert "<0" in result.stdout
    assert result.stdout.splitlines()[-1] == "Missing output: 1, counted as all wrong"


def test_several_processes_give_the_same_result(folders, monkeypatch):
    paths = folders({"a.txt": "abc", "b.txt": "def"}, {"a.txt": "abd"})
    alone = json.loads(score(*paths, "--json", "--jobs", 1).stdout)
    monkeypatch.setattr(commands, "PARALLEL_FROM_BYTES", 0)
    assert json.loads(score(*paths, "--json", "--jobs", 2).stdout) == alone


def test_a_folder_without_truth_is_a_failed_input(folders):
    result = score(*folders({}, {"a.txt": "a"}), "--json")
    assert result.exit_code == 1
    assert "no ground truth" in json.loads(result.stdout)["error"]


def test_a_file_and_a_folder_are_a_wrong_call(folders):
    truth, output = folders({"a.txt": "a"}, {})
    assert score(truth / "a.txt", output).exit_code == 2
