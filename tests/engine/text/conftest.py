import re
import shutil
import subprocess
from pathlib import Path

import pytest

from engine.text import tesseract
from tests.support import require


@pytest.fixture(scope="session")
def tessdata():
    require(shutil.which("tesseract"), "Tesseract")
    listed = subprocess.check_output(["tesseract", "--list-langs"], text=True)
    return Path(re.search('"(.+)"', listed)[1])


@pytest.fixture
def install(tessdata, tmp_path, monkeypatch):
    """Leaves Tesseract only these languages, so that every machine reads alike."""

    def only(*languages):
        folder = tmp_path / "tessdata"
        folder.mkdir()
        for name in (f"{code}.traineddata" for code in ("osd", *languages)):
            require((tessdata / name).exists(), name)
            (folder / name).symlink_to(tessdata / name)
        monkeypatch.setenv("TESSDATA_PREFIX", str(folder))

    return only


@pytest.fixture
def readings(monkeypatch):
    """The language of each run of Tesseract on a page."""
    languages, run = [], tesseract._run

    def counted(grey, *options):
        languages.append(options[options.index("-l") + 1])
        return run(grey, *options)

    monkeypatch.setattr(tesseract, "_run", counted)
    return languages
