import json

import pytest
from click.testing import CliRunner

from engine.cli.ocr import ocr
from tests.stand_in_engine import declare, page


def call(*arguments):
    return CliRunner().invoke(ocr, list(map(str, arguments)))


@pytest.fixture
def run(tmp_path):
    """Writes a folder as `ocr synth` does, and runs the stand-in on it."""

    def on_pages(lines, *options, out="out"):
        for folder in ("images", "truth"):
            (tmp_path / "set" / folder).mkdir(parents=True, exist_ok=True)
        for name, line in lines.items():
            (tmp_path / "set/images" / name).write_bytes(page(line))
            (tmp_path / "set/truth" / name).with_suffix(".txt").write_text("tide")
        engine = ["--engines", declare(tmp_path), "--engine", "stand-in", "--jobs", 1, "--json"]
        return call("run", tmp_path / "set", *engine, "--out", tmp_path / out, *options)

    return on_pages


def test_a_crash_counts_as_unread_and_score_reads_the_timings(run, tmp_path):
    assert run({"-1.png": "tide", "2.png": "tide"}, "--language", "hin").exit_code == 0
    again = run({"2.png": "crash"}, "--language", "hin")
    bad, good = map(json.loads, again.stdout.splitlines())
    assert (again.exit_code, good["page"], good["version"]) == (1, "-1", "1.2")
    assert "crashed" in bad["error"]
    assert {file.name for file in (tmp_path / "out").iterdir()} == {"-1.txt", "timings.csv"}

    report = json.loads(call("score", tmp_path / "set/truth", tmp_path / "out", "--json").stdout)
    assert [each["name"] for each in report["pages"]] == ["2", "-1"]
    assert report["char_accuracy"] == 0.5
    assert all(each["seconds"] > 0 for each in report["pages"])
    assert report["unused_rows"] == []


def test_a_page_that_hangs_fails_alone_and_is_listed_as_untimed(run, tmp_path):
    result = run({"1.png": "hang", "2.png": "tide"}, "--language", "hin", "--timeout", 0.2)
    bad, good = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, "time limit" in bad["error"], good["page"]) == (1, True, "2")
    report = json.loads(call("score", tmp_path / "set/truth", tmp_path / "out", "--json").stdout)
    assert report["timed_pages"] == 1
    assert report["table_notes"][0].endswith("1 (line 2, empty).")


def test_each_page_is_read_in_the_language_of_its_conditions(run, tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/conditions.csv").write_text("page,language\n1,Hindi\n2,eng\n3,tam\n")
    result = run(dict.fromkeys(["1.png", "2.png", "3.png"], "language"))
    assert [(tmp_path / f"out/{n}.txt").read_text() for n in (1, 2)] == ["hi\n", "en\n"]
    assert "no language “Tamil”" in json.loads(result.stdout.splitlines()[2])["error"]


def test_two_images_of_one_name_are_both_refused(run):
    result = run({"1.png": "tide", "1.jpg": "tide"}, "--language", "hin")
    assert result.stdout.count("Another image has this name") == 2


@pytest.mark.parametrize("options", [(), ("--language", "tam"), ("--engine", "other")])
def test_an_unknown_engine_or_language_is_a_wrong_call(run, tmp_path, options):
    assert run({"1.png": "tide"}, *options).exit_code == 2
    assert not (tmp_path / "out").exists()


def test_the_ground_truth_is_never_overwritten(run, tmp_path):
    result = run({"1.png": "ebb"}, "--language", "hin", out="set/truth")
    assert "holds other texts" in result.stderr
    assert (tmp_path / "set/truth/1.txt").read_text() == "tide"
