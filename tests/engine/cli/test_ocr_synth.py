import json

import pytest
from click.testing import CliRunner
from PIL import Image

from engine.cli.ocr import ocr
from engine.ocr.conditions import read_conditions


def synth(options, *arguments):
    return CliRunner().invoke(ocr, ["synth", "--jobs", "1", *options.split(), *map(str, arguments)])


def test_a_set_is_written_once_with_its_conditions_and_pdf(tmp_path):
    options = "--language hin --kind paragraphs --pages 2 --dpi 75 --skew -1.5 --pdf --out"
    assert synth(options, tmp_path).output.startswith("Wrote 2 pages")
    names = ["0001-hin-paragraphs-01", "0002-hin-paragraphs-01"]
    for folder in ("images", "truth", "page-xml"):
        assert sorted(path.stem for path in (tmp_path / folder).iterdir()) == names
    conditions = read_conditions((tmp_path / "conditions.csv").read_bytes()).rows
    assert list(conditions) == names
    assert conditions[names[0]].items() >= {"resolution": "75", "skew": "-1.5"}.items()
    truth = (tmp_path / "truth" / f"{names[1]}.txt").read_bytes()
    assert (tmp_path / "print/truth/0002.txt").read_bytes() == truth
    assert (tmp_path / "print/sheets.pdf").read_bytes().startswith(b"%PDF")

    again = synth("--out", tmp_path)
    assert again.exit_code == 1
    assert "already holds" in again.output


def test_counting_and_previewing_write_no_set(tmp_path):
    counted = synth("--dpi 75,150 --dpi 300 --size 9,12 --count --json --out", tmp_path / "set")
    assert json.loads(counted.stdout) == {"pages": 6, "sheets": 2, "out": None, "notes": []}
    synth("--dpi 75,100 --preview-page 2 --preview", tmp_path / "page.png")
    assert Image.open(tmp_path / "page.png").size == (827, 1169)
    assert [path.name for path in tmp_path.iterdir()] == ["page.png"]


def test_own_text_is_decoded_cleaned_and_printed(tmp_path):
    (tmp_path / "own.txt").write_text("<b>यह हमारा अपना वाक्य है।</b>\r\n", encoding="utf-16")
    result = synth("--language hin --dpi 75 --text", tmp_path / "own.txt", "--out", tmp_path)
    assert "Removed 2 HTML tags" in result.stderr
    (truth,) = (tmp_path / "truth").iterdir()
    assert set(truth.read_text("utf-8").splitlines()) == {"यह हमारा अपना वाक्य है।"}


def test_fonts_are_listed_with_the_built_in_one_first():
    first = synth("--language tam --list-fonts --json").stdout.splitlines()[0]
    assert json.loads(first) == {
        "language": "tam",
        "font": "Noto Serif Tamil",
        "origin": "built-in",
    }


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("", 2, "Give --out"),
        ("--count --dpi 5000", 2, "75 to 900"),
        ("--count --dpi high", 2, "not a valid"),
        ("--count --language xx", 2, "Use one of hin"),
        ("--count --font absent.ttf", 1, "absent.ttf: This font cannot be read"),
    ],
)
def test_a_wrong_call_names_its_cause(options, status, cause):
    result = synth(options)
    assert result.exit_code == status
    assert cause in result.output
