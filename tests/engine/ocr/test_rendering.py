import csv
import io
import json

import lxml.html
import openpyxl
import pytest

from engine.ocr.comparison import compare_reports
from engine.ocr.levels import Levels
from engine.ocr.rendering import MEDIA_TYPES, render
from engine.ocr.rendering.charts import axis_for
from engine.ocr.report import ScoredPage, build_report
from engine.ocr.rules import Rules
from engine.ocr.scoring import Fault, Problem
from tests.ocr_pages import scored_page as page

MARKUP = '<img src="x">'


@pytest.fixture
def report():
    rules = Rules(("case",), reject_marker="~")
    pages = [
        page("=1", "The harbour", "the harb0~r", rules, conditions={"font": "Roman"}, seconds=2),
        page("2", "a", "bbb", rules, conditions={"font": "Italic"}),
        ScoredPage("3", None, Fault(Problem.UNREADABLE_TRUTH, "3.xml", "Broken.")),
    ]
    return build_report(pages, title="Reader", rules=rules, levels=Levels(0.5))


def html_of(subject):
    return lxml.html.fromstring(render(subject, "html"))


def test_the_html_file_opens_with_verdict_problems_and_foldings(report):
    result = html_of(report).xpath("//section")[0].text_content()
    for part in ("Incomplete", "58.33%", "Unreadable truth: 1", "Case"):
        assert part in result


def test_the_html_file_marks_differences_in_the_folded_texts_and_needs_no_other_file(report):
    html = html_of(report)
    assert html.xpath("//td/del/text()")[-1] == "ou"
    assert html.xpath("//td/ins/abbr/text()") == ["reject"]
    assert html.xpath("//@href | //@src") == ["#problems"]
    styles = html.findtext(".//style")
    assert "--paper:" in styles
    assert "url(" not in styles
    assert "@import" not in styles


def test_users_text_stays_text_in_html():
    def run(output):
        pages = [
            page(MARKUP, f"{MARKUP} <", output, conditions={MARKUP: MARKUP}),
            page("2", "a", "a"),
            ScoredPage("3", None, Fault(Problem.UNREADABLE_TRUTH, MARKUP, MARKUP)),
        ]
        rules = Rules(table={MARKUP + "!": MARKUP}, reject_marker=MARKUP + "?")
        return build_report(pages, title=MARKUP, truth=MARKUP, rules=rules)

    for subject in (run(MARKUP), compare_reports(run(MARKUP), run("x"))):
        html = html_of(subject)
        assert not html.xpath("//img")
        assert MARKUP in html.text_content()


def test_the_csv_lists_every_page_and_keeps_a_negative_accuracy(report):
    first, second, third = csv.DictReader(io.StringIO(render(report, "csv").decode("utf-8-sig")))
    assert (first["name"], first["acps"], first["condition_font"]) == ("'=1", "4.5", "Roman")
    assert second["char_accuracy"] == "-2.0"
    assert (third["char_errors"], third["problem"]) == ("", "unreadable_truth")


def test_the_workbook_and_the_json_agree(report):
    record = json.loads(render(report, "json"))
    workbook = openpyxl.load_workbook(io.BytesIO(render(report, "xlsx")))
    summary = {name: rest for name, *rest in workbook.worksheets[0].values}
    figures = [record["char_accuracy"], *record["intervals"]["char_accuracy"]]
    assert summary["char_accuracy"] == pytest.approx(figures) == [7 / 12, -2, 9 / 11]
    assert summary["verdict"][0] == record["verdict"] == "incomplete"
    assert summary["rejects"][0] == 1
    assert [row[1] for row in workbook["Conditions"].values] == ["value", "Italic", "Roman"]
    assert ("ou", "0~", 1) in workbook["Confusions"].values
    assert workbook["Pages"]["A2"].data_type == "s"


def test_a_comparison_exports_its_pages_and_its_warnings(report):
    comparison = compare_reports(report, build_report([page("2", "a", "a")], title="New"))
    (row,) = csv.DictReader(io.StringIO(render(comparison, "csv").decode("utf-8-sig")))
    assert (row["name"], row["more_errors"]) == ("2", "-3")
    summary = openpyxl.load_workbook(io.BytesIO(render(comparison, "xlsx")))["Summary"]
    assert [text for name, text in summary.values if name == "warning"] == comparison.warnings
    assert "different foldings" in html_of(comparison).xpath("//section")[0].text_content()


@pytest.mark.parametrize("extension", MEDIA_TYPES)
@pytest.mark.parametrize("texts", [[], [("", "")], [("", "x"), ("", "")], [("a", "a"), ("", "x")]])
def test_a_report_with_little_to_measure_is_still_written(texts, extension):
    pages = [page(str(n), *pair, conditions={"size": str(n)}) for n, pair in enumerate(texts)]
    report = build_report(pages)
    assert render(report, extension)
    assert not pages or render(compare_reports(report, report), extension)


@pytest.mark.parametrize("accuracies", [[1.0], [-3.0], [0.5], [0.981, 0.9993], [-1, 1, None]])
def test_an_axis_holds_every_accuracy(accuracies):
    axis = axis_for(accuracies)
    assert 0 <= axis.ticks[0] < axis.ticks[-1] <= 1
    assert all(0 <= float(axis.place(a)[:-1]) <= 100 for a in accuracies if a is not None)
