import pytest

from engine.ocr.marking import made_visible, marked_row
from engine.ocr.measures import measure_page
from engine.ocr.rules import Rules
from engine.ocr.side_by_side import ROW_CODE_POINTS, side_by_side
from engine.ocr.text import TranscriptPage


def rows_for(truth, output, **options):
    rules = Rules(**options)
    differences = measure_page(TranscriptPage(truth), TranscriptPage(output), rules).differences
    return side_by_side(rules.prepare_truth(truth), rules.prepare_output(output), differences)


def lines(rows, side):
    return ["".join(getattr(span, side) for span in row.spans) for row in rows]


@pytest.mark.parametrize(
    ("truth", "output", "shown"),
    [("लक्ष्मी", "लक्ष्मि", "ल<del>क्ष्मी</del>"), ("ಶಾಸ್ತ್ರೀ", "ಶಾಸ್ತ್ರಿ", "ಶಾ<del>ಸ್ತ್ರೀ</del>")],
)
def test_a_conjunct_is_marked_whole(truth, output, shown):
    assert marked_row(rows_for(truth, output)[0], "truth") == shown


def test_rows_follow_the_truths_lines():
    rows = rows_for("one two\nthree\nfour", "one\ntwo thrae four")
    assert lines(rows, "output") == ["one two ", "thrae ", "four"]
    assert [row.differs for row in rows] == [False, True, False]


@pytest.mark.parametrize(
    ("truth", "output"), [("word " * 999, ""), ("", "word " * 999), ("字" * 5000, "字" * 5000)]
)
def test_an_endless_line_is_broken_into_rows(truth, output):
    rows = rows_for(truth, output)
    assert max(map(len, lines(rows, "truth") + lines(rows, "output"))) < 3 * ROW_CODE_POINTS


def test_what_has_no_shape_is_named_after_its_whole_character():
    assert made_visible("क्\u200dष").startswith("क्\u200dष<abbr")
    assert ">U+F502</abbr>" in made_visible("\uf502")
    assert ">reject</abbr>" in marked_row(rows_for("a", "~", reject_marker="~")[0], "output")


def test_text_is_escaped_whether_it_differs_or_not():
    (row,) = rows_for("<b>&", "<b><")
    assert marked_row(row, "output") == "&lt;b&gt;<ins>&lt;</ins>"


def test_each_rows_direction_follows_most_of_its_letters_not_the_first():
    text = "p. 12 كتاب جديد\nكتاب means a book"
    assert [row.is_right_to_left for row in rows_for(text, text)] == [True, False]
