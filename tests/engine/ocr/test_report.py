import pytest

from engine.errors import InputError
from engine.ocr.comparison import compare_reports
from engine.ocr.levels import Levels, Verdict
from engine.ocr.report import ScoredPage, build_report
from engine.ocr.rules import Rules
from engine.ocr.scoring import Fault, Problem
from tests.ocr_pages import scored_page as page
from tests.ocr_pages import with_errors

UNREADABLE = ScoredPage("x", None, Fault(Problem.UNREADABLE_TRUTH, "x.xml", "Broken."))
STRAY = ScoredPage("y", None, Fault(Problem.OUTPUT_WITHOUT_TRUTH, "y.txt", "No truth."))


@pytest.mark.parametrize(
    ("others", "levels", "verdict"),
    [
        ([], Levels(), Verdict.NONE),
        ([], Levels(char_accuracy=99.9 / 100), Verdict.PASS),
        ([], Levels(char_accuracy=0.9991), Verdict.FAIL),
        ([], Levels(char_accuracy=0.9, word_accuracy=0.5), Verdict.FAIL),
        ([STRAY], Levels(char_accuracy=0.9), Verdict.PASS),
        ([UNREADABLE], Levels(char_accuracy=0.9), Verdict.INCOMPLETE),
        ([UNREADABLE], Levels(), Verdict.INCOMPLETE),
        ([ScoredPage("cancelled", None)], Levels(char_accuracy=0.9), Verdict.INCOMPLETE),
    ],
)
def test_the_verdict(others, levels, verdict):
    pages = [with_errors("1", 1, length=1000), *others]
    assert build_report(pages, levels=levels).verdict is verdict


def test_an_empty_truth_meets_no_level():
    assert build_report([page("1", "", "")], levels=Levels(0.0)).verdict is Verdict.FAIL


def test_speed_counts_only_timed_pages_and_is_never_negative():
    pages = [with_errors("1", 10, seconds=1), with_errors("2", 30, seconds=3), with_errors("3", 0)]
    assert build_report(pages).scored.speed.acps == (90 + 70) / 4
    assert build_report([page("1", "a", "bbbb", seconds=1)]).scored.speed.acps == 0
    assert build_report([with_errors("1", 0, seconds=0)]).scored.speed is None


def test_a_breakdown_sums_errors_in_natural_order_and_leaves_no_page_out():
    report = build_report(
        [
            with_errors("1", 50),
            with_errors("2", 0, length=900, conditions={"size": "12"}),
            with_errors("3", 10, conditions={"size": "12"}),
            with_errors("4", 20, conditions={"size": "8"}),
        ]
    )
    groups = report.breakdown("size")
    found = [(group.value, group.counts.char_accuracy) for group in groups]
    assert found == [("8", 0.8), ("12", 0.99), ("", 0.5)]
    assert groups[1].char_interval == groups[1].interval("char_accuracy") == (0.9, 1)


def test_the_worst_pages_include_invented_text_and_no_perfect_page():
    pages = [with_errors("fine", 0), with_errors("poor", 40), page("blank", "", "noise")]
    assert [each.name for each in build_report(pages).worst_pages] == ["blank", "poor"]


def run_of(errors, **details):
    return build_report([with_errors(str(n), each) for n, each in enumerate(errors)], **details)


def test_pairing_finds_a_small_steady_gain_among_very_unequal_pages():
    errors = [2, 10, 25, 40, 55, 70, 85, 99]
    first, second = run_of(errors), run_of([n - 1 for n in errors])
    assert second.scored.interval("char_accuracy").low < first.counts.char_accuracy
    comparison = compare_reports(first, second)
    assert comparison.change("char_accuracy").interval == pytest.approx((0.01, 0.01))
    assert (comparison.outcome, comparison.warnings) == ("better", [])
    assert compare_reports(second, first).outcome == "worse"


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [([5] * 8, "same"), ([0, 9] * 4, "unclear"), ([0] * 5 + [5] * 3, "unclear")],
)
def test_mixed_or_few_changes_prove_nothing(errors, outcome):
    assert compare_reports(run_of([5] * 8), run_of(errors)).outcome == outcome


def test_the_reason_for_no_verdict_is_the_true_one():
    few = compare_reports(run_of([89] * 5), run_of([0] * 5)).why_unclear
    assert ("at least 6 pages" in few, "differ on 5." in few) == (True, True)
    assert "choice of pages" in compare_reports(run_of([5] * 8), run_of([0, 9] * 4)).why_unclear
    assert compare_reports(run_of([89] * 6), run_of([0] * 6)).why_unclear == ""


def test_only_common_pages_are_compared():
    first = [page("1", "cat", "eat"), page("2", "dog", "dog"), page("3", "cc c", "ee e")]
    second = [page("1", "cat", "cat"), page("2", "dog", "d0g")]
    comparison = compare_reports(build_report(first, title="Old"), build_report(second))
    assert comparison.change("char_accuracy").difference == 0
    assert [each.name for each in comparison.better_pages + comparison.worse_pages] == ["1", "2"]
    changes = [(each.truth, each.output, each.more_errors) for each in comparison.confusions]
    assert changes == [("c", "e", -1), ("o", "0", 1)]
    assert comparison.warnings == ["Pages that only Old has are left out: 1."]


def test_other_truth_or_foldings_bring_a_warning_and_a_reject_marker_does_not():
    def warnings(**details):
        return " ".join(compare_reports(run_of([1]), run_of([1], **details)).warnings)

    assert "different ground truth" in warnings(truth="version 2")
    assert "different foldings" in warnings(rules=Rules(("case",)))
    assert not warnings(rules=Rules(reject_marker="~"))


def test_a_missing_output_is_compared_as_all_wrong_and_flagged():
    missing = page("0", "a" * 100, "", fault=Fault(Problem.MISSING_OUTPUT, "0.txt", "None."))
    comparison = compare_reports(run_of([1]), build_report([missing], title="New"))
    assert comparison.worse_pages[0].more_errors == 99
    assert comparison.warnings == ["Missing output in New: 1, counted as all wrong."]


def test_runs_with_no_common_page_are_refused():
    with pytest.raises(InputError, match="no scored page in common"):
        compare_reports(run_of([1]), build_report([with_errors("other", 1)]))
