import json

import numpy as np
import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.genre.appearance import image_grid
from engine.genre.features import Features, read_features
from engine.genre.sequences import word_pairs
from engine.text.documents import sample_pages
from tests.engine.genre.samples import write_pdf
from tests.support import AWKWARD


@given(st.integers(1, 20_000))
def test_at_most_seven_pages_are_sampled_with_the_opening_and_the_last(count):
    pages = sample_pages(count)
    assert pages == sorted(set(pages))
    assert len(pages) == min(count, 7)
    assert pages[:3] == [0, 1, 2][:count]
    assert pages[-1] == count - 1


def test_a_cell_is_set_by_more_than_one_pixel_darker_than_245():
    pixels = np.full((660, 330), 255, np.uint8)
    pixels[0, 0] = 0
    pixels[10:20, 0:5] = 245
    pixels[659, 328:] = 244
    assert np.argwhere(image_grid(pixels)).tolist() == [[65, 65]]


def test_an_image_smaller_than_the_grid_still_gives_one():
    assert image_grid(np.zeros((1, 200), np.uint8)).shape == (66, 66)


def test_measures_match_those_worked_by_hand(tmp_path):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((72, 72), "Annual Report", fontsize=20)
        page.insert_text((72, 144), "of the year", fontsize=9)
        pdf.new_page().insert_text((72, 72), "the end 42 ann@example.org", fontsize=9)
        pdf.save(tmp_path / "a.pdf")
    features = read_features([tmp_path / "a.pdf"])
    assert features.words == {"Annual": 1, "Report": 1, "of": 1, "the": 2, "year": 1, "end": 1}
    assert features.measures == {
        "font_changes": 0.5,
        "font_size_range_pt": 11,
        "pages": 2,
        "word_length": pytest.approx(27 / 7),
        "front_page_words": 5,
    }


def test_only_sampled_pages_of_a_long_document_are_read(tmp_path):
    features = read_features([write_pdf(tmp_path / "a.pdf", ["leaf"] * 100)])
    assert (features.words, features.measures["pages"]) == ({"leaf": 7}, 100)


def test_an_empty_first_leaf_is_passed_over(tmp_path):
    text = "A title page\nwith two lines"
    with_leaf = read_features([write_pdf(tmp_path / "a.pdf", ["", text])])
    assert with_leaf.grid == read_features([write_pdf(tmp_path / "b.pdf", [text])]).grid != ""


def test_features_survive_storage_as_json():
    features = read_features([AWKWARD / "clean.pdf"])
    assert features.folded_words
    assert Features.from_record(json.loads(json.dumps(features.as_record()))) == features


def test_reading_stops_early_when_pages_are_dense(tmp_path):
    page = ("leaf " * 20 + "\n") * 45
    features = read_features([write_pdf(tmp_path / "a.pdf", [page] * 100)])
    assert features.words == {"leaf": 4 * 20 * 45}


def test_layout_tells_blanks_from_bullets(tmp_path):
    text = "Write your full name in here ________\n" * 3 + "- one of the points that we make"
    layout = read_features([write_pdf(tmp_path / "a.pdf", [text])]).layout
    assert (layout["share of blanks to fill"], layout["share of bulleted lines"]) == (0.75, 0.25)


def test_sequences_keep_style_and_drop_the_subject():
    assert word_pairs(["We measured 12 frogs."]) == word_pairs(["we counted 7 stars."])
    assert word_pairs(["We measured"]) == {"we": 1, "-ed": 1, "we -ed": 1}
