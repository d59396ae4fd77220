from itertools import pairwise, product

import numpy as np
from scipy.special import softmax

from engine.fields.chain import Chains


def by_enumeration(evidence, transitions):
    paths = list(product(range(len(transitions)), repeat=len(evidence)))
    scores = [
        evidence[range(len(path)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
        for path in paths
    ]
    marginals, pairs = np.zeros_like(evidence), np.zeros_like(transitions)
    for path, probability in zip(paths, softmax(scores), strict=True):
        marginals[range(len(path)), path] += probability
        for pair in pairwise(path):
            pairs[pair] += probability
    return marginals, pairs


def test_beliefs_equal_those_from_listing_every_sequence_of_labels():
    chance, lengths = np.random.default_rng(0), np.array([2, 5, 1, 4, 5])
    evidence, transitions = chance.normal(0, 2, (17, 3)), chance.normal(0, 2, (3, 3))
    evidence[3, :2] = -np.inf
    beliefs = Chains(lengths).beliefs(evidence, transitions)
    chains = np.split(evidence, lengths.cumsum()[:-1])
    marginals, pairs = zip(*(by_enumeration(one, transitions) for one in chains), strict=True)
    assert np.allclose(beliefs.marginals, np.vstack(marginals))
    assert np.allclose(softmax(evidence + beliefs.context, axis=1), np.vstack(marginals))
    assert np.allclose(beliefs.pairs, sum(pairs))


def test_long_chain_with_extreme_scores_does_not_overflow():
    evidence = np.tile([[900.0, -900.0], [-900.0, 900.0]], (1000, 1))
    beliefs = Chains(np.array([2000])).beliefs(evidence, 20 * np.eye(2))
    assert np.allclose(beliefs.marginals, evidence > 0)
