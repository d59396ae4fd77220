from engine.genre.evaluation import Answer, summarise
from engine.genre.prediction import Prediction

TIED = {"form": 0.5, "thesis": 0.5}


def test_a_document_that_cannot_be_judged_is_wrong_even_if_its_genre_sorts_first():
    unjudged = Prediction("form", 0.5, True, TIED, {}, "", "")
    judged = Prediction("form", 0.5, True, TIED, {"layout": TIED}, "", "")
    evaluation = summarise("combined", [[Answer("form", unjudged), Answer("form", judged)]])
    assert evaluation.accuracy.mean == evaluation.top_three.mean == 0.5
    assert list(evaluation.by_genre) == ["form"]
