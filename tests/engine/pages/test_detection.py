from itertools import chain

import numpy as np
import pytest

from engine.pages.detection import MOST_SPANS, detect, spans_of
from engine.pages.evaluation import cross_validate
from engine.pages.labels import measure_labelled_page, read_labelled_pages
from engine.pages.model import Kind, PageModel
from engine.pages.svm import standardise
from engine.pages.training import Example
from tests.support import AWKWARD, CORPUS

FORMS_OF_ONE_PAGE = [
    "clean.png",
    "transparent.png",
    "sixteen-bit.tif",
    "camera-rotated.jpg",
    "fax.tif",
    "page.jp2",
    "page.bmp",
    "rotated.pdf",
    "scan-without-text.pdf",
    "huge-page.pdf",
]


@pytest.mark.parametrize("name", FORMS_OF_ONE_PAGE)
def test_every_form_of_a_page_gives_the_same_box(name):
    [finding] = detect([AWKWARD / name], range(1), PageModel.load())
    [region] = finding.regions
    assert region.box == pytest.approx((0.10, 0.85, 0.90, 0.92), abs=0.01)


@pytest.mark.parametrize("name", ["clean.pdf", "three-pages.tif"])
def test_only_the_second_page_has_footnotes(name):
    findings = detect([AWKWARD / name], range(3), PageModel.load())
    assert [finding.has(Kind.FOOTNOTE) for finding in findings] == [False, True, False]


@pytest.mark.parametrize("page_count", [1, 16, 17, 1601, 20_000])
def test_spans_hold_each_page_once(page_count):
    spans = spans_of(page_count)
    assert list(chain(*spans)) == list(range(page_count))
    assert len(spans) <= MOST_SPANS


@pytest.fixture(scope="module")
def historical_sample():
    pages = read_labelled_pages(CORPUS / "pages")[::4]
    return [Example(page, measure_labelled_page(page)) for page in pages]


@pytest.mark.corpus
def test_method_finds_footnotes_in_unseen_books(historical_sample):
    scores = cross_validate(historical_sample)
    assert scores["f1"].mean > 0.8
    assert scores["good_boxes"].mean > 0.85


@pytest.mark.corpus
def test_shipped_model_was_built_from_todays_features(historical_sample):
    svm = PageModel.load().svm
    values = np.array([one.features.values for one in historical_sample if one.features])
    offsets = svm.support_vectors[:, None] - standardise(values, svm.mean, svm.deviation)
    # A quarter of the pages hold about a quarter of the support vectors.
    assert (np.abs(offsets).max(axis=2) < 0.01).any(axis=1).mean() > 0.15
