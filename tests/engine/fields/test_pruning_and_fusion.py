import numpy as np
import pytest
from scipy import sparse

from engine.fields.fusion import fuse
from engine.patterns.elements import Element, Kind
from engine.patterns.features import Feature, at_offset, offsets
from engine.patterns.mining import mine
from engine.patterns.patterns import as_regex
from engine.patterns.selection import Correlations
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment
from tests.engine.fields.cards import cards


@pytest.mark.parametrize("threshold", [0.1, 0.5])
def test_pruning_drops_patterns_but_none_that_is_relevant_enough(threshold):
    fragments = cards(40)
    everything = mine(fragments, Settings(min_support=1, neighbours=1))
    pruned = mine(fragments, Settings(min_support=1, neighbours=1, prune_below=threshold))
    targets = np.unique([one.label for one in fragments], return_inverse=True)[1]
    matrix = sparse.hstack([at_offset(everything.matched, fragments, one) for one in offsets(1)])
    relevance = Correlations(matrix.tocsc(), targets).best_relevance(np.arange(matrix.shape[1]))
    relevant = np.flatnonzero(relevance.reshape(3, -1).max(axis=0) >= threshold)
    assert set() < {everything.patterns[one] for one in relevant} <= set(pruned.patterns)
    assert len(pruned.patterns) < len(everything.patterns) / 3


def test_fusion_joins_complementary_features_and_leaves_overlapping_ones():
    lines = [("tel no", "phone"), ("phone", "phone"), ("hello", "other")] * 3
    fragments = [Fragment(str(number), *line) for number, line in enumerate(lines)]
    features = [
        Feature((Element(Kind.WORD, word),), 0, 3, "phone", 0.27, favours=True)
        for word in ("tel", "no", "phone")
    ]
    fused, alone = fuse(features, fragments)
    assert as_regex(fused.pattern) == r"\b(?i:tel)\b|\b(?i:phone)\b"
    assert (fused.relevance, fused.support) == (1, 6)
    assert alone == features[1]
