import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from engine.learning.trees import FEW_ROWS, Trees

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


@pytest.mark.parametrize("leaves", [2, 16, 17])
@pytest.mark.parametrize("least_rows", [2, len(ROWS)], ids=["full trees", "no splits"])
def test_a_few_rows_get_the_answers_that_they_get_among_many(leaves, least_rows):
    model = HistGradientBoostingClassifier(
        max_iter=5, max_leaf_nodes=leaves, min_samples_leaf=least_rows
    )
    trees = Trees.from_boosting(model.fit(ROWS, np.sin(99 * ROWS[:, 1]) > 0))
    assert np.array_equal(trees.predict(UNSEEN[:FEW_ROWS]), trees.predict(UNSEEN)[:FEW_ROWS])


def test_so_do_they_from_trees_whose_nodes_are_not_listed_depth_first():
    forest = ExtraTreesClassifier(5, max_leaf_nodes=8, random_state=0).fit(ROWS, LABELS)
    trees = Trees.from_forest(forest)
    assert np.array_equal(trees.predict(UNSEEN[:FEW_ROWS]), trees.predict(UNSEEN)[:FEW_ROWS])
