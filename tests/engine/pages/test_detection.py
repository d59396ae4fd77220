import zipfile
from dataclasses import replace
from itertools import chain

import pytest

from engine.errors import InputError
from engine.pages.detection import detect
from engine.pages.evaluation import Answer, score_answers
from engine.pages.findings import FIRST_KINDS, Kind
from engine.pages.labels import read_labelled_pages
from engine.pages.model import PageModel, load_model
from engine.pages.spans import MOST_SPANS, spans_of
from tests import generated
from tests.support import AWKWARD, CORPUS, SAME_PAGE

FORMS_OF_ONE_PAGE = ["clean.png", *SAME_PAGE]
NOTES = pytest.approx((0.10, 0.85, 0.90, 0.92), abs=0.012)


def assert_only_the_notes(finding):
    assert load_model().kinds_in(finding) == {Kind.FOOTNOTE}
    assert list(finding[Kind.FOOTNOTE].boxes) == [NOTES]


def assert_notes_on_the_second_of_three(paths):
    first, second, third = detect(paths, range(3))
    assert_only_the_notes(second)
    assert load_model().kinds_in(first) == load_model().kinds_in(third) == set()


@pytest.mark.parametrize("name", FORMS_OF_ONE_PAGE)
def test_every_form_of_a_page_gives_the_same_answer_and_box(name):
    assert_only_the_notes(*detect([AWKWARD / name], range(1)))


@pytest.mark.parametrize(
    "name", ["clean.pdf", "leading-bytes.pdf", "copying-forbidden.pdf", "three-pages.tif"]
)
def test_only_the_second_page_has_footnotes(name):
    assert_notes_on_the_second_of_three([AWKWARD / name])


def test_only_the_second_page_of_the_volume_has_footnotes(tmp_path):
    with zipfile.ZipFile(AWKWARD / "volume.zip") as archive:
        archive.extractall(tmp_path)
    images = [path for path in tmp_path.glob("[!_]*/[!.]*") if path.stem[-1].isdigit()]
    assert_notes_on_the_second_of_three(sorted(images, key=lambda path: (len(path.name), path)))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("needs-password.pdf", "password"),
        ("cut-short.pdf", "cut short"),
        ("empty.pdf", "empty"),
        ("error-page.pdf", "not a PDF"),
    ],
)
def test_unreadable_file_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        detect([AWKWARD / name], range(1))


def test_damaged_page_fails_alone(tmp_path):
    (tmp_path / "1.png").write_bytes((AWKWARD / "clean.png").read_bytes()[:9000])
    damaged, whole = detect([tmp_path / "1.png", AWKWARD / "clean.png"], range(2))
    assert isinstance(damaged, InputError)
    assert_only_the_notes(whole)


@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (2000, 3), (600, 900)])
@pytest.mark.parametrize("shade", [0, 255])
def test_empty_page_of_any_shape_has_nothing(tmp_path, size, shade):
    (tmp_path / "page.png").write_bytes(generated.image(shade, size=size))
    assert load_model().kinds_in(*detect([tmp_path / "page.png"], range(1))) == set()


def test_model_with_parts_missing_or_other_measures_is_refused():
    file = load_model().to_file()
    assert PageModel.from_file(file).name == load_model().name
    with pytest.raises(InputError, match="damaged"):
        PageModel.from_file(replace(file, arrays={}))
    with pytest.raises(InputError, match="Retrain"):
        PageModel.from_file(replace(file, extractor_version=0))


@pytest.mark.parametrize("page_count", [1, 16, 17, 1601, 20_000])
def test_spans_hold_each_page_once(page_count):
    spans = spans_of(page_count)
    assert list(chain(*spans)) == list(range(page_count))
    assert len(spans) <= MOST_SPANS


@pytest.mark.corpus
@pytest.mark.parametrize("data", ["pages", "genres/page-labels.csv"])
def test_shipped_model_knows_its_own_pages_by_todays_measures(data):
    pages = read_labelled_pages(CORPUS / data)[::7]
    findings = [detect([page.path], [(page.number or 1) - 1])[0] for page in pages]
    for kind in FIRST_KINDS:
        threshold = load_model().thresholds[kind]
        answers = [Answer(p, f[kind], threshold) for p, f in zip(pages, findings, strict=True)]
        scores = score_answers(kind, answers)
        assert scores["f1"] > 0.9
        assert scores["good_boxes"] > 0.8
