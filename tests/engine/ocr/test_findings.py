import io
import json
from itertools import permutations

import lxml.html
import openpyxl
import pytest

from engine.ocr.checklist import Answer, Check, whole_checklist
from engine.ocr.comparison import compare_reports
from engine.ocr.conjuncts import conjunct_maps, most_misread
from engine.ocr.conventions import errors_by_convention
from engine.ocr.curves import MAX_POINTS, curves_of, number_in
from engine.ocr.intervals import wilson_interval
from engine.ocr.levels import Levels
from engine.ocr.measures import Tally
from engine.ocr.rendering import render
from engine.ocr.rendering.findings import findings_of
from engine.ocr.report import ScoredPage, build_report
from engine.ocr.rules import Rules
from engine.ocr.scoring import Fault, Problem
from tests.ocr_pages import scored_page, with_errors


def pages(errors, **conditions):
    return [
        with_errors(f"{conditions}{at}", count, 1000, conditions=conditions)
        for at, count in enumerate(errors)
    ]


def about(subject, all_pages):
    return [each for each in findings_of(build_report(all_pages)) if each.subject == subject]


def points(curve):
    return [(number, group.counts.char_accuracy) for number, group in curve.points]


@pytest.fixture
def sweep():
    return [
        *pages([9, 10, 11], resolution="300", noise="0"),
        *pages([190, 200, 210], resolution="75", noise="0"),
        *pages([490, 500, 510], resolution="300", noise="20"),
    ]


def test_noisy_pages_do_not_count_against_their_resolution(sweep):
    resolution, noise = curves_of(build_report(sweep))
    assert points(resolution) == [(75, 0.8), (300, 0.99)]
    assert points(noise) == [(0, 0.99), (20, 0.5)]


def test_each_value_gets_the_same_mix_of_other_conditions():
    uneven = [
        *pages([0] * 3, size="12", font="Easy"),
        *pages([0] * 2, size="8", font="Easy"),
        *pages([500] * 2, size="12", font="Hard"),
        *pages([500] * 3, size="8", font="Hard"),
    ]
    assert points(curves_of(build_report(uneven))[0]) == [(8, 0.75), (12, 0.75)]
    assert "less than a point with size" in about("conditions", uneven)[0].text


@pytest.mark.parametrize(
    ("value", "number"),
    [("300 DPI", 300), ("10,5pt", 10.5), ("−2°", -2), ("mixed", None), ("1,200", None)],
)
def test_numbers_are_read_as_teams_write_them(value, number):
    assert number_in(value) == number


def test_many_measured_values_are_taken_in_ranges():
    measured = [page for tenth in range(40) for page in pages([tenth], skew=f"{tenth / 10}")]
    (curve,) = curves_of(build_report(measured))
    assert len(curve.points) <= MAX_POINTS
    assert curve.points[0][1].value == "0 to 0.3"
    assert curve.contrast.page_count == 40


def test_one_number_spelled_twice_is_no_curve():
    assert not curves_of(build_report(pages([1], size="12") + pages([2], size="12 pt")))


def test_the_largest_firm_gap_is_told_first(sweep):
    noise, resolution = findings_of(build_report(sweep))[:2]
    assert (noise.subject, noise.is_tentative) == ("noise", False)
    assert resolution.text == (
        "Resolution: character accuracy is 80.00% at 75 dpi, against 99.00% at 300 dpi."
    )


@pytest.mark.parametrize(
    ("worse", "caveat"),
    [
        (pages([200, 210], font="B", size="9"), "With 2 pages"),
        (pages([0, 0, 600], font="B", size="9"), "intervals overlap"),
        (pages([200, 210, 220], font="B", size="6"), "differ in size too"),
    ],
)
def test_what_the_pages_do_not_bear_out_is_tentative(worse, caveat):
    (finding,) = about("font", pages([9, 10, 11], font="A", size="9") + worse)
    assert finding.is_tentative
    assert caveat in finding.text


def test_a_few_characters_luck_is_no_finding():
    short = [with_errors(f, n, 20, conditions={"font": f}) for f, n in (("A", 0), ("B", 2))]
    assert not about("font", short)
    assert wilson_interval(10, 100) == pytest.approx((0.0552, 0.1744), abs=1e-4)


def test_unread_pages_and_reading_order_are_named_as_causes():
    lost = scored_page("1", "lost", "", fault=Fault(Problem.MISSING_OUTPUT, "1.txt", "None."))
    assert "causes 4 of the run’s 6" in about("unread", [lost, with_errors("2", 2)])[0].text
    assert "6 of the 6" in about("order", [scored_page("1", "a b c d e f", "d e f a b c")])[0].text


def test_conjuncts_are_tallied_by_their_consonants_whatever_the_sign():
    page = scored_page("1", "क्ष क्षि क्\u200dषा स्त्री ಕ್ಕ க்க", "क्ष कि क्\u200dषा स्त्री ಕ க்க")
    conjuncts = page.measures.conjuncts
    assert conjuncts == {"क्ष": Tally(3, 1), "स्त्र": Tally(1, 0), "ಕ್ಕ": Tally(1, 1)}
    devanagari, kannada = conjunct_maps(conjuncts)
    assert list(devanagari.cells) == [("क", "ष")]
    assert kannada.starting_with("ಕ").accuracy == 0
    assert "2 of 5 misread" in about("conjuncts", [page])[0].text


