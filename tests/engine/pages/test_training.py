from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

from engine.errors import InputError
from engine.geometry import Box
from engine.learning.model_file import ModelFile
from engine.pages.evaluation import cross_validate, overlap, score_findings, train
from engine.pages.features import PageFeatures
from engine.pages.labels import LabelledPage
from engine.pages.model import SHIPPED_MODEL, Finding, Kind, PageModel, Region
from engine.pages.svm import standardise
from engine.pages.training import PENALTY, Example, fit_svm

FOOT = Box(0.1, 0.8, 0.9, 0.9)


def example(values, book, footnote, box=None):
    return Example(LabelledPage(Path(), 1, str(book), footnote, box), PageFeatures(values, FOOT))


def noisy_examples(count, seed=0):
    """The chance of a footnote is a known function of the first feature."""
    chance = np.random.default_rng(seed)
    values = chance.normal(size=(count, 3))
    answers = chance.random(count) < 1 / (1 + np.exp(-3 * values[:, 0]))
    return [example(values[n], n // 5, bool(answers[n])) for n in range(count)]


def test_numpy_answer_is_a_sigmoid_of_scikit_learns_margin():
    examples = noisy_examples(100)
    svm = fit_svm(examples)
    values = np.array([one.features.values for one in examples])
    scaled = standardise(values, svm.mean, svm.deviation)
    machine = SVC(C=PENALTY, gamma=1 / 3).fit(scaled, [one.page.footnote for one in examples])
    chances = np.array([svm.probability(row) for row in values])
    log_odds = np.log(chances / (1 - chances))
    assert np.corrcoef(log_odds, machine.decision_function(scaled))[0, 1] == pytest.approx(1)


def test_confidence_matches_how_often_it_is_right_on_new_pages():
    svm = fit_svm(noisy_examples(600))
    unseen = noisy_examples(2000, seed=1)
    chances = np.array([svm.probability(one.features.values) for one in unseen])
    answers = np.array([one.page.footnote for one in unseen])
    for side in (chances < 0.5, chances >= 0.5):
        assert chances[side].mean() == pytest.approx(answers[side].mean(), abs=0.05)


def test_cross_validation_gives_no_credit_for_recognising_a_book():
    books = np.random.default_rng(0).normal(size=(40, 20))
    examples = [example(books[n // 4], n // 4, n // 4 % 2 == 0) for n in range(160)]
    assert cross_validate(examples)["f1"].mean < 0.75


def test_scores_agree_with_a_count_by_hand():
    hit = Finding(1, (Region(Kind.FOOTNOTE, 1, FOOT),))
    truths = [(True, FOOT), (True, Box(0, 0, 1, 1)), (True, FOOT), (False, None), (False, None)]
    examples = [example(None, "book", *truth) for truth in truths]
    assert score_findings(examples, [hit, hit, Finding(0), Finding(0), Finding(0.5)]) == (
        pytest.approx(
            {"precision": 1, "recall": 2 / 3, "f1": 0.8}
            | {"false_alarms": 0, "good_boxes": 0.5, "brier": 0.25}
        )
    )


def test_overlap_is_shared_area_over_covered_area():
    assert overlap(Box(0, 0, 1, 0.5), Box(0, 0.25, 1, 0.75)) == pytest.approx(1 / 3)
    assert overlap(Box(0, 0, 0.1, 0.1), FOOT) == 0


def test_too_few_books_are_refused():
    with pytest.raises(InputError, match="at least 5 books"):
        train(noisy_examples(20))


def test_saved_model_answers_the_same_and_keeps_its_record(tmp_path):
    examples = noisy_examples(60)
    model = train(examples)
    model.save(tmp_path / "model.npz")
    loaded = PageModel.load(tmp_path / "model.npz")
    assert all(loaded.find(one.features) == model.find(one.features) for one in examples)
    assert (loaded.training["books"], loaded.scores) == (12, model.scores)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"extractor_version": 0}, "Retrain"),
        ({"method": "other"}, "no page method"),
        ({"arrays": {}}, "damaged"),
    ],
)
def test_unusable_model_is_refused(tmp_path, change, message):
    replace(ModelFile.load(SHIPPED_MODEL, "pages"), **change).save(tmp_path / "model.npz")
    with pytest.raises(InputError, match=message):
        PageModel.load(tmp_path / "model.npz")
