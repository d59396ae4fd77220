from dataclasses import dataclass
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.evaluation import Answer, curve, evaluate, overlap, score_answers
from engine.pages.examples import MeasuredPage
from engine.pages.findings import Candidate, Kind
from engine.pages.labels import LabelledPage
from engine.pages.training import check_trainable, cross_validate

FOOT, HEAD = Box(0, 0.8, 1, 1), Box(0, 0, 1, 0.2)


def page(boxes, book="book", set=""):
    return LabelledPage(Path("page.png"), None, book, {Kind.FOOTNOTE: boxes}, set)


def answer(boxes, confidence, found=FOOT, set=""):
    return Answer(page(boxes, set=set), Candidate(confidence, (found,)), threshold=0.5)


def measured(books):
    """A page's only measure is the name of its book."""
    return [
        MeasuredPage(page(boxes, f"book {book}"), {Kind.FOOTNOTE: f"book {book}"}, "")
        for book in range(books)
        for boxes in ([FOOT], [])
    ]


def test_scores_match_those_worked_by_hand():
    hits = [answer([FOOT], 0.9), answer([FOOT], 0.5, HEAD), answer(None, 0.8)]
    rest = [answer([FOOT], 0.4), answer([], 0.7), answer([], 0.6), *[answer([], 0.1)] * 6]
    assert score_answers(Kind.FOOTNOTE, hits + rest) == pytest.approx(
        {
            "precision": 3 / 5,
            "recall": 3 / 4,
            "f1": 2 / 3,
            "false_alarms": 2 / 8,
            "good_boxes": 1 / 2,
            "usual_precision": 0.075 / (0.075 + 0.225),
        }
    )


def test_each_set_is_scored_apart_and_only_as_far_as_it_can_be():
    answers = [answer([FOOT], 0.9, set="old"), answer([], 0.9, set="new")]
    old, new, both = evaluate({Kind.FOOTNOTE: [answers]})
    assert (old.scores["f1"].mean, both.scores["precision"].mean) == (1, 0.5)
    assert "recall" not in new.scores


def test_overlap_is_of_areas_however_they_are_cut():
    halves = [Box(0, 0.8, 0.5, 1), Box(0.4, 0.8, 1, 1)]
    assert overlap([FOOT], halves) == pytest.approx(1)
    assert overlap([FOOT, HEAD], [Box(0, 0, 1, 1)]) == pytest.approx(0.4)
    assert overlap([FOOT], [HEAD]) == 0


def test_curve_gives_what_each_threshold_finds():
    points = {p.threshold: p for p in curve([0.9, 0.4, 0.6, 0.1], [True, True, False, False])}
    assert (points[0.4].recall, points[0.4].false_alarms, points[0.4].precision) == (1, 0.5, 0.6667)
    assert (points[0.7].recall, points[0.7].false_alarms, points[0.7].precision) == (0.5, 0, 1)


@dataclass
class Memory:
    """A detector that is sure of the books it has seen, and of no other."""

    books: set
    threshold = 0.5

    def find(self, book):
        return Candidate(float(book in self.books))


def test_every_page_is_answered_once_a_seed_by_a_detector_new_to_its_book():
    def fit_all(jobs):
        return [Memory({example.book for example in job.examples}) for job in jobs]

    answers = cross_validate(measured(books=10), fit_all, seeds=range(3))
    assert [len(run) for run in answers[Kind.FOOTNOTE]] == [20, 20, 20]
    assert not any(one.is_flagged for run in answers[Kind.FOOTNOTE] for one in run)


@pytest.mark.parametrize(("books", "kind"), [(4, "footnote"), (5, "table")])
def test_training_needs_each_kind_from_several_books(books, kind):
    with pytest.raises(InputError, match=f"outlined {kind}s from at least 5 books"):
        check_trainable(measured(books))
