import csv
from dataclasses import replace

import numpy as np
import pytest
import regex

from engine.learning.model_file import ModelFile
from engine.records.building import Sources, build, split_theses
from engine.records.calibration import Calibration
from engine.records.choosing import Candidates, chances, fit_weights
from engine.records.evaluation import (
    THESIS_LABELS,
    Outcome,
    cross_validate,
    outcomes_of,
    score_rules,
    score_values,
)
from engine.records.examples import Example, Truth, labelled_pages, read_truths
from engine.records.front import Front, read_front
from engine.records.model import ANALYSIS, RecordModel
from engine.records.opening import Opening
from engine.records.reading import Reading
from engine.records.suggest import DEFAULT_MODEL, load_model, suggest_record
from engine.records.suggestion import NEEDS_NO_REVIEW, Value
from engine.records.training import LITERAL_KINDS, common_words, lesson_from
from engine.records.wording import ROLES
from engine.text.documents import open_text
from engine.text.fragments import Fragment, read_fragments
from tests.support import CASES, CORPUS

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


def test_a_built_model_keeps_no_name_and_answers_after_it_is_saved(tmp_path, monkeypatch):
    monkeypatch.setattr("engine.records.training.TREES", 10)
    pages = labelled_pages(title_pages("e", 3))
    examples = [page.as_thesis(name, "set") for name, page in pages.items()]
    sources = Sources(examples, title_pages("t", 6), title_pages("h", 6), [])
    build(sources, seeds=[0]).save(tmp_path / "model.npz")
    file = ModelFile.load(tmp_path / "model.npz", ANALYSIS)
    assert not regex.search("(?i)mara|okonkwo|westhaven", str(file.parameters))
    assert file.scores["set"]["title right"]["mean"] == 1
    model = RecordModel.from_file(file)
    values = model.answer(lesson_from(examples[0], model.wording).reading).values
    assert (values["title"].text, values["authors"].text) == (
        "The Tides of the Harbour",
        "Mara Okonkwo",
    )
    # Three examples show nothing to be right often enough.
    assert values["title"].confidence < NEEDS_NO_REVIEW


def test_a_model_of_the_first_release_still_chooses_the_title_and_borrows_the_year(tmp_path):
    """Its forest of one split takes the running head, which the shipped weights never do."""
    shipped = ModelFile.load(DEFAULT_MODEL, ANALYSIS)
    article = CASES / "reported/author-conjunctions/au-et.pdf"
    reading = Reading(Opening(read_front([article]), load_model()[0].wording, None))
    # In release 0.1.0, this measure was the top of a run's first line.
    top = 15
    assert reading.titles.rows[0, top] == np.float32(reading.titles.candidates[0].lines[0].box.y0)
    forest = {
        "roots": np.zeros(1, np.int32),
        "feature": np.array([top, 0, 0], np.int16),
        "threshold": np.array([0.1, 0, 0]),
        "children": np.array([[1, 2], [1, 1], [2, 2]], np.int32),
        "value": np.array([0, 1, 0], np.float32),
    }
    arrays = {name: one for name, one in shipped.arrays.items() if not name.endswith("_weights")}
    arrays |= {f"titles_{name}": one for name, one in forest.items()}
    parameters = {name: shipped.parameters[name] for name in ("patterns", "common_words")}
    replace(shipped, extractor_version=1, arrays=arrays, parameters=parameters).save(
        tmp_path / "old.npz"
    )
    with open_text([article]) as text:
        record = suggest_record(text, None, tmp_path / "old.npz")
    assert record.values["title"].text.startswith("Journal of Wetland Studies")
    assert "title" in record.doubtful_fields
    assert record.values["year"].text == "2019"


def test_scores_count_an_empty_value_as_not_right_and_each_author_once():
    texts = {"title": "Tide Tables", "subtitle": "A Study", "authors": "Ines Varga | Li Na"}
    example = Example(Front([]), Truth(texts | {"year": "1902"}), "group")
    given = {"title": "TIDE TABLES: a study", "authors": "Ines Varga | INES VARGA", "year": "1903"}
    values = {field: Value(text, 1) for field, text in given.items()}
    scores = score_values([Outcome(example, values), Outcome(example, {})])
    assert (scores["title right"], scores["title right, without its subtitle"]) == (0.5, 0)
    assert (scores["year right"], scores["year wrong"]) == (0, 0.5)
    assert scores["authors F1"] == pytest.approx(2 * 1 / (2 + 4))


