import pytest

from engine.learning.comparison import Trial, Verdict, compare, unseen_places


def trials(*answers, group=None):
    """Each is "truth old new", with a letter for each label and "-" for none."""
    return [
        Trial(group or place, *(frozenset(part.strip("-")) for part in answer.split()))
        for place, answer in enumerate(answers)
    ]


def test_scores_match_a_hand_count():
    result = compare(trials(*["a a a"] * 4, *["a b a"] * 2, *["b b b"] * 3, "b b a"), 14)
    assert (result.compared, result.left_out, result.gained, result.lost) == (10, 4, 2, 1)
    assert (result.old_accuracy, result.new_accuracy) == (0.8, 0.9)
    a, b = result.by_label
    assert (a.old.support, a.old.precision, a.old.recall, a.old.f1) == (6, 1, 4 / 6, 0.8)
    assert (b.new.precision, b.new.recall) == (1, 0.75)


def test_a_thing_may_have_several_labels_or_none():
    result = compare(trials(*["- - -"] * 7, "- f -", "ft f ft", "f f f"), 10)
    footnote, table = result.by_label
    assert (footnote.old.precision, footnote.new.precision) == (2 / 3, 1)
    assert (table.old.recall, table.new.recall) == (0, 1)
    assert result.old_accuracy == 0.8


@pytest.mark.parametrize(
    ("gained", "lost", "verdict"),
    [(5, 0, "better"), (4, 0, "unclear"), (0, 0, "unclear"), (9, 4, "unclear"), (1, 7, "worse")],
)
def test_a_verdict_needs_more_than_chance(gained, lost, verdict):
    answers = ["a a a"] * 10 + ["a b a"] * gained + ["a a b"] * lost
    assert compare(trials(*answers), len(answers)).verdict == verdict


def test_gains_in_one_group_count_as_one():
    assert compare(trials(*["a b a"] * 20, group="series"), 20).verdict == Verdict.UNCLEAR


def test_a_model_with_more_errors_is_never_called_better():
    mixed = trials(*["a b a"] * 8) + trials(*["a a b"] * 30, group="series")
    assert compare(mixed, 38).verdict == Verdict.UNCLEAR


def test_too_few_labels_give_no_scores():
    result = compare(trials(*["a b a"] * 9), 40)
    assert (result.verdict, result.new_accuracy, result.by_label) == (Verdict.TOO_FEW, None, [])


def test_a_group_is_left_out_if_any_of_it_was_trained_on():
    assert unseen_places(["x", "x", "y", "z"], [False, True, False, True]) == [2]
