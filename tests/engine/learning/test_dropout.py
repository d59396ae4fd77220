import numpy as np

from engine.learning.dropout import fit_network

SCALE = np.zeros(6), np.ones(6)


def test_it_learns_what_no_line_divides():
    rows = np.random.default_rng(0).normal(size=(1200, 2)).repeat(3, axis=1)
    labels = rows[:, 0] * rows[:, 3] > 0
    network = fit_network(rows[:1000], labels[:1000], np.ones(1000), SCALE, seed=0)
    assert np.mean((network.predict(rows[1000:]) > 0) == labels[1000:]) > 0.9


def test_heavier_rows_decide_between_equal_ones():
    rows, labels = np.ones((2, 6)), np.array([True, False])
    for weights, sign in (((9.0, 1.0), 1), ((1.0, 9.0), -1)):
        network = fit_network(rows, labels, np.array(weights), SCALE, seed=0)
        assert sign * network.predict(rows)[0] > 1
