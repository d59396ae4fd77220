"""The paper's classifiers, against scikit-learn's."""

import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB

from engine.genre.baselines import ImageView, LanguageView, StyleView
from engine.genre.features import MEASURES
from engine.genre.grammar import subjectivity, tag_ngrams
from engine.genre.lexicon import Lesson, Lexicon


@pytest.fixture
def readings(examples):
    lexicon = Lexicon.learn(examples)
    return [lexicon.read(example.features) for example in examples]


def lesson(readings, *sizes):
    truth = np.repeat(range(len(sizes)), sizes)
    return Lesson(list("abc"[: len(sizes)]), readings, truth, np.ones(len(truth)))


def assert_agrees(view, oracle, readings, table):
    learned = view.fit(lesson(readings, 10, 10, 10))
    ours = log_softmax([view.log_likelihoods(learned, one) for one in readings], axis=1)
    theirs = oracle.fit(table, np.repeat([0, 1, 2], 10)).predict_log_proba(table)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-3)


def test_image_view_is_bernoulli_naive_bayes(readings):
    table = [one.features.grid_cells() for one in readings]
    assert_agrees(ImageView(), BernoulliNB(), readings, table)


def test_language_view_is_multinomial_naive_bayes(readings):
    assert_agrees(LanguageView(), MultinomialNB(), readings, [one.counts for one in readings])


def test_style_view_is_gaussian_naive_bayes(readings):
    table = np.array([[*one.counts, *map(one.features.measures.get, MEASURES)] for one in readings])
    varying = table[:, table.std(0) > 0]
    assert_agrees(StyleView(), GaussianNB(var_smoothing=0.01), readings, varying / varying.std(0))


def test_style_words_are_those_in_over_half_the_files_of_a_genre(readings):
    for place, reading in enumerate(readings):
        reading.counts[:2] = place < 5, place < 6
    selected = StyleView().fit(lesson(readings, 10, 20))["selected"]
    assert 0 not in selected
    assert 1 in selected


def test_parts_of_speech_ignore_the_subject_and_subjectivity_follows_opinion():
    assert (tag_ngrams("The dog took a cat.") == tag_ngrams("The judge wrote a letter.")).all()
    assert (tag_ngrams("The dog took a cat.") != tag_ngrams("Why do we wait?")).any()
    opinion = subjectivity("I love this wonderful book and its amazing story!")
    assert opinion[0] > subjectivity("The annual meeting took place in the main hall.")[0]
