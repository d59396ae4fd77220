import random
from itertools import islice, pairwise

import pytest

from engine.errors import InputError
from engine.ocr.inventory import consonants_of, inventory_of
from engine.ocr.scripts import LANGUAGES
from engine.ocr.synthesis.texts import built_in_paragraphs, clean_text, paragraphs_for
from engine.ocr.text import MAX_CODE_POINTS, normalise
from engine.ocr.units import aksharas
from engine.reading.text import decode

HINDI = "यह एक वाक्य है।"


def tokens(code, kind):
    return " ".join(paragraphs_for(code, kind, random.Random(0))).split()


def test_languages_of_one_script_leave_out_what_they_do_not_write():
    hindi, marathi = LANGUAGES["hin"], LANGUAGES["mar"]
    assert "ळ" in marathi.letters
    assert "ळ" not in hindi.letters
    assert "ड\u093c" in hindi.letters
    assert len(hindi.conjuncts) == 33 * 33
    assert len(LANGUAGES["tam"].consonants) == 18 + 4


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_lists_are_whole_and_each_item_is_one_akshara(code):
    language = LANGUAGES[code]
    characters, syllables = tokens(code, "characters"), tokens(code, "syllables")
    wanted = {*language.letters, *language.signs, *language.digits, *language.punctuation}
    assert wanted <= inventory_of(" ".join(characters))
    assert set(language.conjuncts) <= set(syllables)
    assert {c + v for c in language.consonants for v in language.vowel_signs} <= set(syllables)
    assert len(set(syllables)) == len(syllables) > 200
    assert all(normalise(each) == each for each in (*characters, *syllables))
    if language.virama:
        assert all(aksharas(each) == [each] for each in syllables)


def test_longer_conjuncts_follow_the_pairs():
    assert len(consonants_of(tokens("hin", "syllables")[-1])) == 3


@pytest.mark.parametrize("code", LANGUAGES)
def test_the_built_in_text_is_clean_and_keeps_to_its_alphabet(code):
    paragraphs = built_in_paragraphs(code)
    cleaned = clean_text("\n".join(paragraphs), code)
    assert (cleaned.paragraphs, cleaned.notes) == (paragraphs, [])
    assert set("".join(paragraphs)) <= set(" ".join(tokens(code, "characters")))


def test_paragraphs_are_seeded_and_all_come_before_any_comes_again():
    def drawn(seed):
        return list(islice(paragraphs_for("eng", "paragraphs", random.Random(seed), "abc"), 60))

    assert drawn(1) == drawn(1) != drawn(2)
    assert all(sorted(drawn(1)[at : at + 3]) == list("abc") for at in range(0, 60, 3))
    assert all(first != second for first, second in pairwise(drawn(1)))


def test_clutter_is_removed_and_joiners_stay():
    text = "<p>यह[12] क्\u200dष\u200b है https://example.org/a\n।</p>\n\nदूसरा"
    cleaned = clean_text(text, "hin")
    assert cleaned.paragraphs == ["यह क्\u200dष है ।", "दूसरा"]
    assert cleaned.notes == [
        "Removed 2 HTML tags.",
        "Removed 1 link.",
        "Removed 1 reference mark.",
        "Removed 1 invisible character.",
    ]


def test_tags_that_end_a_line_do_not_join_words():
    cleaned = clean_text("<p>one<br>two &amp; th<b>r</b>ee</p><p>R&D&copy x</p>", "eng")
    assert cleaned.paragraphs == ["one two & three", "R&D&copy x"]


@pytest.mark.parametrize(
    ("flawed", "reason"),
    [
        (HINDI, "the same text"),
        ("Hkkjr ,d ns'k gSA", "outside the Devanagari script"),
        ("यह िकताब है", "has no letter"),
        ("यह \ufffd है", "damaged"),
        ("क" * 61, "over 60"),
        ("- 12 -", "no letters"),
    ],
)
def test_a_flawed_paragraph_is_left_out_with_its_reason(flawed, reason):
    cleaned = clean_text(f"{HINDI}\n{flawed}", "hin")
    assert cleaned.paragraphs == [HINDI]
    assert reason in cleaned.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\r\n", "\r", " \n"])
def test_text_as_it_is_really_saved_gives_the_same_paragraphs(encoding, end):
    saved = f"{HINDI}\nदो\n\nतीन\n\n".replace("\n", end).encode(encoding)
    assert clean_text(decode(saved).text, "hin").paragraphs == [f"{HINDI} दो", "तीन"]


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        (" \n", "hin", "no paragraph"),
        ("Only English", "hin", "outside the Devanagari"),
        ("a" * (MAX_CODE_POINTS + 1), "eng", "longer than"),
        ("a", "xyz", "not a known language"),
    ],
    ids=["empty", "script", "long", "language"],
)
def test_text_that_cannot_serve_is_refused(text, code, cause):
    with pytest.raises(InputError, match=cause):
        clean_text(text, code)
