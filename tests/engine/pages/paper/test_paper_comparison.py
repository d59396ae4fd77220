from dataclasses import asdict, replace

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.pages.labels import read_labelled_pages
from engine.pages.paper import comparison
from engine.pages.paper.comparison import Trial, plan_trials, run_trial, score_trials
from engine.pages.paper.measures import Measures, measure_labelled_page, measure_page
from engine.pages.paper.methods import METHODS
from tests.engine.pages.printing import write_labelled_set
from tests.support import CORPUS, json_lines, pressmark

PAPERS_METHODS = ["olex-ga", "svm", "line-boxes", "rule-features"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = write_labelled_set(tmp_path_factory.mktemp("pages"), books=12)
    return list(map(measure_labelled_page, read_labelled_pages(folder)))


@pytest.fixture
def blank(tmp_path):
    Image.new("L", (600, 900), 255).save(tmp_path / "blank.png")
    return measure_page(tmp_path / "blank.png", 0)


def test_ten_folds_hold_out_every_page_once_and_split_no_book(pages):
    trials = plan_trials(pages, list(METHODS), seed=0)
    assert len(trials) == 10
    assert sorted(index for trial in trials for index in trial.held_out) == list(range(24))
    assert sum(len({pages[index].book for index in trial.held_out}) for trial in trials) == 12


def test_no_method_sees_the_labels_of_held_out_pages(pages):
    wrong = [replace(page, is_positive=not page.is_positive) for page in pages[:14]]
    answers = run_trial([*wrong, *pages[14:]], Trial(range(14), list(METHODS), seed=0))
    right = [page.is_positive for page in pages[:14]]
    for method in METHODS:
        assert np.mean(np.equal(answers[method], right)) > 0.75, method


def test_page_without_text_is_answered_no(pages, blank):
    trial = Trial([0], PAPERS_METHODS, seed=0)
    answers = run_trial([replace(pages[1], features=blank), *pages], trial)
    assert list(answers.values()) == [[False]] * 4


def test_scores_pool_the_folds():
    outcomes = [
        (Trial([3, 0], ["svm"], 0), {"svm": [True, True]}),
        (Trial([1, 2], ["svm"], 0), {"svm": [False, False]}),
    ]
    scores = score_trials([True, True, True, False], outcomes)["svm"]
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))


def test_measures_survive_storage(pages, blank):
    for measures in (pages[1].features, blank):
        np.testing.assert_equal(asdict(Measures.from_bytes(measures.to_bytes())), asdict(measures))


def test_too_few_books_or_too_many_pages_are_refused(pages):
    with pytest.raises(InputError, match="there are 4 and 4"):
        plan_trials(pages[:8], ["svm"], seed=0)
    with pytest.raises(InputError, match="up to 10,000"):
        comparison.check_labels([("book", True)] * 10_001)


def test_command_prints_table_and_rule_and_a_damaged_page_fails_alone(tmp_path):
    folder = write_labelled_set(tmp_path)
    (folder / "images" / "0.png").write_bytes(b"not an image")
    done = pressmark("pages", "compare", folder, "--paper-only", "--seeds", 1, "--jobs", 1)
    assert done.returncode == 1
    assert "0.png" in done.stderr
    for words in ("11 pages of 6 books", "First layout model", "any of these", "Best fitness"):
        assert words in done.stdout
    assert "default" not in done.stdout


@pytest.mark.corpus
def test_olex_ga_reaches_its_target_on_unseen_books():
    done = pressmark("pages", "compare", CORPUS / "pages", "--paper-only", "--seeds", 1, "--json")
    *rows, last = json_lines(done)
    assert [row["method"] for row in rows] == PAPERS_METHODS
    assert rows[0]["f1"]["mean"] >= 0.8
    assert last["rule"]["any_of"]
