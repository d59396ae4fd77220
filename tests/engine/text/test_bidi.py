import pytest

from engine.text.bidi import runs_leftwards


@pytest.mark.parametrize(
    "text", ["1. חוזה חכירה", "A كتاب", "\N{ADLAM CAPITAL LETTER ALIF}\N{ADLAM SMALL LETTER DAALI}"]
)
def test_a_text_runs_as_most_of_its_letters_do(text):
    assert runs_leftwards(text)
    assert not runs_leftwards(f"{text} and its translation")


def test_figures_alone_run_rightwards():
    assert not runs_leftwards("1712 \N{ARABIC-INDIC DIGIT ONE}")
