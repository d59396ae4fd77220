import csv
from dataclasses import replace

import numpy as np
import pytest
import regex

from engine.genre.labels import find_labelled
from engine.learning.model_file import ModelFile
from engine.records.building import Sources, build
from engine.records.evaluation import (
    THESIS_LABELS,
    Answer,
    answers_of,
    calibrate,
    cross_validate,
    score_answers,
    score_confidence,
    score_rules,
)
from engine.records.examples import Example, Truth, labelled_pages, read_truths
from engine.records.front import Front, read_front
from engine.records.model import ANALYSIS, RecordModel
from engine.records.suggest import load_model
from engine.records.suggestion import Value
from engine.records.training import LITERAL_KINDS, common_words, lesson_from
from engine.records.wording import ROLES
from engine.text.fragments import Fragment, read_fragments
from tests.support import CORPUS

NAMES = {"john", "david", "michael", "smith", "wang", "robert", "james", "mary", "stanford"}


def literals(model):
    elements = (element for pattern in model.wording.patterns for element in pattern)
    return {element.value for element in elements if element.kind in LITERAL_KINDS}


def title_pages(prefix, count):
    """One author signs them all, so that the name would be the best pattern of any."""
    rows = [
        ("The Tides of the Harbour", "title"),
        ("by", "other"),
        ("Mara Okonkwo", "author"),
        ("Doctor of Philosophy", "degree"),
        ("Westhaven University", "university"),
        ("we measure the tides of the harbour for okonkwo@example.org", "abstract"),
        ("Henrik Lindqvist", "other"),
    ]
    return [Fragment(f"{prefix}{number}", *row) for number in range(count) for row in rows]


def test_the_shipped_literals_are_common_words_and_no_names():
    model, _ = load_model()
    assert {"university", "of", "degree"} <= literals(model) <= model.wording.common_words | {"a"}
    assert not NAMES & model.wording.common_words


def test_mined_patterns_tell_the_roles_of_lines():
    texts = [
        "Ines K. Varga",
        "Department of Physics, University of Westhaven",
        "Doctor of Philosophy",
    ]
    roles = load_model()[0].wording.roles(texts).argmax(axis=1)
    assert [ROLES[role] for role in roles] == ["author", "institution", "degree"]


def test_a_word_that_is_as_often_a_name_is_not_common():
    rows = [("the miller and the tide", "abstract"), ("Ines Miller", "author")]
    fragments = [Fragment(str(number), *row) for number in range(4) for row in rows]
    assert common_words(fragments, []) == {"the", "and", "tide"}


def test_a_built_model_keeps_no_name_and_answers_after_it_is_saved(tmp_path):
    examples = [page.as_thesis(name) for name, page in labelled_pages(title_pages("e", 2)).items()]
    sources = Sources(examples, title_pages("t", 6), title_pages("h", 6), [])
    build(sources, seeds=[0]).save(tmp_path / "model.npz")
    file = ModelFile.load(tmp_path / "model.npz", ANALYSIS)
    assert not regex.search("(?i)mara|okonkwo|westhaven", str(file.parameters))
    assert file.scores["records"]["titles right"]["mean"] == 1
    (answer,) = answers_of(RecordModel.from_file(file), examples[:1])
    assert answer.has_right_title
    assert answer.names == ["Mara Okonkwo"]


def test_scores_count_an_empty_title_as_wrong_and_each_author_once():
    truth = Truth("Tide Tables", "A Study", ("Ines Varga", "Li Na"))
    example = Example(Front([]), truth, "thesis", "group")
    given = {
        "title": Value("TIDE TABLES: a study", 1),
        "authors": Value("Ines Varga | INES VARGA", 1),
    }
    scores = score_answers([Answer(example, given), Answer(example, {})])
    assert scores["titles right"] == 0.5
    assert scores["authors F1"] == pytest.approx(2 * 1 / (2 + 4))


def test_calibration_gives_the_rate_of_right_titles_and_leaves_unmeasured_genres_alone():
    example = Example(Front([]), Truth("Tide Tables", "", ()), "thesis", "group")
    counts = {("Tide Tables", 0.3): 60, ("Ships", 0.3): 40, ("Tide Tables", 0.5): 90}
    counts["Ships", 0.5] = 10
    answers = [
        Answer(example, {"title": Value(*title)})
        for title, count in counts.items()
        for _ in range(count)
    ]
    calibration = calibrate(answers)
    assert calibration.confidence(0.3, "thesis") == pytest.approx(0.6, abs=0.02)
    assert calibration.confidence(0.5, "thesis") == pytest.approx(0.9, abs=0.02)
    assert calibration.confidence(0.5, "form") == 0.5


