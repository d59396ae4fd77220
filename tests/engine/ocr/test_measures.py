import json

import pytest

from engine.errors import InputError
from engine.geometry import Box
from engine.ocr.confusions import Confusion, places_of
from engine.ocr.foldings import read_folding_table
from engine.ocr.layout import layout_counts
from engine.ocr.measures import Measures, measure_page, summed
from engine.ocr.rules import Rules
from engine.ocr.text import TranscriptPage, normalise
from engine.ocr.units import aksharas


def measured(truth, output, **options):
    pages = (TranscriptPage(normalise(text)) for text in (truth, output))
    return measure_page(*pages, Rules(**options))


def test_errors_are_told_apart_by_kind():
    counts = measured("the old harbour", "thc oldd harbor").counts
    assert (counts.substitutions, counts.insertions, counts.deletions) == (1, 1, 1)
    assert (counts.cer, counts.wer) == (3 / 15, 1)


def test_inserted_words_cost_accuracy_but_leave_words_correct():
    counts = measured("one two three", "one and two tree").counts
    assert (counts.word_errors, counts.correct_words) == (2, 2)


def test_wrong_order_is_told_from_misreading():
    measures = measured("one two three four", "three four one twa")
    assert (measures.counts.unordered_word_errors, measures.counts.order_errors) == (1, 3)
    assert measures.missed_words == {"two": 1}


@pytest.mark.parametrize("marker", ["~", "[?]"])
def test_a_reject_marker_is_one_substitution_even_where_the_truth_has_the_same_sign(marker):
    measures = measured("a~b c", f"a{marker}b {marker}", reject_marker=marker)
    counts = measures.counts
    assert (counts.char_errors, counts.substitutions, counts.rejects) == (2, 2, 2)
    assert measures.confusions == {("~", marker): 1, ("c", marker): 1}
    assert measured("a~", "a~").counts.char_errors == 0


def test_folding_punctuation_does_not_hide_a_reject():
    assert measured("a.", "a?", reject_marker="?", foldings=["punctuation"]).counts.rejects == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("लक्ष्मी", ["ल", "क्ष्मी"]),
        ("ಶಾಸ್ತ್ರೀಯ", ["ಶಾ", "ಸ್ತ್ರೀ", "ಯ"]),
        ("ಸ್\u200cತ", ["ಸ್\u200c", "ತ"]),
        ("ಬಸ್ ಇದೆ", ["ಬ", "ಸ್", " ", "ಇ", "ದೆ"]),
        ("ਪ੍ਰੇਮ", ["ਪ੍ਰੇ", "ਮ"]),
        ("ஸ்ரீலக்ஷ்மி", ["ஸ்ரீ", "ல", "க்ஷ்", "மி"]),
        ("அக்கா", ["அ", "க்", "கா"]),
    ],
)
def test_aksharas_keep_conjuncts_whole_in_every_script(text, expected):
    assert aksharas(text) == expected


def test_kannada_has_fewer_aksharas_than_characters():
    counts = measured("ಶಾಸ್ತ್ರೀಯ ಪುಸ್ತಕ", "ಶಾಸ್ತ್ರಿಯ ಪುಸ್ತಕ").counts
    assert (counts.truth_chars, counts.truth_aksharas, counts.akshara_errors) == (10, 7, 1)
    assert (counts.truth_conjuncts, counts.conjunct_accuracy) == (2, 0.5)


def test_other_scripts_have_no_akshara_figures():
    counts = measured("tide", "टide").counts
    assert (counts.akshara_accuracy, counts.conjunct_accuracy) == (None, None)


def test_errors_of_invisible_characters_alone_are_counted():
    counts = measured("श्\u200cव har\u00adbour tide", "श्व harbour tidc").counts
    assert (counts.char_errors, counts.invisible_errors) == (4, 3)


def test_accuracy_is_broken_down_by_script_and_class():
    measures = measured("Bé 12, क्ष कि", "Be 1Z, क्ष की")
    assert measures.by_script == {"Latin": (2, 1), "Devanagari": (2, 1)}
    assert measures.by_class == {
        "Capital letter": (1, 0),
        "Letter with a diacritic": (1, 1),
        "Space": (3, 0),
        "Digit": (2, 1),
        "Punctuation": (1, 0),
        "Conjunct": (1, 0),
        "Letter with a sign": (1, 1),
    }


