import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image

from engine.errors import InputError
from engine.genre.evaluation import evaluate
from engine.genre.features import read_features
from engine.genre.labels import find_labelled
from engine.genre.lexicon import Example
from engine.genre.predict import DEFAULT_MODEL, load_model, predict_document
from engine.genre.views import VIEW_LABELS
from engine.genre.vocabulary import GENRES
from engine.learning.model_file import ModelFile
from tests.engine.genre.samples import write_pdf
from tests.support import AWKWARD, CORPUS, ROOT, require

MINUTES = """Minutes of the regular meeting of the Parish Council
Members present: the Chair, the Vice Chair and four councillors. Apologies were received.
The meeting was called to order at seven. The minutes of the last meeting were approved.
It was moved and seconded that the agenda be adopted. The motion carried unanimously.
The committee discussed the budget, and the board agreed to a vote at the next meeting.
There being no further business, the meeting was adjourned."""
FOREIGN = {
    "German": "Die Sitzung wurde um sieben Uhr eröffnet, und das Protokoll der letzten Sitzung ist "
    "ohne Änderungen genehmigt worden. Der Vorstand berichtet über den Stand der Arbeiten. ",
    "French": "La commission a adopté la motion sur le budget et les questions de transport. Le "
    "document est une information importante pour la population, date et signature du président. ",
    "Hindi": "समिति की बैठक सात बजे शुरू हुई और पिछली बैठक का विवरण सबकी सहमति से स्वीकार किया गया। ",
}


@pytest.fixture
def tesseract():
    require(shutil.which("tesseract"), "Tesseract")


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def minutes(tmp_path):
    return write_pdf(tmp_path / "minutes.pdf", [MINUTES])


def test_shipped_model_recognises_minutes(tmp_path):
    answer = predict_document([write_pdf(tmp_path / "a.pdf", [MINUTES] * 2)])
    assert (answer.genre, answer.note) == ("minutes", "")
    assert list(answer.views) == list(VIEW_LABELS)
    assert answer.confidence == max(answer.scores.values())
    for scores in (answer.scores, *answer.views.values()):
        assert scores.keys() == GENRES.keys()
        assert sum(scores.values()) == pytest.approx(1)


def test_a_sure_answer_has_a_group_and_reasons_found_in_the_document(minutes):
    answer = predict_document([minutes])
    assert (answer.needs_review, answer.group) == (False, "Evidential Document")
    assert "“called to order”" in " ".join(reason.text for reason in answer.reasons)
    words = [one.text for one in answer.reasons if one.kind == "word" and ":" not in one.text]
    assert all(word in MINUTES.lower() for word in words)


def test_a_reasons_weight_is_what_the_answer_owes_to_it(minutes):
    model, features = load_model(), read_features([minutes])
    name = "A meeting's proceedings"

    def log_odds_and_weight(found):
        answer = model.predict(replace(features, cues=features.cues | {name: found}))
        logs = np.log(list(answer.scores.values()))
        return logs[0] - logs.mean(), next(r.weight for r in answer.reasons if name in r.text)

    more, fewer = map(log_odds_and_weight, [features.cues[name], {"seconded": 9, "quorum": 9}])
    assert more[0] - fewer[0] == pytest.approx(more[1] - fewer[1])
    assert more[0] > fewer[0]


def test_stored_features_may_come_back_in_another_order(minutes):
    model, features = load_model(), read_features([minutes])
    reordered = replace(features, layout=dict(reversed(features.layout.items())))
    assert model.predict(reordered) == model.predict(features)


def test_representation_has_one_length_with_or_without_text(minutes, tmp_path):
    paths = (minutes, write_pdf(tmp_path / "blank.pdf", [""]))
    with_text, blank = (load_model().representation(read_features([path])) for path in paths)
    assert with_text.shape == blank.shape
    assert with_text.any()
    assert not blank.any()


