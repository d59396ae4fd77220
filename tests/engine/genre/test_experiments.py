from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.genre import experiments
from engine.genre.clustering import FEATURE_SETS, cluster
from engine.genre.experiments import NO_ANSWER, REST, Answer, Question, Trial
from engine.genre.features import read_features
from tests.engine.genre.samples import write_pdf


@pytest.fixture
def named(examples):
    return {str(place): example for place, example in enumerate(examples)}


@pytest.fixture
def blank(examples, tmp_path):
    return replace(examples[0], features=read_features([write_pdf(tmp_path / "blank.pdf", [""])]))


@pytest.mark.parametrize(
    ("question", "classes", "count"),
    [
        (Question(), {"minutes", "form", "Sermon"}, 30),
        (Question(["form", "Sermon"]), {"form", "Sermon"}, 20),
        (Question(target="form"), {"form", REST}, 30),
        (Question(["Sermon"], target="form"), {"form", REST}, 20),
    ],
)
def test_a_question_chooses_the_documents_and_their_classes(named, question, classes, count):
    posed = question.pose(named)
    assert ({one.genre for one in posed.values()}, len(posed)) == (classes, count)


@pytest.mark.parametrize(
    ("question", "cause"), [(Question(["form"]), "two genres"), (Question(target="map"), "“map”")]
)
def test_a_question_that_the_labels_cannot_answer_is_refused(named, question, cause):
    with pytest.raises(InputError, match=cause):
        question.pose(named)


def test_ten_folds_hold_out_every_document_once_and_never_part_a_group(named):
    paired = {name: replace(one, group=str(int(name) // 2)) for name, one in named.items()}
    folds = experiments.plan_folds(paired)
    assert len(folds) == 10
    assert sorted(name for fold in folds for name in fold) == sorted(paired)
    assert sum(len({paired[name].group for name in fold}) for fold in folds) == 15


def test_a_trial_learns_nothing_from_the_documents_held_out(named):
    sermons = [name for name, one in named.items() if one.genre == "Sermon"]
    answers = experiments.run_trial(named, Trial("language", sermons))
    assert [answer.document for answer in answers] == sermons
    assert "Sermon" not in {answer.predicted for answer in answers}


def test_a_blank_document_gets_no_answer(named, blank):
    (answer,) = experiments.run_trial(named | {"blank": blank}, Trial("language", ["blank"]))
    assert answer.predicted == NO_ANSWER


def test_the_summary_counts_no_answer_as_wrong():
    given = [("form", "form"), ("form", NO_ANSWER), (REST, "form"), (REST, REST), (REST, REST)]
    summary = experiments.summarise("style", [Answer("", *pair, 1) for pair in given])
    assert (summary.accuracy, summary.baseline) == (0.6, 0.6)
    assert summary.confusion == {"form": {"form": 1, NO_ANSWER: 1}, REST: {"form": 1, REST: 2}}
    assert [(one.label, one.precision) for one in summary.by_genre] == [("form", 0.5), (REST, 1)]


@pytest.mark.parametrize("feature_set", FEATURE_SETS)
def test_two_unlike_genres_fall_into_two_clusters(examples, blank, feature_set):
    two = [one for one in examples if one.genre != "Sermon"][2:]
    found = cluster([*two, blank], feature_set)
    assert {genre: (one.share, one.cluster) for genre, one in found.by_genre.items()} == {
        "form": (1, "A"),
        "minutes": (1, "B"),
    }
    assert (found.overall.share, found.left_out) == (10 / 18, 1)


def test_clustering_too_few_documents_is_refused(examples):
    with pytest.raises(InputError, match="at least 4"):
        cluster(examples[:3], "visual")
