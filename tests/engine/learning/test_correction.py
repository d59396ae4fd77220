"""On made-up clusters of four kinds, where the base never answers with the last."""

import numpy as np
import pytest

from engine.learning.correction import Inputs, fit_correction, fit_sharpness, softmax


def draw(kinds, seed):
    random = np.random.default_rng(seed)
    scores = np.full((len(kinds), 3), 0.05)
    scores[np.arange(len(kinds)), np.minimum(kinds, 2)] = 0.9
    start = np.column_stack([scores, np.zeros(len(kinds))])
    return Inputs(start, scores, np.eye(12)[kinds] + random.normal(0, 0.15, (len(kinds), 12)))


def accuracy_by_kind(fitted):
    kinds = np.repeat(range(4), 50)
    return (fitted.log_odds(draw(kinds, 1)).argmax(1) == kinds).reshape(4, -1).mean(1)


def test_labels_of_one_new_kind_leave_unlike_things_alone():
    kinds = np.full(20, 3)
    assert min(accuracy_by_kind(fit_correction(draw(kinds, 0), kinds))[[0, 1, 3]]) == 1


def test_the_representation_splits_what_the_base_answers_alike():
    kinds = np.repeat([2, 3], 10)
    assert min(accuracy_by_kind(fit_correction(draw(kinds, 0), kinds))) > 0.9


def test_one_label_does_not_overrule_a_sure_base_but_thirty_do():
    def answer_after(count):
        fitted = fit_correction(draw(np.zeros(count, int), 0), np.ones(count, int))
        return fitted.log_odds(draw(np.array([0, 2]), 1)).argmax(1).tolist()

    assert (answer_after(1), answer_after(30)) == ([0, 2], [1, 2])


def test_sharpness_undoes_overconfidence():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 2, (2000, 4))
    truth = np.array([random.choice(4, p=row) for row in softmax(log_odds)])
    assert fit_sharpness(2 * log_odds, truth) == pytest.approx(0.5, abs=0.05)
    assert fit_sharpness(log_odds[:0], truth[:0]) == 1