def test_common_conjuncts_are_not_blamed_for_being_common():
    tallies = {"क्ष": Tally(100, 20), "ङ्क": Tally(10, 9), "त्र": Tally(5, 0), "ञ्ञ": Tally(1, 1)}
    assert [stem for stem, _ in most_misread(tallies)] == ["ङ्क", "ञ्ञ", "क्ष", "त्र"]
    lost = scored_page("1", "क्ष त्र", "")
    assert (lost.measures.conjuncts, lost.counts.conjunct_accuracy) == ({}, 0)


def test_a_first_consonant_is_blamed_for_its_pairs_and_one_misreading_is_no_example():
    def told(times):
        page = scored_page("1", "क्ष " * 50 + "ङ्क " * times, "क्ष " * 50 + "क " * times)
        return about("conjuncts", [page])[0].text

    assert told(9).endswith("when they began with ङ (9 of 9 misread).")
    assert "among them" not in told(1)


def test_every_part_reaches_the_html_the_workbook_and_the_json(sweep):
    checklist = whole_checklist([Check("bmp", Answer.NO, note="<b>crashed</b>")])
    report = build_report([*sweep, scored_page("h", "क्ष त्र", "क्ष त")], checklist=checklist)
    html = lxml.html.fromstring(render(report, "html"))
    assert "75 dpi" in html.get_element_by_id("findings").text_content()
    assert len(html.xpath("//*[@id='curves']//circle")) == 4
    assert html.xpath("//td[@class='band-0' or @class='band-3']/text()") == ["क्ष", "त्र"]
    assert "<b>crashed</b>" in html.get_element_by_id("checklist").text_content()
    assert "900 dpi" in html.get_element_by_id("coverage").text_content()
    workbook = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))
    assert {"Findings", "Curves", "Checklist", "Condition coverage"} <= set(workbook.sheetnames)
    assert list(workbook["Devanagari map"].values)[1:] == [("क", None, 1), ("त", 0, None)]
    record = json.loads(render(report, "json"))
    assert record["curves"]["resolution"]["points"][0]["char_accuracy"] == 0.8
    assert record["conjuncts"][0]["consonants"] == ["त", "र"]
    assert [check["key"] for check in record["checklist"] if check["answer"] == "no"] == ["bmp"]


BROKEN = "hie¬\nher und hin¬\nweg zur See"


@pytest.mark.parametrize(
    ("truth", "output", "expected"),
    [
        (BROKEN, "hieher und hinweg zur See", {"hyphens": 4}),
        (BROKEN, "hie-\nher und hin-\nweg zur See", {"hyphens": 2}),
        ("das Waſſer iſt", "das Wasser ift", {"historical": 2}),
        ("a well-known Tide", "a wellknown tide", {}),
        ("low tide", "lowtide", {}),
    ],
)
def test_a_way_of_writing_is_told_from_a_misreading(truth, output, expected):
    plain = scored_page("1", truth, output).measures
    assert errors_by_convention(plain.confusions, Rules()) == expected
    for name, count in expected.items():
        folded = scored_page("1", truth, output, Rules((name,))).measures
        assert plain.counts.char_errors - folded.counts.char_errors == count


def test_a_convention_is_named_only_if_it_is_a_fair_share_of_the_errors():
    joined = scored_page("1", BROKEN, "hieher und hinweg zur Sce")
    [finding] = about("conventions", [joined])
    assert "4 of the 5" in finding.text
    assert "Line-end hyphens" in finding.text
    assert not about("conventions", [joined, with_errors("2", 50)])


def test_a_lead_that_rests_on_a_convention_is_doubted_whichever_run_is_the_baseline():
    def run(title, output):
        return build_report([scored_page("1", BROKEN, output)], title=title)

    keeps, joins = run("Keeps", "hie¬\nher und hin¬\nweg zur Sce"), "hieher und hinweg zur See"
    for pair in permutations([keeps, run("Joins", joins)]):
        [warning] = compare_reports(*pair).warnings
        assert warning.startswith("Joins is 3 errors behind, but would gain about 4 ")
    assert not compare_reports(keeps, run("Poor", "hieher vvv hinweg vvv Svv")).warnings


def test_names_left_over_on_both_sides_are_shown():
    missing = scored_page("12", "low tide", "", fault=Fault(Problem.MISSING_OUTPUT, "", ""))
    stray = ScoredPage("scan-a", None, Fault(Problem.OUTPUT_WITHOUT_TRUTH, "scan-a.txt", ""))
    [finding] = about("names", [missing, stray])
    assert "“12” in the truth and “scan-a” in the output" in finding.text
    assert not about("names", [missing])


@pytest.mark.parametrize(("level", "is_close"), [(0.9, False), (0.98, True), (0.999, False)])
def test_a_verdict_that_other_pages_could_overturn_says_so(level, is_close):
    report = build_report(pages([5, 10, 20, 40]), levels=Levels(level))
    assert (b"could go either way" in render(report, "html")) == is_close
