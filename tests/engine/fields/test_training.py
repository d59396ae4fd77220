from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.fields.examples import Example, feature_examples
from engine.fields.features import neighbour_rows
from engine.fields.model import FieldModel
from engine.fields.settings import Settings
from engine.fields.training import train
from engine.reading.fragments import Fragment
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
    assert feature.description == "The previous fragment has “fax”"
    assert (feature.relevance, feature.support, feature.favours) == (1, 30, True)
    assert feature_examples([feature], fragments) == [[Example("firm0-0", "", "Fax", ":")]]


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
