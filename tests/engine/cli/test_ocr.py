import csv
import json
import os

import openpyxl
import pytest
from click.testing import CliRunner

from engine.cli import ocr as commands
from engine.cli.ocr import scoring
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
    assert imported.isdisjoint({"numpy", "sklearn", "rich", "django", "lxml", "pymupdf"})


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
        {"a.xml": "<alto>", "b.txt": "bb", "c.txt": "cc"},
        {"a.txt": "aa", "b.txt": "<alto>", "c.txt": "cc"},
    )
    result = score(truth, output, "--json")
    *failures, record = json_lines(result)
    assert result.exit_code == 1
    assert [f["file"] for f in failures] == [str(truth / "a.xml"), str(output / "b.txt")]
    assert "broken" in failures[0]["error"]
    assert (record["truth_chars"], record["char_errors"]) == (4, 2)


def test_the_table_flags_problems_beside_the_headline(folders):
    result = score(*folders({"a.txt": "a", "b.txt": "b" * 9}, {"a.txt": "xyz"}))
    assert "<0" in result.stdout
    assert result.stdout.splitlines()[-1] == "Missing output: 1, counted as all wrong"


def test_several_processes_give_the_same_result(folders, monkeypatch):
    paths = folders({"a.txt": "abc", "b.txt": "def"}, {"a.txt": "abd"})
    alone = json.loads(score(*paths, "--json", "--jobs", 1).stdout)
    monkeypatch.setattr(scoring, "PARALLEL_FROM_BYTES", 0)
    monkeypatch.setattr(scoring, "PARALLEL_FROM_CODE_POINTS", 0)
    assert json.loads(score(*paths, "--json", "--jobs", 2).stdout) == alone


def test_a_folder_without_truth_is_a_failed_input(folders):
    result = score(*folders({}, {"a.txt": "a"}), "--json")
    assert result.exit_code == 1
    assert "no ground truth" in json.loads(result.stdout)["error"]


def test_one_multi_page_output_is_scored_against_a_folder_of_pages(folders):
    truth, output = folders({"1.txt": "low", "2.txt": "tide"}, {"book.txt": "low\ftidc\f"})
    record = json.loads(score(truth, output / "book.txt", "--json").stdout)
    assert [page["char_errors"] for page in record["pages"]] == [0, 1]


def test_a_file_and_a_folder_are_a_wrong_call(folders):
    truth, output = folders({"a.txt": "a"}, {})
    assert score(truth / "a.txt", output).exit_code == 2


@pytest.mark.parametrize(
    ("level", "status"), [("0.75", 0), ("75", 0), ("75.1%", 1), ("1", 1), ("101", 2), ("nan", 2)]
)
def test_a_required_accuracy_sets_the_exit_status(folders, level, status):
    paths = folders({"a.txt": "abcd"}, {"a.txt": "abxd"})
    assert score(*paths, "--min-accuracy", level).exit_code == status


def test_an_unreadable_truth_never_passes(folders):
    paths = folders({"a.txt": "a", "b.xml": "<alto>"}, {"a.txt": "a", "b.txt": "b"})
    result = score(*paths, "--min-accuracy", "50", "--json")
    assert (result.exit_code, json_lines(result)[-1]["verdict"]) == (1, "incomplete")


def test_tables_in_the_folders_are_read_and_never_paired(folders):
    paths = folders(
        {"a.txt": "abcd", "conditions.csv": "page,font\na,Fraktur\nz,Roman"},
        {"a.txt": "abxd", "timings.csv": "page,seconds\na.txt,0.5"},
    )
    record = json.loads(score(*paths, "--json").stdout)
    assert (record["acps"], record["problems"], record["unused_rows"]) == (6, [], ["z"])
    assert record["breakdowns"]["font"][0]["value"] == "Fraktur"


def test_a_table_that_names_no_page_is_a_failed_input(folders):
    result = score(*folders({"a.txt": "a"}, {"a.txt": "a", "timings.csv": "page,seconds\nz,1"}))
    assert result.exit_code == 1
    assert "timings.csv: No row names" in result.stderr


def test_foldings_and_the_reject_marker_are_applied_and_recorded(folders, tmp_path):
    (tmp_path / "own.csv").write_text("from,to\nv,u\n")
    paths = folders({"a.txt": "Vnd vns"}, {"a.txt": "vnd un~"})
    options = ("--fold", "case", "--reject-marker", "~", "--folding-table", tmp_path / "own.csv")
    record = json.loads(score(*paths, *options, "--json").stdout)
    assert record["rules"] == {"foldings": ["case"], "table": {"v": "u"}, "reject_marker": "~"}
    assert record["rejects"] == 1
    assert record["char_errors"] < json.loads(score(*paths, "--json").stdout)["char_errors"]


def test_the_report_is_written_in_each_format(folders, tmp_path):
    paths = folders({"leaf.txt": "abcd"}, {"leaf.txt": "abxd"})
    files = {kind: tmp_path / f"report.{kind}" for kind in ("html", "csv", "xlsx", "json")}
    assert score(*paths, *(f"--report={file}" for file in files.values())).exit_code == 0
    assert "75.00%" in files["html"].read_text()
    assert "leaf" in list(csv.reader(files["csv"].read_text().splitlines()))[1]
    assert "leaf" in list(openpyxl.load_workbook(files["xlsx"])["Pages"].values)[1]
    assert json.loads(files["json"].read_text())["char_errors"] == 1
    assert score(*paths, "--report", tmp_path / "report.doc").exit_code == 2


def test_compare_speaks_of_the_second_output(folders, tmp_path):
    names = [f"{number}.txt" for number in range(12)]
    truth, wrong = folders(dict.fromkeys(names, "abcd"), dict.fromkeys(names, "abxd"))

    def compare(*arguments):
        return CliRunner().invoke(commands.ocr, ["compare", str(truth), *map(str, arguments)])

    better = compare(
        wrong, truth, "--json", "--min-accuracy", "99", "--report", tmp_path / "c.html"
    )
    assert (better.exit_code, json.loads(better.stdout)["outcome"]) == (0, "better")
    assert "75.00%" in (tmp_path / "c.html").read_text()
    worse = compare(truth, wrong, "--min-accuracy", "99")
    assert worse.exit_code == 1
    assert "The second output is worse." in worse.stdout


def test_a_pair_too_unlike_to_align_fails_alone_and_never_passes(folders, monkeypatch):
    monkeypatch.setattr("engine.text.alignment.MAX_LENGTH_TIMES_ERRORS", 50)
    sides = folders({"a.txt": "a" * 10, "b.txt": "tide"}, {"a.txt": "b" * 10, "b.txt": "tide"})
    result = score(*sides, "--json", "--min-accuracy", "90%")
    failure, record = map(json.loads, result.stdout.splitlines())
    assert "split them by page" in failure["error"]
    assert (result.exit_code, record["verdict"], record["scored_pages"]) == (1, "incomplete", 1)


def test_the_encoding_of_a_truth_that_reads_two_ways_can_be_named(folders):
    text = "file,group\na.pdf,Muñoz papers\n"
    truth, output = folders({}, {"a.txt": text})
    (truth / "a.txt").write_bytes(text.encode("cp1252"))
    assert (
        "“Muńoz” (Windows-1250) or “Muñoz”"
        in json_lines(score(truth, output, "--json"))[0]["error"]
    )
    [record] = json_lines(score(truth, output, "--json", "--encoding", "windows-1252"))
    assert record["char_errors"] == 0
