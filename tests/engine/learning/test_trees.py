import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from engine.learning.trees import Trees

ROWS, UNSEEN = np.random.default_rng(0).normal(size=(2, 300, 5)).astype(np.float32)
LABELS = ROWS[:, 0] * ROWS[:, 3] > 0.2


@pytest.fixture(scope="module")
def boosting():
    return HistGradientBoostingClassifier(max_iter=20).fit(ROWS, LABELS)


def test_boosted_trees_give_the_log_odds_that_scikit_learn_gives(boosting):
    answers = Trees.from_boosting(boosting).predict(UNSEEN)
    assert answers == pytest.approx(boosting.decision_function(UNSEEN), abs=1e-5)


def test_a_forest_gives_the_probability_that_scikit_learn_gives():
    forest = ExtraTreesClassifier(10, min_samples_leaf=3, random_state=0).fit(ROWS, LABELS)
    answers = Trees.from_forest(forest).predict(UNSEEN)
    assert answers == pytest.approx(forest.predict_proba(UNSEEN)[:, 1], abs=1e-5)


def test_trees_answer_the_same_after_a_round_trip_through_arrays(boosting):
    trees = Trees.from_boosting(boosting)
    restored = Trees.from_arrays(trees.to_arrays("table."), "table.")
    assert np.array_equal(restored.predict(UNSEEN), trees.predict(UNSEEN))


def test_no_rows_get_no_answers(boosting):
    assert Trees.from_boosting(boosting).predict(UNSEEN[:0]).shape == (0,)
