import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pymupdf
import pytest
from PIL import Image

from engine.errors import InputError
from engine.genre.blend import Blend
from engine.genre.evaluation import evaluate
from engine.genre.features import read_features
from engine.genre.labels import find_labelled
from engine.genre.lexicon import Example
from engine.genre.predict import DEFAULT_MODEL, load_model, predict_document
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
# Written for these tests, each with its genre.
FOREIGN = {
    "de": (
        "minutes",
        "Protokoll der Vorstandssitzung<br>Anwesend: sieben Mitglieder<br>Entschuldigt: zwei<br>"
        "Die Vorsitzende eröffnet die Sitzung und stellt die Beschlussfähigkeit fest. Der Wart "
        "berichtet über den Stand der Arbeiten. Der Plan wird einstimmig angenommen.",
    ),
    "fr": (
        "letter",
        "Objet : votre demande<br>Madame,<br>J'ai l'honneur de répondre à votre courrier du "
        "mois dernier, et je vous remercie de votre patience. Le volume vous attend à l'accueil."
        "<br>Veuillez agréer, Madame, l'expression de mes salutations distinguées.",
    ),
    "ru": (
        "contract",
        "ДОГОВОР ПОСТАВКИ<br>Поставщик, с одной стороны, и библиотека, именуемая в дальнейшем "
        "Покупатель, заключили настоящий договор о нижеследующем. Поставщик обязуется передать "
        "книги. Споры и расторжение настоящего договора стороны решают путем переговоров.",
    ),
    "ja": (
        "exam",
        "数学 期末試験<br>試験時間は、九十分です。解答は、すべて、解答用紙に、"
        "記入しなさい。<br>問1 次の方程式の、解を、求めよ。また、その理由を、述べよ。"
        "配点は、20点です。<br>問2 次の図形の、面積を、"
        "求めよ。途中の式も、示せ。なお、円周率は、三とする。<br>問3 正しいものを、一つ、選べ。",
    ),
}
UNKNOWN = (
    "Kokous avattiin kello seitsemän, ja edellisen kokouksen pöytäkirja hyväksyttiin ilman "
    "muutoksia. Hallitus kertoi töiden etenemisestä ja ensi vuoden suunnitelmista. "
)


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
    assert list(answer.views) == ["image", "layout", "style", "language", "cues"]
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
    key, name = "proceedings", "A meeting's proceedings"

    def log_odds_and_weight(found):
        answer = model.predict(replace(features, cues=features.cues | {key: found}))
        logs = np.log(list(answer.scores.values()))
        return logs[0] - logs.mean(), next(r.weight for r in answer.reasons if name in r.text)

    more, fewer = map(log_odds_and_weight, [features.cues[key], {"seconded": 9, "quorum": 9}])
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
    assert list(answer.views) == ["image", "cues"]
    assert answer.needs_review
    assert answer.confidence < 0.501


@pytest.mark.parametrize(
    ("text", "cause"),
    [("Scanned by the library", "Too little text:"), ("xqz vvk jjw qqp\n" * 9, "Garbled")],
)
def test_a_useless_text_layer_is_set_aside(tmp_path, text, cause, no_tesseract):
    answer = predict_document([write_pdf(tmp_path / "a.pdf", [text])])
    assert cause in answer.note
    assert (list(answer.views), answer.needs_review) == (["image", "cues"], True)


def typeset(path, html):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_htmlbox((72, 72, 520, 770), html)
        pdf.save(path)
    return path


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_are_judged_by_their_own_cues(tmp_path, language):
    genre, text = FOREIGN[language]
    features = read_features([typeset(tmp_path / "a.pdf", text)])
    answer = load_model().predict(features)
    assert (features.language, answer.genre) == (language, genre)
    assert "does not know" not in answer.note


def test_prose_in_an_unseen_language_gets_no_confident_answer(tmp_path):
    answer = predict_document([typeset(tmp_path / "a.pdf", UNKNOWN * 12)])
    assert "a language that the model does not know" in answer.note
    assert answer.needs_review
    assert answer.confidence < 0.501


def test_a_confident_answer_that_no_cue_bears_out_is_doubted():
    blend, confident = Blend({}, 0, threshold=0.8, least_support=3), np.array([0.9, 0.1])
    assert blend.is_sure(confident, {"cues": np.array([4, -4])})
    assert not blend.is_sure(confident, {"cues": np.array([1, -1])})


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
