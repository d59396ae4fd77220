import shutil

import pytest

from engine.errors import ServerError
from engine.genre.predict import predict_document
from engine.records.front import read_front
from engine.text.fragment_sources import read_document_lines
from engine.text.tesseract import find_tesseract
from tests.support import AWKWARD, require


def test_an_installed_tesseract_gives_its_version_and_languages():
    require(shutil.which("tesseract"), "Tesseract")
    tesseract = find_tesseract()
    assert tesseract.version[0].isdigit()
    assert ("eng" in tesseract.languages, "osd" in tesseract.languages) == (True, False)


def test_a_missing_tesseract_is_no_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_tesseract() is None


@pytest.fixture
def stand_in(monkeypatch, tmp_path):
    def install(reading, language="eng"):
        program = tmp_path / "tesseract"
        program.write_text(
            f'#!/bin/sh\ncase "$1" in --*) printf "tesseract 5\\n{language}";; *) {reading};; esac'
        )
        program.chmod(0o755)
        monkeypatch.setattr("engine.text.tesseract.PROGRAM", str(program))

    return install


@pytest.mark.parametrize(
    "analyse",
    [
        predict_document,
        read_front,
        lambda paths: read_document_lines(paths, "a", 1),
    ],
    ids=["genre", "record", "fragments"],
)
@pytest.mark.parametrize(
    ("reading", "clock_s", "reason"),
    [("exec sleep 600", 0.1, "took too long"), ("kill -9 $$", 600, "failed")],
)
def test_a_tesseract_that_hangs_or_dies_gives_no_result(
    stand_in, monkeypatch, analyse, reading, clock_s, reason
):
    stand_in(reading)
    monkeypatch.setattr("engine.text.tesseract.CLOCK_S", clock_s)
    with pytest.raises(ServerError, match=reason):
        analyse([AWKWARD / "clean.png"])


def test_a_tesseract_without_languages_is_as_good_as_none(stand_in):
    stand_in("exit 1", language="osd")
    assert "is not installed" in predict_document([AWKWARD / "clean.png"]).note