def fitted(*parts):
    """Each part is a source, a score, and how many values with it are right and wrong."""
    rows = [
        (score, row < right, source)
        for source, score, right, wrong in parts
        for row in range(right + wrong)
    ]
    return Calibration.fit(*map(list, zip(*rows, strict=True)))


def test_confidence_is_the_rate_of_right_values_but_needs_review_until_that_is_high_enough():
    curve = fitted(("a", 0.3, 60, 40), ("a", 0.5, 90, 10), ("a", 0.7, 196, 4))
    assert curve.confidence(0.3) == pytest.approx(0.6, abs=0.03)
    assert curve.chance(0.5) == pytest.approx(0.9, abs=0.03)
    assert curve.confidence(0.5) < NEEDS_NO_REVIEW <= curve.confidence(0.7)


def test_an_easy_source_does_not_vouch_for_a_hard_one():
    easy = (("a", 0.3, 5, 5), ("a", 0.9, 500, 0))
    assert fitted(*easy).confidence(0.9) >= NEEDS_NO_REVIEW
    assert fitted(*easy, ("b", 0.9, 8, 2)).confidence(0.9) < NEEDS_NO_REVIEW


def test_examples_move_a_weight_and_one_that_they_never_show_keeps_its_prior():
    rows = np.array([[1, 0, 0], [0, 1, 0]])
    weights = fit_weights([Candidates(rows, np.array([False, True]))] * 30, np.array([2, 0, 5]), 1)
    assert chances(rows, weights)[1] > 0.85
    assert weights[2] == 5


def test_no_university_is_both_learned_from_and_set_aside():
    spellings = ["Westhaven", "WESTHAVEN", "Westhavcn", "Eastmoor", "Eastmoor"]
    fragments = [
        Fragment(str(number), f"University of {name}", "university")
        for number, name in enumerate(spellings)
    ]
    kept, aside = split_theses(fragments, frozenset())
    assert (list(kept), list(aside)) == (["0", "1", "2"], ["3", "4"])


@pytest.mark.corpus
def test_a_model_finds_the_records_of_groups_that_it_never_saw(monkeypatch):
    """On a sample that needs no OCR. The floors, here and below, are a little under the measure."""
    monkeypatch.setattr("engine.records.training.TREES", 20)
    monkeypatch.setattr("engine.records.training.SCANNED_PAGES", 1)
    monkeypatch.setattr("engine.text.documents.usable_tesseract", lambda: None)
    folder, wording = CORPUS / "genres-more", load_model()[0].wording
    truths = read_truths(folder / "records.csv")
    with (folder / "labels.csv").open(encoding="utf-8") as table:
        groups = {folder / row["file"]: row["group"] for row in csv.DictReader(table)}
    examples = [
        Example(read_front([path]), truths[path], groups[path]) for path in list(truths)[::4]
    ]
    lessons = [lesson_from(example, wording) for example in examples if example.front.pages]
    scores = score_values(cross_validate(lessons, [], wording, seed=0))
    assert scores["title right"] >= 0.68
    assert scores["year right"] >= 0.78


@pytest.mark.corpus
def test_the_shipped_model_and_the_rules_read_the_theses_of_other_universities():
    table = read_fragments((CORPUS / "fields" / "theses.csv").read_bytes(), labelled=True)
    model, _ = load_model()
    pages = list(split_theses(table.fragments, model.wording.common_words)[1].values())[::2]
    scores = score_values(
        outcomes_of(model, (lesson_from(page.as_thesis(""), model.wording) for page in pages))
    )
    scores |= score_rules(pages, THESIS_LABELS, "thesis")
    assert min(scores["title right"], scores["authors F1"]) >= 0.75
    assert min(scores["year right"], scores["institution right"], scores["degree right"]) >= 0.85


@pytest.mark.corpus
def test_no_surname_of_a_real_author_is_a_literal():
    truths = read_truths(CORPUS / "genres" / "records.csv").values()
    surnames = {name.split()[-1].lower() for truth in truths for name in truth.authors}
    with (CORPUS / "fields" / "theses.csv").open(encoding="utf-8") as table:
        rows = (row for row in csv.DictReader(table) if row["label"] == "author")
        surnames |= {row["text"].split()[-1].lower() for row in rows}
    assert not {name for name in surnames if len(name) > 2} & literals(load_model()[0])
