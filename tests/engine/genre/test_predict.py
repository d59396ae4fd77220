import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from engine.errors import InputError
from engine.genre.evaluation import evaluate
from engine.genre.features import read_features
from engine.genre.labels import find_labelled
from engine.genre.lexicon import Example
from engine.genre.predict import DEFAULT_MODEL, load_model, predict_document
from engine.genre.vocabulary import GENRES
from engine.learning.model_file import ModelFile
from tests.engine.genre.samples import write_pdf
from tests.support import AWKWARD, CORPUS, ROOT

MINUTES = """Minutes of the regular meeting of the Parish Council
Members present: the Chair, the Vice Chair and four councillors. Apologies were received.
The meeting was called to order at seven. The minutes of the last meeting were approved.
It was moved and seconded that the agenda be adopted. The motion carried unanimously.
The committee discussed the budget, and the board agreed to a vote at the next meeting.
There being no further business, the meeting was adjourned."""


def test_shipped_model_recognises_minutes(tmp_path):
    answer = predict_document([write_pdf(tmp_path / "a.pdf", [MINUTES] * 2)])
    assert (answer.genre, answer.note) == ("minutes", "")
    assert list(answer.views) == ["image", "style", "language"]
    assert answer.confidence == max(answer.scores.values())
    for scores in (answer.scores, *answer.views.values()):
        assert scores.keys() == GENRES.keys()
        assert sum(scores.values()) == pytest.approx(1)


@pytest.mark.parametrize("names", [["scan-without-text.pdf"], ["clean.png", "page.bmp"]])
def test_a_scan_or_volume_is_judged_by_its_image_and_says_so(names):
    answer = predict_document([AWKWARD / name for name in names])
    assert answer.note == "No text layer: judged by its image alone."
    assert answer.views == {"image": answer.scores}
    assert answer.needs_review


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Scanned by the library", "Too little text"), ("xqz vvk jjw qqp\n" * 9, "garbled")],
)
def test_a_useless_text_layer_is_set_aside(tmp_path, text, cause):
    answer = predict_document([write_pdf(tmp_path / "a.pdf", [text])])
    assert cause in answer.note
    assert list(answer.views) == ["image"]


def test_a_blank_pdf_or_sheet_of_grey_paper_gets_no_confident_answer(tmp_path):
    paper = np.random.default_rng(0).normal(210, 5, (900, 600)).astype(np.uint8)
    Image.fromarray(paper).save(tmp_path / "a.png")
    for path in (tmp_path / "a.png", write_pdf(tmp_path / "a.pdf", ["", ""])):
        answer = predict_document([path])
        assert (answer.needs_review, answer.views) == (True, {})
        assert answer.confidence == pytest.approx(1 / 19)
        assert "blank" in answer.note


@pytest.mark.parametrize("change", [{"extractor_version": 0}, {"method": "tea-leaves"}])
def test_a_model_that_no_longer_fits_asks_for_retraining(tmp_path, change):
    replace(ModelFile.load(DEFAULT_MODEL, "genre"), **change).save(tmp_path / "old.npz")
    with pytest.raises(InputError, match="Retrain"):
        load_model(tmp_path / "old.npz")


def test_loading_the_model_needs_no_heavy_library():
    script = "import sys, engine.genre.predict as p; p.load_model(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert {"sklearn", "scipy", "pymupdf", "cv2"}.isdisjoint(loaded)


@pytest.mark.corpus
def test_combining_beats_the_papers_best_classifier_on_a_third_of_the_real_documents():
    files = find_labelled(CORPUS / "genres")[::3]
    examples = [Example(read_features([file.path]), file.genre, file.group) for file in files]
    combined = evaluate(examples, "combined", seeds=[0])
    assert combined.accuracy.mean > 0.3
    assert combined.calibration_error.mean < 0.15
    assert evaluate(examples, "language", seeds=[0]).accuracy.mean < combined.accuracy.mean
