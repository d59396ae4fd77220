import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from click.testing import CliRunner
from lxml import html

from engine.audit import sheets
from engine.audit.rereading import Rereading
from engine.cli import delivery_pages
from engine.cli.ocr import audit as command
from engine.cli.ocr import ocr
from engine.errors import InputError
from engine.sandbox import SandboxError
from tests import generated, packages
from tests.audit_pages import as_alto, as_text, clean_lines, misread_lines
from tests.support import json_lines, pressmark, require


@pytest.fixture
def audit(monkeypatch):
    """Runs the command with no other process, since each would load the models again."""

    def here(function, inputs, *_):
        for one in inputs:
            try:
                yield one, function(one)
            except (InputError, SandboxError) as error:
                yield one, error

    for module in (command, delivery_pages):
        monkeypatch.setattr(module, "run_each", here)
    return lambda *arguments: CliRunner().invoke(ocr, ["audit", *map(str, arguments)])


def texts(folder, lines_of):
    return {f"{folder}/{n}.txt": as_text(lines_of(n)) for n in (1, 2, 10)}


def scans(lines_of):
    files = {f"{n}.png": generated.image(250 - n, size=(100, 100)) for n in (1, 2)}
    return files | {f"{n}.xml": as_alto(lines_of(n)) for n in (1, 2)}


def test_each_page_gets_a_line_and_a_bad_file_fails_alone(tmp_path):
    files = texts("bad", misread_lines) | texts("good", clean_lines)
    whole = b"\f".join(as_text(clean_lines(n)) for n in (3, 4))
    packages.written(tmp_path, files | {"whole.txt": whole, "wrecked.xml": b"<alto><Layout>"})
    completed = pressmark("ocr", "audit", tmp_path, tmp_path / "absent", "--json", "--jobs", 1)
    lines = json_lines(completed)
    pages = {(one["file"], one["page"]): one for one in lines if "error" not in one}
    assert list(pages) == [
        *((str(tmp_path / name), 1) for name in files),
        *((str(tmp_path / "whole.txt"), number) for number in (1, 2)),
    ]
    for (file, _), one in pages.items():
        assert one["low"] <= one["cer"] <= one["high"]
        assert (one["cer"] > 0.05) == ("bad/" in file)
        assert one["language"] == "eng" or "bad/" in file
    assert pages[str(tmp_path / "bad/10.txt"), 1]["doubted"]
    failed = [one["file"] for one in lines if "error" in one]
    assert (completed.returncode, sorted(failed)) == (
        1,
        [str(tmp_path / "absent"), str(tmp_path / "wrecked.xml")],
    )


def test_a_delivery_is_audited_by_its_packages_and_the_report_names_the_bad_volume(tmp_path, audit):
    described = {"mets.xml": packages.mets([["2.png", "2.xml"], ["1.png", "1.xml"]])}
    files = packages.under("<i>blurred", scans(misread_lines))
    files |= packages.under("sharp", scans(clean_lines) | described)
    files |= {"born.pdf": generated.pdf("Tides"), "bare.png": generated.image()}
    (path := tmp_path / "spring.zip").write_bytes(generated.zip_of(files))
    result = audit(path, "--json", "--report", tmp_path / "report.html")
    lines = {one["file"].removeprefix(f"{path}/"): one for one in json_lines(result)}
    assert (result.exit_code, len(lines)) == (0, 6)
    assert [lines[name]["reason"] for name in ("born.pdf", "bare.png")] == [
        sheets.BORN_DIGITAL,
        sheets.NO_TEXT,
    ]
    first = lines["sharp/2.png"]
    assert (first["volume_page"], first["engine"]) == (1, "Quayside Reader")
    assert first["text_file"] == f"{path}/sharp/2.xml"
    report = html.parse(tmp_path / "report.html")
    assert report.xpath("//*[@id='volumes-to-redo']//th/bdi/text()") == ["<i>blurred"]
    assert "Volumes to redo: 1 of 2." in audit(path).output


def test_a_folders_pages_keep_their_paths_and_its_notes_are_no_pages(tmp_path, audit):
    text, pages = as_text(clean_lines(1)), ["Mu\u0308ller.png", "a\\b.txt"]
    files = dict.fromkeys([pages[1], "Mu\u0308ller.txt", "README.txt"], text)
    packages.written(tmp_path, files | {pages[0]: generated.image()})
    found = {one["file"]: one["reason"] for one in json_lines(audit(tmp_path, "--json"))}
    assert found == {str(tmp_path / name): "" for name in pages}


def test_a_books_text_that_does_not_fit_is_parsed_and_refused_once(tmp_path, audit, monkeypatch):
    monkeypatch.setattr(sheets, "read_sidecar", parse := Mock(wraps=sheets.read_sidecar))
    packages.written(tmp_path, {"a.pdf": generated.pdf("One", "Two", "Three"), "a.txt": b"All"})
    lines = json_lines(audit(tmp_path / "a.pdf", "--json"))
    assert ([one.get("page") for one in lines], parse.call_count) == ([1, 2, 3, None], 1)


def test_the_word_lists_are_not_imported_before_a_page_is_judged():
    script = "import sys, engine.audit.gathering; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"wordfreq", "simplemma", "sklearn"}.isdisjoint(imported)


def test_named_files_of_one_folder_are_judged_together_and_a_crash_costs_one(
    tmp_path, audit, monkeypatch
):
    estimate_pages, calls = sheets.estimate_pages, []

    def noting(layers, language):
        calls.append((len(layers), language))
        if any("Kraken" in layer.text for layer in layers):
            raise SandboxError("It crashed.")
        return estimate_pages(layers, language)

    monkeypatch.setattr(sheets, "estimate_pages", noting)
    packages.written(tmp_path, scans(clean_lines) | {"3.txt": b"Kraken"})
    named = [tmp_path / name for name in ("1.png", "2.png", "2.xml", "3.txt")]
    lines = json_lines(audit(*named, "--json", "--language", "ISL"))
    assert calls[0] == (3, "isl")
    assert [one.get("error") for one in lines] == [None, None, "It crashed."]


def test_rereading_says_what_each_volume_would_gain(tmp_path, audit, monkeypatch):
    require(shutil.which("tesseract"), "Tesseract")
    monkeypatch.setattr(
        sheets, "reread", lambda pages, *_: [Rereading(one.layer, 9, 0.2, 0.03) for one in pages]
    )
    packages.written(tmp_path, packages.under("blurred", scans(misread_lines)))
    result = audit(tmp_path / "blurred", "--reread", "--json", "--report", tmp_path / "r.html")
    gain = {"pages": 2, "before": 0.2, "after": 0.03, "worthwhile": True}
    assert json_lines(result)[-1]["volume_gain"] == gain
    assert "20.0% → 3.0%" in (tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "There is no OCR output"),
        (["--language", "Elvish"], "“elvish” is no code"),
        (["--report", "a.csv"], "ends in .html"),
    ],
)
def test_refusals_name_their_cause(tmp_path, audit, options, said):
    (tmp_path / "record.xml").write_text("<mods></mods>")
    result = audit(tmp_path, *options)
    assert (bool(result.exit_code), said in result.output) == (True, True)
