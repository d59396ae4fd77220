import pymupdf
import pytest

from tests.engine.pages.printing import write_labelled_set
from tests.support import AWKWARD, json_lines, pressmark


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
        "confidence": pytest.approx(1, abs=0.1),
        "box": pytest.approx([0.10, 0.85, 0.90, 0.92], abs=0.01),
    }


def test_long_pdf_keeps_its_order_across_processes(tmp_path):
    with pymupdf.open(AWKWARD / "clean.pdf") as source, pymupdf.open() as pdf:
        for number in range(1, 34):
            index = 1 if number in (16, 17, 33) else 0
            pdf.insert_pdf(source, from_page=index, to_page=index)
        pdf.save(tmp_path / "long.pdf")
    pages = json_lines(pressmark("pages", "detect", tmp_path, "--json", "--jobs", 2))
    assert [page["page"] for page in pages] == list(range(1, 34))
    assert [page["page"] for page in pages if page["footnote"]] == [16, 17, 33]


def test_trained_model_replaces_the_default(tmp_path):
    data, model = write_labelled_set(tmp_path), tmp_path / "model.npz"
    # The opposite of the truth, so that the shipped model could not give these answers.
    labels = (data / "labels.csv").read_text()
    (data / "labels.csv").write_text(labels.replace(",0\n", ",yes\n").replace(",1\n", ",no\n"))
    trained = pressmark("pages", "train", data, "--out", model, "--jobs", 1)
    assert "12 pages of 6 books, 6 with footnotes" in trained.stdout
    detected = pressmark("pages", "detect", data / "images" / "0.png", "--model", model)
    assert " yes " in detected.stdout


def test_evaluate_reports_a_damaged_page_and_scores_the_rest(tmp_path):
    data = write_labelled_set(tmp_path, books=8)
    (data / "images" / "3.png").write_bytes(b"")
    completed = pressmark("pages", "evaluate", data, "--json", "--jobs", 1)
    failure, scores = json_lines(completed)
    assert (completed.returncode, failure["file"]) == (1, str(data / "images" / "3.png"))
    assert scores["pages"] == 15
    assert scores["f1"]["mean"] > 0.9
