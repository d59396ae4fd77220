import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import f1_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from engine.learning import terms
from engine.learning.olex import OlexGA, repair
from engine.learning.terms import Condition, best_terms, chi_square, conditions_of


def planted(seed, count=600):
    """Two positive terms and a negative one, among twelve measures with values from 0 to 4."""
    values = np.random.default_rng(seed).integers(5, size=(count, 12))
    wanted = ((values[:, 0] > 2) & (values[:, 1] < 3)) | (values[:, 2] > 3)
    return values, wanted & ~(values[:, 3] < 1)


@parametrize_with_checks([OlexGA(population=30, generations=10, random_state=0)])
def test_it_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(3))
def test_planted_rule_is_recovered(seed):
    model = OlexGA(random_state=seed).fit(*planted(seed))
    values, wanted = planted(seed=99)
    assert (model.predict(values) == wanted).all()
    used = {one.measure for term in [*model.rule_.positive, *model.rule_.negative] for one in term}
    assert used == {0, 1, 2, 3}


def test_planted_rule_is_found_through_wrong_labels():
    values, wanted = planted(0)
    wanted[::20] ^= True
    assert OlexGA(random_state=0).fit(values, wanted).score(*planted(99)) > 0.97


def test_seed_decides_the_evolution():
    first, again, other = (OlexGA(random_state=seed).fit(*planted(0)) for seed in (1, 1, 2))
    assert first.rule_ == again.rule_
    assert first.mean_fitness_.tolist() == again.mean_fitness_.tolist()
    assert first.mean_fitness_.tolist() != other.mean_fitness_.tolist()


@pytest.mark.parametrize("count", [63, 64, 65, 300])
def test_best_fitness_never_falls_and_ends_at_the_rules_f_measure(count):
    values, wanted = planted(0, count)
    wanted[::7] ^= True
    model = OlexGA(generations=30, term_cost=0.01, random_state=0).fit(values, wanted)
    cost = 0.01 * (len(model.rule_.positive) + len(model.rule_.negative))
    assert len(model.best_fitness_) == 31
    assert (np.diff(model.best_fitness_) >= 0).all()
    assert model.best_fitness_[-1] == pytest.approx(f1_score(wanted, model.predict(values)) - cost)


def test_measures_that_never_vary_give_an_empty_rule():
    model = OlexGA(random_state=0).fit(np.ones((4, 2)), ["no", "yes"] * 2)
    assert model.rule_.positive == []
    assert model.predict([[1, 1]]).tolist() == ["no"]


def test_repair_clears_a_term_that_is_on_both_sides():
    chromosomes = np.array([[[1, 1, 0], [0, 1, 1]]], bool)
    assert repair(chromosomes).tolist() == [[[1, 0, 0], [0, 0, 1]]]


def test_chi_square_is_pearsons_for_terms_that_favour_the_class():
    expected = chi2_contingency([[30, 10], [20, 90]], correction=False).statistic
    strengths = chi_square(np.array([30, 20]), np.array([10, 90]), wanted=50, others=100)
    assert strengths == pytest.approx([expected, 0])


@pytest.mark.parametrize("block_rows", [64, 4096])
def test_pair_that_makes_the_class_ranks_first(block_rows, monkeypatch):
    monkeypatch.setattr(terms, "BLOCK_ROWS", block_rows)
    values, _ = planted(0)
    wanted = (values[:, 4] > 1) & (values[:, 7] < 2)
    ranked = best_terms(conditions_of(values, 11), values, wanted, 5)
    assert ranked[0] == (Condition(4, True, 1.5), Condition(7, False, 1.5))
