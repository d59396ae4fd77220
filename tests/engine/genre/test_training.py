import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from engine.errors import InputError
from engine.genre.calibration import fit_blend
from engine.genre.evaluation import evaluate
from engine.genre.features import Features
from engine.genre.lexicon import Example, Lexicon
from engine.genre.predict import load_model
from engine.genre.training import train
from engine.genre.views import METHODS
from engine.learning.calibration import review_threshold
from tests.engine.genre.samples import WORDS


@pytest.fixture(scope="module")
def models(examples):
    """One for each method, trained on every other example."""
    return {method: train(examples[::2], method) for method in METHODS}


# The made-up genres do not differ in their opinions.
@pytest.mark.parametrize("method", [one for one in METHODS if one != "subjectivity"])
def test_each_method_learns_distinct_genres(examples, models, method):
    right = [models[method].predict(one.features).genre == one.genre for one in examples[1::2]]
    assert np.mean(right) > 0.9


def test_labels_that_mean_nothing_earn_no_confidence(examples):
    genres = random.Random(0).sample([one.genre for one in examples], len(examples))
    shuffled = [replace(one, genre=genre) for one, genre in zip(examples, genres, strict=True)]
    # Copies within a group would be recognised if a fold ever split one.
    evaluation = evaluate(shuffled * 3, "combined", seeds=[0])
    assert evaluation.accuracy.mean < 0.6
    assert evaluation.accepted.mean == 0


def test_a_saved_model_gives_the_same_answers_and_a_replaced_one_is_reloaded(
    examples, models, tmp_path
):
    for method in ("combined", "image"):
        model = models[method]
        model.to_file({}, {}).save(tmp_path / "model.npz")
        loaded = load_model(tmp_path / "model.npz")
        assert loaded.name.startswith(method)
        answer = loaded.predict(examples[0].features)
        assert replace(answer, model="") == model.predict(examples[0].features)


def test_scans_alone_can_be_learned(examples):
    scans = [replace(one, features=replace(one.features, words={}, layout={})) for one in examples]
    answer = train(scans).predict(scans[0].features)
    assert (answer.genre, list(answer.views)) == ("minutes", ["image", "cues"])


def test_a_genre_with_one_example_is_kept(examples):
    assert "Sermon" in train(examples[:21]).predict(examples[0].features).scores


def test_too_few_genres_or_groups_are_refused(examples):
    with pytest.raises(InputError, match="two genres"):
        evaluate(examples[:10], "combined")
    with pytest.raises(InputError, match="5 documents or groups"):
        evaluate(examples[8:12], "combined")


def test_lexicon_holds_no_names_and_no_words_of_one_group():
    def example(group, *words):
        return Example(Features("", {}, dict.fromkeys(words, 1)), "form", group)

    shared = [example(group, "the", "Smith") for group in "abc"]
    assert Lexicon.learn(shared + [example("d", "secret")] * 3).words == ["the"]


def test_a_small_lexicon_does_not_take_ordinary_text_for_garbage():
    def features(own):
        words = ["the", "of", "and", *(own * length for length in range(1, 30))]
        return Features("", {}, dict.fromkeys(words, 1))

    lexicon = Lexicon.learn([Example(features(own), "form", own) for own in "abc"])
    assert lexicon.read(features("d")).text_problem == ""


def test_a_model_trained_on_german_knows_german():
    words = dict.fromkeys(["der", "die", "und", "lesen", "schreiben"], 9)
    german = Features("", {}, words)
    lexicon = Lexicon.learn([Example(german, "form", group) for group in "abc"])
    assert lexicon.read(german).text_problem == ""


def test_weights_recover_how_far_each_view_should_be_believed():
    generator = np.random.default_rng(0)
    telling, noise = generator.normal(size=(2, 2000, 4))
    truth = np.array([generator.choice(4, p=row) for row in softmax(2 * telling, axis=1)])
    evidence = [{"a": a, "b": b} for a, b in zip(telling, noise, strict=True)]
    blend = fit_blend(evidence, truth, ["a", "b"], list("wxyz"))
    # Each of these genres is a group of one, so the group's weight only scales the others.
    weights = {view: weight * (1 + blend.group_weight) for view, weight in blend.weights.items()}
    assert weights == pytest.approx({"a": 2, "b": 0}, abs=0.15)


def test_a_model_remembers_which_files_it_was_trained_on(models, tmp_path):
    models["image"].to_file({}, {}, ["a" * 64, ""]).save(tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    assert [model.was_trained_on(one) for one in ("a" * 64, "b" * 64, "")] == [True, False, False]


def test_reasons_name_words_of_the_answers_own_genre(examples, models):
    answer = models["combined"].predict(examples[-1].features)
    words = {reason.text for reason in answer.reasons if reason.kind == "word"}
    assert answer.genre == "Sermon"
    assert len(words & set(WORDS["Sermon"].split())) >= 4


def test_threshold_stops_where_answers_become_unreliable():
    confidences = np.repeat([0.9, 0.8, 0.7], 30)
    assert review_threshold(confidences, np.arange(90) < 70) == 0.8


def test_a_short_lucky_run_sets_no_threshold():
    assert review_threshold(np.full(10, 0.99), np.ones(10, bool)) is None
