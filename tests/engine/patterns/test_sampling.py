import numpy as np
import pytest

from engine.fields.experiments.sampling_accuracy import measure_sampling
from engine.patterns.mining import mine
from engine.patterns.sampling import Bound, Verdict, mine_by_sample
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment

WORDS = Settings(min_support=120, max_tokens=2, levels=["word"])


@pytest.fixture(scope="module")
def fragments():
    """300 documents, and 30 phrases that are in from 2% to 98% of them."""
    present = np.random.default_rng(0).random((300, 30)) < np.linspace(0.02, 0.98, 30)
    return [Fragment(str(row), f"see w{word}") for row, word in np.argwhere(present)]


def test_margin_is_in_documents_of_the_whole_set():
    assert Bound(4000, 500, 50, 0.05).margin == pytest.approx(242.9, abs=0.1)


@pytest.mark.parametrize("delta", [0.05, 0.3])
@pytest.mark.parametrize("support", [999, 1000])
def test_bound_keeps_its_confidence_for_the_hardest_patterns(delta, support):
    counts = np.random.default_rng(0).hypergeometric(support, 2000 - support, 100, size=20_000)
    verdicts = Bound(2000, 100, 1000, delta).judge(counts, np.full_like(counts, 2000))
    mistake = Verdict.INFREQUENT if support >= 1000 else Verdict.FREQUENT
    # Some mistakes there must be, or the margin is wider than it need be.
    assert 0 < np.mean(verdicts == mistake) < delta / 2


def test_a_rare_element_rules_a_pattern_out_whatever_the_sample_says():
    assert Bound(100, 10, 50, 0.05).judge(np.array([10]), np.array([49])) == [Verdict.INFREQUENT]


def test_sampling_then_verifying_finds_the_frequent_patterns(fragments):
    mined = mine(fragments, WORDS)
    exact = dict(zip(mined.patterns, mined.support, strict=True))
    for seed in range(5):
        sampled = mine_by_sample(fragments, WORDS, size=100, delta=0.05, seed=seed)
        assert sampled.support.keys() == exact.keys()
        assert min(len(sampled.estimated), sampled.verified, sampled.infrequent) > 0
        for pattern, support in sampled.support.items():
            margin = sampled.bound.margin if pattern in sampled.estimated else 0
            assert abs(support - exact[pattern]) <= margin


def test_a_sample_too_small_to_rule_anything_out_loses_no_pattern(fragments):
    settings = Settings(min_support=5, max_tokens=2)
    sampled = mine_by_sample(fragments, settings, size=3, delta=0.05)
    assert list(sampled.support) == mine(fragments, settings).patterns


def test_larger_samples_decide_more_patterns(fragments):
    points = [one for one in measure_sampling(fragments, WORDS, 0, 120) if one.delta == 0.1]
    assert points[0].accuracy + 0.2 < points[-1].accuracy
    assert all(one.wrong < one.delta for one in points)
