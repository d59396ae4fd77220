import pytest
from sklearn.metrics import f1_score

from engine.errors import InputError
from engine.learning.folds import grouped_folds
from engine.learning.scores import Spread, score

GROUPS = [n // 3 for n in range(60)]
LABELS = ["ab"[n % 2] for n in range(60)]


def held_out(seed):
    return [fold.test.tolist() for fold in grouped_folds(LABELS, GROUPS, seed=seed)]


def test_every_example_is_tested_once_and_never_beside_its_group():
    assert sorted(n for test in held_out(0) for n in test) == list(range(60))
    for fold in grouped_folds(LABELS, GROUPS, seed=0):
        assert {GROUPS[n] for n in fold.train}.isdisjoint(GROUPS[n] for n in fold.test)


def test_the_seed_decides_the_folds():
    assert held_out(0) == held_out(0) != held_out(1)


def test_few_groups_give_few_folds():
    assert len(grouped_folds("abc", [1, 2, 3], seed=0)) == 3
    with pytest.raises(InputError, match="at least two"):
        grouped_folds("ab", [1, 1], seed=0)


def test_scores_agree_with_scikit_learn():
    truth, predicted = list("aaabbc"), list("aabbba")
    scores = score(truth, predicted)
    assert scores.accuracy == 4 / 6
    assert scores.macro_f1 == pytest.approx(f1_score(truth, predicted, average="macro"))
    assert (scores.by_label["b"].precision, scores.by_label["b"].recall) == (2 / 3, 1)


def test_a_spread_is_shown_in_points():
    assert str(Spread.of([0.5, 0.6, 0.7])) == "60.0 ± 10.0"
