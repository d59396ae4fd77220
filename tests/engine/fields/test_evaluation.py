import random
from collections import Counter

import pytest

from engine.errors import InputError
from engine.fields.evaluation import (
    FoldAnswers,
    grouped_by_prefix,
    plan_folds,
    run_fold,
    summarise,
)
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment, read_fragments
from tests.engine.fields.cards import cards
from tests.support import CORPUS


def first_seed(fragments, settings):
    folds = [fold for fold in plan_folds(fragments) if fold.seed == 0]
    return summarise(run_fold(fragments, settings, fold) for fold in folds)


def test_each_seed_tests_every_document_once_and_keeps_groups_together():
    folds = plan_folds(grouped_by_prefix(cards(20), "-"))
    tested = Counter((fold.seed, document) for fold in folds for document in fold.documents)
    assert (len(folds), len(tested), set(tested.values())) == (15, 60, {1})
    for fold in folds:
        assert set(Counter(name.split("-")[0] for name in fold.documents).values()) == {2}


def test_a_fold_whose_other_documents_are_gone_says_so():
    fragments = cards(20)
    fold = plan_folds(fragments)[0]
    remaining = [one for one in fragments if one.document in fold.documents]
    with pytest.raises(InputError, match="Restore those that were deleted"):
        run_fold(remaining, Settings(), fold)


def test_words_known_only_within_a_group_earn_nothing():
    chance = random.Random(0)
    fragments = [
        Fragment(f"shop{shop}-{number}", f"w{shop:03}", label)
        for shop, label in enumerate(chance.choices("ab", k=40))
        for number in range(6)
    ]
    assert first_seed(fragments, Settings()).accuracy.mean > 0.9
    assert first_seed(grouped_by_prefix(fragments, "-"), Settings()).accuracy.mean < 0.7


def test_folds_are_pooled_within_a_seed_and_averaged_over_seeds():
    evaluation = summarise(
        [
            FoldAnswers(0, ["a", "a", "a"], ["a", "a", "a"]),
            FoldAnswers(0, ["b"], ["a"]),
            FoldAnswers(1, ["a", "a"], ["a", "a"]),
            FoldAnswers(1, ["a", "b"], ["a", "b"]),
        ]
    )
    assert (evaluation.accuracy.mean, evaluation.majority_accuracy) == (0.875, 0.75)
    assert [(one.label, one.recall.mean) for one in evaluation.by_label] == [("a", 1), ("b", 0.5)]


@pytest.mark.corpus
def test_default_beats_the_published_crf_on_noisy_receipts():
    data = (CORPUS / "fields" / "receipts_ocr.csv").read_bytes()
    fragments = grouped_by_prefix(read_fragments(data, labelled=True).fragments, "-")
    assert first_seed(fragments, Settings()).macro_f1.mean > 0.891
