import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score as uncertainty

from engine.patterns.selection import MIN_RELEVANCE, Correlations


def textbook_fcbf(matrix, target):
    relevance = [round(uncertainty(column, target), 10) for column in matrix.T]
    kept = []
    for column in np.argsort(np.negative(relevance), kind="stable"):
        if relevance[column] >= MIN_RELEVANCE and all(
            round(uncertainty(matrix[:, column], matrix[:, other]), 10) < relevance[column]
            for other in kept
        ):
            kept.append(column)
    return set(kept)


@pytest.mark.parametrize("seed", range(3))
def test_selection_equals_the_textbook_algorithm(seed):
    chance = np.random.default_rng(seed)
    labels = chance.integers(3, size=150)
    matrix = chance.random((150, 12)) < chance.random((3, 12))[labels]
    matrix = np.hstack([matrix, matrix[:, :3], np.ones((150, 1), bool)])
    correlations = Correlations(sparse.csc_array(matrix), labels)
    assert set(correlations.select_plain()) == textbook_fcbf(matrix, labels)
    assert set(correlations.select_per_label()) == set().union(
        *(textbook_fcbf(matrix, labels == label) for label in range(3))
    )


def test_relevance_is_one_for_the_label_itself_and_zero_for_an_independent_feature():
    matrix = np.array([[1, 0, 1], [1, 0, 0], [0, 1, 1], [0, 1, 0]], bool)
    correlations = Correlations(sparse.csc_array(matrix), np.array([0, 0, 1, 1]))
    assert correlations.relevance(0).tolist() == [1, 1, 0]
    assert correlations.favours(0, np.arange(2)).tolist() == [True, False]


def test_selection_says_what_a_feature_made_redundant_and_top_n_keeps_the_best():
    labels = np.array([0] * 4 + [1] * 4)
    matrix = np.array([labels == 1, labels == 1, np.arange(8) > 4]).T
    correlations = Correlations(sparse.csc_array(matrix), labels)
    selected = correlations.select_per_label()
    assert selected.tolist() == [0]
    assert correlations.made_redundant(0, selected).tolist() == [1, 2]
    assert correlations.top(np.array([2, 1]), 1).tolist() == [1]
