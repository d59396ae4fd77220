"""What a cataloguer knows is found in any script, and a library can add to it."""

import pymupdf
import pytest

from engine.errors import ServerError
from engine.genre import cues
from engine.genre.cues import CUES, Places, find_cues
from engine.genre.features import read_features
from engine.genre.vocabulary import GENRES

PROMISED = ["en", "de", "fr", "es", "pt", "it", "nl", "ru", "zh", "ja", "hi", "ar"]


def found(language, title="", front="", rest="", lines=(), **others):
    return find_cues(Places(title, front, rest, lines, **others), language)


@pytest.fixture
def own(tmp_path, monkeypatch):
    def forget():
        for cached in (cues.own_digest, cues._files_by_language, cues._knowledge):
            cached.cache_clear()

    monkeypatch.setenv(cues.OWN_FOLDER, str(tmp_path))
    forget()
    yield tmp_path
    forget()


def test_every_genre_has_a_cue_and_every_promised_language_has_them_all():
    assert {genre for cue in CUES for genre in cue.suggests} == GENRES.keys()
    worded = {cue.key for cue in CUES if cue.place not in ("", "font")}
    for language in PROMISED:
        assert worded <= cues._phrases_in(cues.KNOWLEDGE / f"{language}.toml").keys(), language


def test_a_cue_counts_only_in_its_place():
    assert found("en", front="For the DEGREE") == {"degree": {"for the degree": 1}}
    assert found("en", rest="For the degree") == {}
    assert found("en", lines=["2. Apologies:"]) == {"present": {"apologies": 1}}
    assert found("en", lines=["Our apologies", "apologies"]) == {}
    assert found("en", near_title="Minutes") == {"minutes-title": {"minutes": 0.5}}


@pytest.mark.parametrize(
    ("language", "title", "cue"),
    [
        ("de", "Sitzungsprotokoll", "minutes-title"),
        ("de", "S A T Z U N G", "law-title"),
        ("fr", "PROCES-VERBAL", "minutes-title"),
        ("fr", "Offre d’emploi", "post-title"),
        ("ru", "Годовой отчёт", "business-title"),
        ("zh", "第三次會議紀要", "minutes-title"),
        ("ja", "共同研究契約書", "contract-title"),
        ("hi", "प्रेस विज्ञप्ति", "press-title"),
        ("ar", "والقَانون", "law-title"),
        ("", "Pressemitteilung", "press-title"),
    ],
)
def test_a_title_is_known_however_it_is_printed(language, title, cue):
    assert cue in found(language, title=title)


def test_a_word_of_another_language_is_no_cue():
    assert found("en", title="Roman Verslag") == {}


def test_staves_are_told_from_the_rules_of_a_table(tmp_path):
    def staves(tops):
        with pymupdf.open() as pdf:
            page = pdf.new_page()
            for top in tops:
                page.draw_line((50, top), (545, top), width=0.5)
            pdf.save(tmp_path / "a.pdf")
        return read_features([tmp_path / "a.pdf"]).marks["staves"]

    assert staves(100 + 70 * stave + 5 * line for stave in range(6) for line in range(5)) == 6
    assert staves(range(100, 700, 20)) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_library_adds_phrases_and_languages(own, encoding):
    (own / "FI.toml").write_text('minutes-title = "*pöytäkirja"\r\n', encoding)
    (own / "en.toml").write_text('minutes-title = "acta senatus"', encoding)
    assert "minutes-title" in found("fi", title="Kokouspöytäkirja")
    assert found("en", title="Acta senatus: minutes")["minutes-title"].keys() == {
        "acta senatus",
        "minutes",
    }
    assert cues.own_digest()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('minuets = "x"', "“minuets”, which is no cue"),
        ('degree = ["x"]', "one pair of quotes"),
        ("degree = x", "line 1"),
    ],
)
def test_a_fault_in_its_phrases_is_named(own, text, cause):
    (own / "en.toml").write_text(text)
    with pytest.raises(ServerError, match=cause):
        found("en")