@pytest.mark.usefixtures("tesseract")
@pytest.mark.parametrize("layer", ["", "xqz vvk jjw qqp\n" * 20])
def test_a_scan_is_read_by_ocr_whatever_garbage_lies_over_it(minutes, tmp_path, layer):
    with pymupdf.open(minutes) as source, pymupdf.open() as scan:
        page = scan.new_page()
        page.insert_image(page.rect, pixmap=source[0].get_pixmap(dpi=150))
        page.insert_text((72, 72), layer, render_mode=3)
        scan.save(tmp_path / "scan.pdf")
    answer = predict_document([tmp_path / "scan.pdf"])
    fault = "Garbled text layer" if layer else "No text layer"
    assert (answer.genre, answer.note) == ("minutes", f"{fault}: its pages were read by OCR.")


@pytest.mark.parametrize("names", [["scan-without-text.pdf"], ["clean.png", "page.bmp"]])
def test_without_tesseract_a_scan_is_judged_by_its_image_and_says_so(names, no_tesseract):
    answer = predict_document([AWKWARD / name for name in names])
    assert answer.note == "No text layer: judged by its image alone. Tesseract is not installed."
    assert list(answer.views) == ["image"]
    assert answer.needs_review
    assert answer.confidence < 0.501


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Scanned by the library", "Too little text:"), ("xqz vvk jjw qqp\n" * 9, "Garbled")],
)
def test_a_useless_text_layer_is_set_aside(tmp_path, text, cause, no_tesseract):
    answer = predict_document([write_pdf(tmp_path / "a.pdf", [text])])
    assert cause in answer.note
    assert (list(answer.views), answer.needs_review) == (["image"], True)


@pytest.mark.parametrize("language", FOREIGN)
def test_prose_in_an_unseen_language_gets_no_confident_answer(tmp_path, language):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_htmlbox((72, 72, 520, 770), FOREIGN[language] * 12)
        pdf.save(tmp_path / "a.pdf")
    answer = predict_document([tmp_path / "a.pdf"])
    assert answer.views.keys() <= {"image", "layout"}
    assert answer.needs_review
    assert answer.confidence < 0.501


def test_a_blank_pdf_or_sheet_of_grey_paper_gets_no_confident_answer(tmp_path):
    paper = np.random.default_rng(0).normal(210, 5, (900, 600)).astype(np.uint8)
    Image.fromarray(paper).save(tmp_path / "a.png")
    for path in (tmp_path / "a.png", write_pdf(tmp_path / "a.pdf", ["", ""])):
        answer = predict_document([path])
        assert (answer.needs_review, answer.views) == (True, {})
        assert answer.confidence == pytest.approx(1 / len(answer.scores))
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
def test_combining_beats_the_papers_best_classifier_on_a_fifth_of_the_real_documents(no_tesseract):
    files = find_labelled(CORPUS / "genres")[::5]
    examples = [Example(read_features([file.path]), file.genre, file.group) for file in files]
    combined = evaluate(examples, "combined", seeds=[0])
    assert combined.accuracy.mean > 0.55
    assert combined.top_three.mean > 0.75
    assert evaluate(examples, "language", seeds=[0]).accuracy.mean < combined.accuracy.mean


def test_a_trait_that_two_views_measure_is_named_once(minutes, monkeypatch):
    monkeypatch.setattr("engine.genre.model.REASONS_OF_A_KIND", 1000)
    monkeypatch.setattr("engine.genre.model.MIN_REASON_WEIGHT", -np.inf)
    features = read_features([minutes])
    long = {"number of pages": 300, "length in pages": 300}
    stretched = {
        view: {name: long.get(name, value) for name, value in getattr(features, view).items()}
        for view in ("layout", "appearance")
    }
    reasons = [one.text for one in load_model().predict(replace(features, **stretched)).reasons]
    named = [text for text in reasons if text.lower().startswith(tuple(long))]
    assert named == ["Number of pages: above average"]
