import shutil

from engine.reading.tesseract import find_tesseract
from tests.support import require


def test_an_installed_tesseract_gives_its_version_and_languages():
    require(shutil.which("tesseract"), "Tesseract")
    tesseract = find_tesseract()
    assert tesseract.version[0].isdigit()
    assert ("eng" in tesseract.languages, "osd" in tesseract.languages) == (True, False)


def test_a_missing_tesseract_is_no_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_tesseract() is None