def test_adjacent_errors_are_one_confusion_and_lost_text_is_none():
    measures = measured("come home now and then", "corne horne now")
    assert measures.confusions.most_common(1) == [(("m", "rn"), 2)]
    assert measured("a whole page", "").confusions == {}


def test_a_confusion_leads_to_its_places():
    truth, output = "come to\nthe home", "corne to thc horne"
    differences = measured(truth, output).differences
    _, second = places_of(Confusion("m", "rn"), truth, output, differences, Rules())
    assert (second.truth, second.index) == (("come to the ho", "m", "e"), 2)


def test_measures_survive_json_and_add_up():
    first, second = measured("come", "corne"), measured("home 1", "horne 1")
    assert Measures.from_record(json.loads(json.dumps(first.as_record()))) == first
    both = summed([first, second])
    assert (both.counts.char_errors, both.confusions) == (4, {("m", "rn"): 2})
    assert both.by_script == {"Latin": (8, 2)}


@pytest.mark.parametrize(
    ("folding", "truth", "output", "still_different"),
    [
        ("case", "Harbour ΟΔΟΣ", "harbour οδοσ", ("Straße", "strasse")),
        ("punctuation", "“Tide,” — he said।", "Tide he said", ("1+1", "11")),
        ("diacritics", "Société كَتَبَ", "Societe كتب", ("कि", "क")),
        ("joiners", "श्\u200cव", "श्व", ("a\u00adb", "ab")),
        ("hyphens", "har-\nbour Ha⸗\nfen so\u00adft", "harbour Hafen soft", ("1-\n2", "12")),
        ("historical", "Waſſer fu\u0364r ﬁ \uf502", "Wasser für fi ch", ("ß", "ss")),
    ],
)
def test_a_folding_overlooks_its_own_kind_of_difference_only_when_named(
    folding, truth, output, still_different
):
    assert measured(truth, output).counts.char_errors > 0
    assert measured(truth, output, foldings=[folding]).counts.char_errors == 0
    assert measured(*still_different, foldings=[folding]).counts.char_errors > 0


def test_foldings_apply_in_one_order_however_they_are_named():
    assert measured("har-\nbour", "harbour", foldings=["punctuation", "hyphens"]).counts.cer == 0
    with pytest.raises(InputError, match="no folding “accents”"):
        Rules(("accents",))


def test_a_teams_table_takes_text_and_code_points_longest_first():
    table = read_folding_table("From;To\nv;u\nvv;w\nU+F1AC;que\n’;\n".encode())
    assert measured("vvave at\uf1ac l’a", "waue atque la", table=table).counts.char_errors == 0


@pytest.mark.parametrize(
    ("rows", "cause"),
    [(",x", "is empty"), ("a,b\na,c", "Line 3.*another replacement"), ("a,U+D800", "must be text")],
)
def test_a_faulty_table_names_its_line(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_folding_table(f"from,to\n{rows}\n".encode())


def bands(*edges):
    return [Box(0.1, top, 0.9, bottom) for top, bottom in edges]


@pytest.mark.parametrize(
    ("output", "found_merged_split_ordered"),
    [
        (bands((0.1, 0.31), (0.3, 0.5), (0.6, 0.9)), (3, 0, 0, 3)),
        (bands((0.1, 0.5), (0.6, 0.9)), (3, 2, 0, 3)),
        (bands((0.1, 0.3), (0.6, 0.7), (0.7, 0.9)), (2, 0, 1, 2)),
        (bands((0.6, 0.9), (0.1, 0.3), (0.3, 0.5)), (3, 0, 0, 2)),
    ],
)
def test_layout_retention(output, found_merged_split_ordered):
    c = layout_counts(bands((0.1, 0.3), (0.3, 0.5), (0.6, 0.9)), output)
    assert (c.regions_found, c.regions_merged, c.regions_split, c.regions_in_order) == (
        found_merged_split_ordered
    )


def test_layout_is_not_measured_unless_both_sides_have_regions():
    assert layout_counts(bands((0, 1)), []).truth_regions == 0
