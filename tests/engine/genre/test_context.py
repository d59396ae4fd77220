"""A label carries to its series and template, and no further."""

from dataclasses import replace

import numpy as np
import pytest

from engine.genre.context import ties
from engine.genre.context.carrying import carry
from engine.genre.context.experiment import in_context
from engine.genre.context.shelf import Member, Shelf, name_stem
from engine.genre.context.signatures import SIGNATURE_BYTES, Signatures, signature_of
from engine.genre.features import Features
from engine.genre.prediction import Prediction
from engine.genre.vocabulary import GENRES

ALL = list(GENRES)


def scores(genre, confidence=0.6):
    return dict.fromkeys(ALL, (1 - confidence) / (len(ALL) - 1)) | {genre: confidence}


def member(genre, template, confidence=0.6, **given):
    bits = np.random.default_rng(template).random(8 * SIGNATURE_BYTES) < 0.15
    return Member(scores(genre, confidence), np.packbits(bits).tobytes(), **given)


def answers(*members):
    return {
        place: (one.genre, one.leader, one.link) for place, one in carry(Shelf(members)).items()
    }


def series(place_of):
    """Four series of five, whose templates all differ. The first document is corrected."""
    members = [member(ALL[n // 5], n, **place_of(n // 5, n)) for n in range(20)]
    return [replace(members[0], label="minutes"), *members[1:]]


@pytest.mark.parametrize(
    ("link", "place_of"),
    [
        ("folder", lambda series, n: {"path": f"box/{series}/{n}.pdf"}),
        ("group", lambda series, n: {"group": f"Series {series}"}),
        ("name", lambda series, n: {"path": f"{['Rat', 'Amt', 'Hafen', 'Kai'][series]}-{n}.pdf"}),
    ],
)
def test_a_correction_carries_to_its_series_and_to_no_other(link, place_of):
    assert answers(*series(place_of)) == dict.fromkeys(range(1, 5), ("minutes", 0, link))


@pytest.mark.parametrize("label", ["minutes", "Sermon"])
@pytest.mark.parametrize("folders", [1, 5])
def test_nothing_carries_through_folders_that_mix_genres(folders, label):
    members = series(lambda _, n: {"path": f"{n % folders}/scan{n}.pdf"})
    members[0] = replace(members[0], label=label)
    assert answers(*members) == {}


@pytest.mark.parametrize("reviewed", [1, 5, 20])
def test_a_series_that_the_model_gets_wrong_throughout_follows_its_corrections(reviewed):
    labels = ["minutes"] * reviewed + [""] * (40 - reviewed)
    members = [member("list", n, label=one, path=f"{n}.pdf") for n, one in enumerate(labels)]
    assert [genre for genre, _, _ in answers(*members).values()] == ["minutes"] * (40 - reviewed)


@pytest.mark.parametrize("label", ["minutes", "Sermon"])
def test_a_template_carries_even_a_genre_that_the_model_does_not_know(label):
    found = answers(member("list", 1, label=label), member("list", 1), member("list", 2))
    assert found == {1: (label, 0, "template")}


def test_of_two_labels_the_liker_is_followed():
    leaders = member("list", 1, label="form"), member("list", 2, label="minutes")
    found = answers(*leaders, member("list", 2), member("list", 1))
    assert found == {2: ("minutes", 1, "template"), 3: ("form", 0, "template")}


def test_a_document_is_compared_with_a_bounded_number_of_labels(monkeypatch):
    pairs, compare = [], ties.comparisons
    monkeypatch.setattr(
        ties, "comparisons", lambda *given: pairs.append(len(given[1])) or compare(*given)
    )
    members = [
        member("list", n % 7, label="form" * (n % 2), path=f"a/tide{n}.pdf", group="Quay")
        for n in range(2400)
    ]
    assert len(answers(*members)) == 1200
    assert sum(pairs) == 1200 * (ties.NEAREST_LEADERS + 3 * ties.LEADERS_OF_A_SERIES)


def test_signatures_are_alike_within_a_template_and_never_when_blank(examples):
    chosen = [examples[0].features, examples[1].features, examples[-1].features]
    blank = Features("", {}, {})
    signatures = Signatures(b"".join(map(signature_of, [*chosen, blank, blank])))
    same, other, none = signatures.resemblance(np.array([0, 0, 3]), np.array([1, 2, 4])).mean(1)
    assert same > other + 0.15
    assert none == 0


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("Minutes_12_March_2020.PDF", "minutes"),
        ("2020-03 Протокол.pdf", "протокол"),
        ("0042.pdf", ""),
        ("3f9a0c1e.pdf", ""),
    ],
)
def test_names_are_alike_without_their_numbers_and_months(name, stem):
    assert name_stem(name) == stem


def test_in_an_experiment_a_document_learns_from_its_neighbours_but_not_its_own_label(examples):
    wrong = Prediction("list", 0.6, True, scores("list"), {"layout": {}}, "", "")
    minutes = [replace(one, group="Quay") for one in examples[:6]]
    assert {one.genre for one in in_context(minutes, [wrong] * 6)} == {"minutes"}
    assert in_context(minutes[:1], [wrong]) == [wrong]
