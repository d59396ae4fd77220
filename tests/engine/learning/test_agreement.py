import random

import pytest
from sklearn.metrics import cohen_kappa_score

from engine.errors import InputError
from engine.learning.agreement import measure_agreement


def labellings(**by_person):
    """One character a document; a dot where the person gave no label."""
    return {
        str(place): {
            who: label for who, label in zip(by_person, labels, strict=True) if label != "."
        }
        for place, labels in enumerate(zip(*by_person.values(), strict=True))
    }


def test_a_small_study_with_gaps_gives_the_figures_worked_by_hand():
    measured = measure_agreement(labellings(ann="aabbc", bo="abbb.", cy="ab.a."))
    assert measured.documents == 4
    assert measured.agreement == pytest.approx((1 + 1 / 3 + 1 + 1 / 3) / 4)
    # Eleven labels, five a and six b, with four disagreeing coincidences.
    assert measured.alpha == pytest.approx(1 - (4 / 11) / (2 * 5 * 6 / (11 * 10)))
    a, b = measured.by_label
    assert (a.documents, a.unanimous, a.agreement) == (3, 1, pytest.approx(6 / 10))
    assert (b.documents, b.unanimous, b.agreement) == (3, 1, pytest.approx(6 / 10))
    assert [dispute.document for dispute in measured.disputes] == ["1", "3"]
    assert [pair.documents for pair in measured.pairs] == [4, 3, 3]


@pytest.mark.parametrize("seed", range(5))
def test_kappa_is_scikit_learns(seed):
    pick = random.Random(seed)
    ann = pick.choices("abc", k=40)
    bo = [pick.choice([label, label, "a", "d"]) for label in ann]
    (pair,) = measure_agreement(labellings(ann=ann, bo=bo)).pairs
    assert pair.kappa == pytest.approx(cohen_kappa_score(ann, bo))


def test_agreement_beyond_chance_is_undefined_when_only_one_label_was_used():
    measured = measure_agreement(labellings(ann="aa", bo="aa"))
    assert (measured.agreement, measured.alpha, measured.pairs[0].kappa) == (1, None, None)


def test_people_with_no_document_in_common_are_refused():
    with pytest.raises(InputError, match="two people"):
        measure_agreement(labellings(ann="a.", bo=".a"))
