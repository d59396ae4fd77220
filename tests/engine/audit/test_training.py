import gzip
import json
import random
from dataclasses import asdict, replace

import numpy as np
import pytest

from engine.audit.estimating import evaluation, tallies, training
from engine.audit.estimating.examples import Example, errors_by_character, read_examples
from engine.audit.estimating.model import Model
from engine.audit.estimating.words import Words
from engine.errors import InputError

SENTENCE = "the harbour which was built when their trade had grown beyond that little quay"
WORDS = SENTENCE.split()


def page(book, truth, output, cer):
    return Example(f"{book}{cer}", "made", book, "en", "made", False, output, None, truth, cer)


def misread_page(book, wrong_words):
    words = random.Random(f"{book}{wrong_words}").choices(WORDS, k=30)
    read = [word[0] + "x" + word[2:] for word in words[:wrong_words]] + words[wrong_words:]
    truth = " ".join(words)
    return page(book, truth, " ".join(read), wrong_words / len(truth))


@pytest.fixture(scope="module")
def course():
    examples = [misread_page(book, wrong) for book in "abcd" for wrong in (0, 3, 12)]
    barred = replace(misread_page("barred", 5), source="icdar2019", language="bg")
    return training.Course([*examples, barred])


def wrong_tokens(example):
    words = Words(example.layer.lines)
    return words.total(errors_by_character(words, example)).tolist()


def test_each_error_goes_to_its_word():
    example = page("a", "The old harbour was built", "Tbe OLD har-\nbour was bnlt", 3 / 25)
    assert wrong_tokens(example) == [1, 0, 0, 0, 2]


def test_lines_in_another_order_are_not_errors():
    lines = [" ".join(WORDS[:7]), " ".join(WORDS[7:]), "and nothing of it is now to be seen at all"]
    output = "\n".join([lines[1], lines[0], lines[2]])
    assert not any(wrong_tokens(page("a", "\n".join(lines), output, 0)))


def test_a_source_that_allows_no_derivatives_is_scored_but_not_learned(course):
    assert "barred" in {lesson.example.book for lesson in course.lessons}
    assert set(course.books) == set(course.tallies) == set("abcd")


def test_a_book_taken_out_of_the_tallies_leaves_no_trace_and_comes_back(course):
    book = course.tallies["a"]
    counts, table = np.zeros((2**tallies.BITS, 2), np.float32), np.zeros((2**tallies.BITS, 2), "u1")
    counts[book.slots], table[book.slots] = book.counts, tallies.stored(book.counts)
    with tallies.without([book], counts, table):
        assert not table.any()
    assert np.array_equal(table[book.slots], tallies.stored(book.counts))


def test_a_model_ranks_the_pages_of_an_unseen_book_and_survives_saving(
    course, monkeypatch, tmp_path
):
    def quickly(course, books, seed):
        assert "d" not in books
        training.train(course, books, seed, steps=60).save(tmp_path / "model.npz", {})
        return Model.load(
            tmp_path / "model.npz",
        )

    monkeypatch.setattr(evaluation, "train", quickly)
    unseen = [lesson.example for lesson in course.lessons if lesson.example.book == "d"]
    estimates = evaluation.out_of_fold(course, [unseen], evaluation.settings_of(course))
    assert [evaluation.spearman(unseen, own) for own in estimates.values()] == [1, 1, 1]


def test_examples_are_read_from_their_file_and_another_file_is_refused(tmp_path):
    path, example = tmp_path / "pages.jsonl.gz", misread_page("a", 2)
    path.write_bytes(gzip.compress(json.dumps(asdict(example)).encode()))
    assert read_examples(path) == [example]
    path.write_text("words")
    with pytest.raises(InputError, match="not a file of pages"):
        read_examples(path)
