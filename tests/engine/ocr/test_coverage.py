import random

from engine.ocr.coverage import coverage_of, coverage_of_report
from engine.ocr.inventory import inventory_of
from engine.ocr.report import build_report
from engine.ocr.rules import Rules
from engine.ocr.synthesis.plans import Capture
from engine.ocr.synthesis.texts import paragraphs_for
from tests.ocr_pages import scored_page


def present(*pages):
    return {value for row in coverage_of(pages, set()).conditions for value in row.present}


def test_conditions_are_recognised_as_teams_spell_them():
    page = {"device": "Flat bed", "resolution": "300 DPI", "colour_mode": "B/W", "format": "jpg"}
    assert present(page, {"columns": "2", "quality": "Skewed", "language": "hin+eng"}) == {
        *("Flatbed", "300 dpi", "Black-and-white", "JPEG"),
        *("Several columns", "Skew", "Mixed languages"),
    }


def test_a_clean_generated_page_covers_no_flaw():
    clean = present(Capture().conditions)
    assert clean == {"300 dpi", "Grey", "PNG"}
    flawed = Capture(skew=-0.5, noise=5, paper="thin", fax="fine", angle=9, distance=2)
    assert present(flawed.conditions) - clean == {
        *("Skew", "Noise", "Poor paper", "Fax", "Camera", "Camera angle", "Distance")
    }


def test_the_generated_lists_lack_no_character():
    kinds = ("characters", "syllables")
    for code in ("hin", "pan", "tam", "eng"):
        text = " ".join(p for kind in kinds for p in paragraphs_for(code, kind, random.Random()))
        (rows,) = coverage_of([{"language": code}], inventory_of(text)).characters.values()
        assert not any(row.missing for row in rows)


def test_a_letter_with_a_nukta_must_itself_occur():
    letters = coverage_of([{"language": "Hindi"}], inventory_of("क ज\u093c")).characters["Hindi"][0]
    assert letters.present == ["क", "ज", "ज\u093c"]
    assert "क\u093c" in letters.missing


def test_without_a_language_the_script_is_found_in_the_unfolded_truth():
    report = build_report([scored_page("1", "Harbour क", "harbour", Rules(("case",)))])
    characters = coverage_of_report(report).characters
    assert list(characters) == ["Latin script"]
    assert "H" in characters["Latin script"][0].present
