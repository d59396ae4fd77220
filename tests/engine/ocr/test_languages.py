import pytest

from engine.ocr.engines.engine import Engine
from engine.text.languages import language_label


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("deu", "German"),
        ("hin+lat", "Hindi and Latin"),
        ("ell", "Greek"),
        ("chi_sim_vert", "Chinese (simplified, vertical)"),
        ("frk", "German (Fraktur)"),
        ("Old French", "Old French"),
        ("mixed", "mixed"),
        ("", ""),
    ],
)
def test_codes_are_named_and_other_words_stay(written, label):
    assert language_label(written) == label


def test_an_engine_takes_a_language_by_the_name_that_is_shown():
    engine = Engine("a", "A", ["ocr", "{image}", "{language}"], languages={"deu": "de"})
    assert engine.language_argument("German") == "de"