def test_a_near_answer_is_right_but_not_exact():
    example = Example(Front([]), Truth("Tide Tables of 1902", "", ("Ines Varga",)), "thesis", "")
    near = {"title": Value("Tide Tables of 1903", 1), "authors": Value("Ines Vargas", 1)}
    same = {"title": Value("TIDE-TABLES OF 1902", 1), "authors": Value("INES VARGA", 1)}
    scores = score_answers([Answer(example, near), Answer(example, same)])
    assert (scores["titles right"], scores["titles exact"]) == (1, 0.5)
    assert (scores["authors F1"], scores["authors F1, exact"]) == (1, 0.5)


def test_an_institution_that_is_cut_short_is_not_exact():
    names = {"cut": "Westhaven Mining and Trade University", "whole": "Westhaven University"}
    fragments = [Fragment(page, name, "university") for page, name in names.items()]
    fragments.append(Fragment("whole", "May, 1986", "year"))
    scores = score_rules(list(labelled_pages(fragments).values()), THESIS_LABELS, "thesis")
    assert (scores["institution right"], scores["institution exact"]) == (1, 0.5)
    assert scores["year exact"] == 1


@pytest.mark.corpus
def test_forests_find_the_titles_and_authors_of_groups_that_they_never_saw(monkeypatch):
    """The floors, here and below, are a few documents under what was measured."""
    monkeypatch.setattr("engine.records.training.TREES", 120)
    truths = read_truths(CORPUS / "genres" / "records.csv")
    examples = [
        Example(read_front([file.path]), truths[file.path], file.genre, file.group)
        for file in find_labelled(CORPUS / "genres")
        if file.path in truths
    ]
    wording = load_model()[0].wording
    lessons = [lesson_from(example, wording) for example in examples]
    answers = cross_validate(examples, lessons, [], wording, seed=0)
    scores = score_answers(answers) | score_confidence(answers, seed=0)
    assert len(answers) == 138
    assert scores["titles right"] >= 0.85
    assert scores["titles exact"] >= 0.81
    assert scores["authors F1, exact"] >= 0.88
    assert scores["titles at 0.8, right"] >= 0.93


@pytest.mark.corpus
def test_the_shipped_model_and_the_rules_read_the_theses_that_were_set_aside():
    table = read_fragments((CORPUS / "fields" / "theses.csv").read_bytes(), labelled=True)
    pages = list(labelled_pages(table.fragments).values())[1::2]
    scores = score_answers(answers_of(load_model()[0], (page.as_thesis("") for page in pages)))
    scores |= score_rules(pages, THESIS_LABELS, "thesis")
    assert scores["titles exact"] >= 0.83
    assert scores["authors F1, exact"] >= 0.86
    assert scores["year exact"] >= 0.88
    assert scores["institution exact"] >= 0.41
    assert scores["degree exact"] >= 0.61


@pytest.mark.corpus
def test_no_surname_of_a_real_author_is_a_literal():
    truths = read_truths(CORPUS / "genres" / "records.csv").values()
    surnames = {name.split()[-1].lower() for truth in truths for name in truth.authors}
    with (CORPUS / "fields" / "theses.csv").open(encoding="utf-8") as table:
        rows = (row for row in csv.DictReader(table) if row["label"] == "author")
        surnames |= {row["text"].split()[-1].lower() for row in rows}
    assert not {name for name in surnames if len(name) > 2} & literals(load_model()[0])


@pytest.mark.corpus
def test_the_shipped_model_still_fits_real_documents_and_needs_its_patterns():
    """It learned from these, so this shows that the measures have not drifted, and no more."""
    truths = list(read_truths(CORPUS / "genres" / "records.csv").items())[::14]
    examples = [Example(read_front([path]), truth, path.parent.name, "") for path, truth in truths]
    model, _ = load_model()
    answers = answers_of(model, examples)
    scores = score_answers(answers)
    assert min(scores["titles right"], scores["authors F1"]) >= 0.9

    deaf = replace(model.wording, weights=np.zeros_like(model.wording.weights))
    without = answers_of(replace(model, wording=deaf), examples)
    assert surety(without) < surety(answers)


def surety(answers):
    return sum(value.confidence for answer in answers for value in answer.values.values())
