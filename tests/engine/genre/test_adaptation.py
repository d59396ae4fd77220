from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.genre.adaptation.training import retrain
from engine.genre.features import read_features
from engine.genre.lexicon import Example
from engine.genre.predict import load_model
from engine.learning.model_file import ModelFile
from tests.engine.genre.samples import write_collection, write_pdf, write_sample
from tests.support import json_lines, pressmark

COURSE = """Course syllabus: Introduction to Navigation
Instructor: Ines Varga. Office hours are on Mondays. Prerequisites: none. Credits: 3.
Course description: this course teaches students to read charts and tide tables.
Learning outcomes: by the end of the course, students will be able to plan a passage.
Grading: homework assignments count for a third, and the final exam for the rest."""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    write_collection(folder, each=7)
    return folder


@pytest.fixture(scope="module")
def labelled(folder):
    return [
        Example(read_features([path]), path.parent.name, str(path), f"{place:016}")
        for place, path in enumerate(sorted(folder.glob("*/*.pdf")))
    ]


@pytest.fixture
def adapted(tmp_path):
    def trained_and_read_back(examples, genres=None):
        retrain(examples, genres)[0].save(tmp_path / "own.npz")
        return load_model(tmp_path / "own.npz")

    return trained_and_read_back


@pytest.fixture
def sermon(tmp_path):
    return read_features([write_sample(tmp_path / "new.pdf", "Sermon", 99)])


def test_twenty_corrections_are_learned_and_erase_nothing(labelled, adapted, sermon, tmp_path):
    shipped, model = load_model(), adapted(labelled[:20])
    assert model.predict(sermon).genre == "Sermon"
    assert set(model.genres) == {*shipped.genres, "Sermon"}
    # Not one that the shipped model can hardly decide, which any retraining may tip.
    unlike = read_features([write_pdf(tmp_path / "a.pdf", [COURSE])])
    assert not shipped.predict(unlike).needs_review
    assert model.predict(unlike).genre == shipped.predict(unlike).genre


def test_a_changed_answer_drops_the_reasons_for_the_old_one(labelled, adapted, sermon):
    answer = adapted(labelled).predict(sermon)
    assert answer.reasons
    assert all("“Sermon”" in reason.text for reason in answer.reasons)
    assert answer.group == ""
    assert sum(answer.scores.values()) == pytest.approx(1)


def test_own_genres_can_replace_ours(labelled, adapted, sermon):
    model = adapted(labelled, genres=[])
    assert set(model.predict(sermon).scores) == {"Sermon", "form", "minutes"}


def test_blank_documents_teach_nothing_and_get_no_sure_answer(labelled, adapted, tmp_path):
    blank = read_features([write_pdf(tmp_path / "blank.pdf", [""])])
    model = adapted([*labelled, *(Example(blank, "Sermon", str(n)) for n in range(9))])
    assert model.file.training["unreadable"] == 9
    assert model.predict(blank).needs_review
    assert model.predict(blank).confidence < 0.1


def test_labels_that_cannot_be_predicted_score_badly(labelled):
    """Each document has a genre to itself, so only a leak could get one right."""
    _, comparison = retrain([replace(one, genre=one.sha256) for one in labelled], [])
    assert (comparison.compared, comparison.new_accuracy) == (21, 0)


def test_what_the_shipped_model_was_trained_on_is_not_compared(labelled, monkeypatch):
    seen = {one.sha256 for one in labelled[:5]}
    monkeypatch.setattr(type(load_model()), "was_trained_on", lambda _, sha256: sha256 in seen)
    _, comparison = retrain(labelled, None)
    assert (comparison.compared, comparison.left_out) == (16, 5)


def test_one_group_trains_but_cannot_be_compared(labelled):
    _, comparison = retrain([replace(one, group="series") for one in labelled], None)
    assert (comparison.verdict, comparison.compared) == ("too_few", 0)


def test_too_little_to_learn_from_is_refused(labelled):
    with pytest.raises(InputError, match="at least 5"):
        retrain(labelled[:4], None)
    with pytest.raises(InputError, match="one genre"):
        retrain(labelled[:7], [])


def test_a_model_of_other_features_asks_for_retraining(labelled, tmp_path):
    replace(retrain(labelled, None)[0], extractor_version=0).save(tmp_path / "old.npz")
    assert ModelFile.load(tmp_path / "old.npz", "genre").training["documents"] == 21
    with pytest.raises(InputError, match="Retrain"):
        load_model(tmp_path / "old.npz")


def test_the_command_makes_a_model_that_predict_takes(folder, tmp_path):
    out, new = tmp_path / "own.npz", write_sample(tmp_path / "new.pdf", "Sermon", 99)
    (summary,) = json_lines(pressmark("genre", "adapt", folder, "--out", out, "--json", "--jobs=1"))
    assert summary["comparison"]["verdict"] == "better"
    (line,) = json_lines(pressmark("genre", "predict", new, "--model", out, "--json"))
    assert line["genre"] == "Sermon"
    again = ("--out", tmp_path / "next.npz", "--against", out, "--jobs=1")
    assert "Too few labels to tell" in pressmark("genre", "adapt", folder, *again).stdout
