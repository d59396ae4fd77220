import json
from pathlib import Path

import pymupdf
import pytest
from click.testing import CliRunner

from engine.cli import pages as commands
from engine.cli.pages.labelled import fit_all
from tests.engine.pages.labelled_sets import write_outlined_set
from tests.support import AWKWARD, CASES, json_lines, pressmark


def test_detect_gives_a_line_a_page_and_a_bad_file_fails_alone():
    files = [AWKWARD / name for name in ("needs-password.pdf", "gone.png", "clean.pdf")]
    completed = pressmark("pages", "detect", *files, "--json", "--jobs", 1)
    locked, gone, *pages = json_lines(completed)
    assert completed.returncode == 1
    assert "password" in locked["error"]
    assert gone["file"] == str(files[1])
    assert [(page["page"], page["footnote"], page["table"]) for page in pages] == [
        (1, False, False),
        (2, True, False),
        (3, False, False),
    ]
    [region] = pages[1]["regions"]
    assert region == {
        "kind": "footnote",
        "confidence": pages[1]["footnote_confidence"],
        "box": pytest.approx([0.10, 0.85, 0.90, 0.92], abs=0.012),
    }


@pytest.mark.parametrize("name", ["page-negative", "page-turned"])
def test_each_reported_page_gets_its_answer(name, monkeypatch):
    monkeypatch.chdir(CASES / "reported" / name)
    case = json.loads(Path("expected.json").read_bytes())
    (page,) = json_lines(pressmark(*case["command"]))
    assert {key: page[key] for key in case["expected"]} == case["expected"]


def test_long_pdf_keeps_its_order_across_processes(tmp_path):
    with pymupdf.open(AWKWARD / "clean.pdf") as source, pymupdf.open() as pdf:
        for number in range(1, 34):
            index = 1 if number in (16, 17, 33) else 0
            pdf.insert_pdf(source, from_page=index, to_page=index)
        pdf.save(tmp_path / "long.pdf")
    pages = json_lines(pressmark("pages", "detect", tmp_path, "--json", "--jobs", 2))
    assert [page["page"] for page in pages] == list(range(1, 34))
    assert [page["page"] for page in pages if page["footnote"]] == [16, 17, 33]


def test_train_cross_validates_and_writes_a_model_that_detects(tmp_path, monkeypatch):
    data, model = write_outlined_set(tmp_path), tmp_path / "model.npz"
    fitted = {}

    def fit_once_a_kind(processes, jobs):
        """Twelve real fits would take half a minute."""
        if not fitted:
            last = {job.kind: job for job in jobs}
            fitted.update(zip(last, fit_all(processes, list(last.values())), strict=True))
        return [fitted[job.kind] for job in jobs]

    monkeypatch.setattr("engine.cli.pages.train.fit_all", fit_once_a_kind)
    arguments = ["train", str(data), "--out", str(model), "--seeds", "1", "--json"]
    trained = CliRunner().invoke(commands.pages, arguments, catch_exceptions=False)
    assert [(one["kind"], one["positives"]) for one in json_lines(trained)] == [
        ("footnote", 6),
        ("table", 6),
    ]
    scored = pressmark("pages", "evaluate", data, "--model", model, "--json")
    assert "trained on 12 of these pages" in scored.stderr
    assert all(one["f1"]["mean"] > 0.9 for one in json_lines(scored))


def test_adapted_model_replaces_the_default(tmp_path):
    data, model = write_outlined_set(tmp_path), tmp_path / "model.npz"
    # The opposite of the truth, so that the shipped model could not give these answers.
    rows = [f"{number}.png,0" for number in range(12)]
    (data / "own.csv").write_text("\n".join(["file,table", *rows]))
    adapted = pressmark("pages", "adapt", data / "own.csv", "--out", model, "--jobs", 1)
    assert "The new model is better" in adapted.stdout
    assert " yes " in pressmark("pages", "detect", data / "0.png").stdout
    [page] = json_lines(pressmark("pages", "detect", data / "0.png", "--model", model, "--json"))
    assert (page["table"], page["regions"]) == (False, [])


def test_evaluate_reports_a_damaged_page_and_scores_the_rest(tmp_path):
    data = write_outlined_set(tmp_path, books=2)
    (data / "3.png").write_bytes(b"")
    completed = pressmark("pages", "evaluate", data, "--shipped", "--json", "--jobs", 1)
    failure, *scores = json_lines(completed)
    assert (completed.returncode, failure["file"]) == (1, str(data / "3.png"))
    assert [(one["pages"], one["f1"]["mean"]) for one in scores] == [(3, 1), (3, 1)]
