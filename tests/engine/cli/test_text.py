import shutil

from click.testing import CliRunner
from PIL import Image

from engine.cli.text import text
from tests import generated
from tests.support import CASES, json_lines, pressmark, require

PROSE = "The harbour master kept the tide tables of each quay in a ledger of its own."


def test_each_page_ends_with_a_form_feed_and_a_bad_file_fails_alone(tmp_path):
    (tmp_path / "a.pdf").write_bytes(generated.pdf(PROSE, "", "Third"))
    (tmp_path / "b.pdf").touch()
    (tmp_path / "c.png").write_bytes(generated.image())
    (tmp_path / "c.txt").write_text("Beside it")
    completed = pressmark("text", tmp_path, "--jobs", 1)
    pages = [page.strip() for page in completed.stdout.split("\f")]
    assert pages == [PROSE, "", "Third", "Beside it", ""]
    assert (completed.returncode, "b.pdf" in completed.stderr) == (1, True)


def test_a_scan_is_read_in_the_language_that_is_named(tmp_path):
    require(shutil.which("tesseract"), "Tesseract")
    with Image.open(CASES / "reported/scan-languages/german.png") as scan:
        scan.crop((0, 0, scan.width, scan.height // 4)).save(tmp_path / "a.png")
    (page,) = json_lines(
        CliRunner().invoke(text, [str(tmp_path), "--language", "German", "--json"])
    )
    assert (page["page"], page["source"], page["language"], page["note"]) == (1, "ocr", "deu", "")
    assert "Größe" in page["text"]


def test_an_unknown_language_is_refused_with_those_that_are_installed(tmp_path):
    require(shutil.which("tesseract"), "Tesseract")
    completed = pressmark("text", tmp_path, "--language", "Elvish")
    assert completed.returncode == 1
    assert "“Elvish” is no language" in completed.stderr
    assert "eng" in completed.stderr
    assert "Traceback" not in completed.stderr
