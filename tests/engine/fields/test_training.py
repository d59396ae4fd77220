import math
from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.fields.examples import Example, feature_examples
from engine.fields.model import FieldModel
from engine.fields.training import fit_fixed, train
from engine.geometry import Box
from engine.patterns.features import neighbour_rows
from engine.patterns.settings import Settings
from engine.text.fragments import Fragment
from tests.engine.fields.cards import cards


def mistakes(model, fragments):
    answers = zip(fragments, model.predict(fragments), strict=True)
    return {fragment.label for fragment, answer in answers if answer.label != fragment.label}


def test_only_neighbours_tell_a_phone_number_from_a_fax_number():
    unseen = cards(10, seed=1)
    assert mistakes(train(cards(30), Settings(neighbours=1)), unseen) == set()
    assert mistakes(train(cards(30), Settings(neighbours=0)), unseen) & {"phone", "fax"}


def test_neighbours_stay_in_their_document_even_if_documents_are_interleaved():
    fragments = [Fragment(document, "") for document in "abaab"]
    assert neighbour_rows(fragments, 1).tolist() == [2, 4, 3, -1, -1]
    assert neighbour_rows(fragments, -2).tolist() == [-1, -1, -1, 0, -1]


def test_unlabelled_fragments_serve_as_neighbours():
    fragments = [replace(one, label="") if one.label == "other" else one for one in cards(30)]
    model = train(fragments, Settings())
    assert model.labels == ["email", "fax", "name", "phone"]
    assert mistakes(model, cards(10, seed=1)) == {"other"}


def test_two_labels_are_enough():
    fragments = [one for one in cards(20) if one.label in ("name", "email")]
    model = train(fragments, Settings(neighbours=0))
    assert mistakes(model, fragments) == set()
    assert model.features[0].favours


def test_feature_names_its_label_and_shows_the_neighbour_that_matched():
    fragments = cards(30)
    feature = next(one for one in train(fragments, Settings()).features if one.label == "fax")
    assert feature.description == "The previous line has “fax”"
    assert (feature.relevance, feature.support, feature.favours) == (1, 30, True)
    (examples,) = feature_examples([feature], fragments)
    fax = next(one for one in fragments if one.label == "fax")
    assert examples[0] == Example("firm0-0", "", "Fax", ":", labelled_line=fax.text)


def test_saved_model_answers_as_before_even_on_text_unlike_its_training(tmp_path):
    model = train(cards(20), Settings())
    model.save(tmp_path / "model")
    loaded = FieldModel.load(tmp_path / "model")
    assert loaded.features == model.features
    for fragments in (cards(5, seed=1), [Fragment("d", "किताब")], [Fragment("d", "")]):
        assert loaded.predict(fragments) == model.predict(fragments)


@pytest.mark.parametrize(
    ("labels", "message"), [("aa", "two different labels"), ("ab", "No frequent pattern")]
)
def test_data_with_nothing_to_learn_is_refused(labels, message):
    fragments = [Fragment(f"d{n}", "same", label) for n, label in enumerate(labels)]
    with pytest.raises(InputError, match=message):
        train(fragments, Settings())


@pytest.fixture(scope="module")
def card_model():
    return train(cards(20), Settings())


def test_five_documents_are_enough_to_start_with():
    assert mistakes(train(cards(5), Settings()), cards(5, seed=1)) == set()


def test_lines_that_a_reviewer_skipped_are_not_a_class():
    fragments = [replace(one, label="") if n % 5 else one for n, one in enumerate(cards(40))]
    model = train(fragments, Settings())
    assert "" not in model.labels
    assert mistakes(model, cards(10, seed=1)) == set()


def test_documents_of_one_line_are_learned_and_labelled():
    lines = [one for one in cards(15) if one.label != "fax"]
    lines = [replace(one, document=str(number)) for number, one in enumerate(lines)]
    assert mistakes(train(lines[:50], Settings()), lines[50:]) == set()


def test_label_carries_along_the_sequence_beyond_the_neighbours():
    def documents(count):
        return [
            Fragment(str(number), text, label)
            for number, label in enumerate(["abstract", "keywords"] * count)
            for text in [label, *["and so on"] * 4]
        ]

    assert mistakes(train(documents(10), Settings(neighbours=0)), documents(1)) == set()
    assert mistakes(train(documents(10), Settings(neighbours=0, method="paper")), documents(1))


def test_boxes_tell_apart_what_text_cannot_and_may_be_missing_later():
    kinds = [("Note", "head", 0.05), ("Note", "foot", 0.95), ("17", "folio", 0.5)] * 8
    lines = [
        Fragment(str(number), text, label, box=Box(0.1, top, 0.9, top + 0.02))
        for number, (text, label, top) in enumerate(kinds)
    ]
    model = train(lines, Settings())
    assert mistakes(model, lines) == set()
    assert mistakes(model, [replace(one, box=None) for one in lines]) in ({"head"}, {"foot"})


def test_interleaving_documents_changes_no_answer(card_model):
    fragments = cards(2, seed=1)
    order = [row for pair in zip(range(6), range(6, 12), strict=True) for row in pair]
    answers, mixed = card_model.predict(fragments), [fragments[row] for row in order]
    assert card_model.predict(mixed) == [answers[row] for row in order]
    assert card_model.explain(mixed, 3) == card_model.explain(fragments, 7)


def test_reasons_show_the_neighbour_that_decided(card_model):
    fragments = [Fragment("d", text) for text in ("Ann Lee", "Our Fax:", "555 1234")]
    reasons = {one.description: one for one in card_model.explain(fragments, 2)}
    fax = reasons["The previous line has “fax”"]
    assert (fax.offset, fax.span, fax.regex) == (-1, (4, 7), r"\b(?i:fax)\b")
    assert fax.weight > 0


def test_reasons_add_up_to_the_log_odds_of_the_answer():
    fragments = [one for one in cards(10) if one.label in ("name", "email")]
    model = train(fragments, Settings())
    confidence = model.predict(fragments)[1].confidence
    total = sum(one.weight for one in model.explain(fragments, 1))
    assert total == pytest.approx(math.log(confidence / (1 - confidence)), abs=1e-3)


def test_feature_names_what_it_made_redundant(card_model):
    email = next(one for one in card_model.features if one.label == "email")
    assert email.redundant
    assert not set(email.redundant) & {one.description for one in card_model.features}


def test_paper_method_has_only_mined_patterns_and_keeps_the_top_n():
    model = train(cards(20), Settings(method="paper", top_n=4))
    assert model.crf.weights.shape == (4, 5)
    assert not model.crf.transitions.any()


def test_fixed_baseline_uses_own_regexes_in_place_of_ours():
    unseen = cards(10, seed=1)
    assert "email" not in mistakes(fit_fixed(cards(20), Settings()), unseen)
    model = fit_fixed(cards(20), Settings(neighbours=1, own_regexes=["@", "Fax", "Phone"]))
    assert model.crf.weights.shape == (9, 5)
    assert mistakes(model, unseen) == set()
