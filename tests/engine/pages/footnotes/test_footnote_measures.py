import numpy as np
import pytest

from engine.geometry import Box
from engine.pages.findings import Example
from engine.pages.footnotes import measure
from engine.pages.footnotes.columns import find_columns
from engine.pages.footnotes.fitting import fit_to_type
from engine.pages.footnotes.targets import label_blocks
from engine.pages.footnotes.text_layer import TEXT_MEASURES, describe_text, read_line
from engine.pages.view import view_page
from engine.text.layer import Block, Layer, Line, Source, Span
from engine.text.printed import PrintedLine, type_lines
from tests.engine.pages.printing import HEIGHT, LEFT, NOTES_TOP, RIGHT, WIDTH, print_page

NOTES = Box(LEFT / WIDTH, NOTES_TOP / HEIGHT, RIGHT / WIDTH, (NOTES_TOP + 57) / HEIGHT)


def text_line(top, *parts):
    spans = tuple(Span(text, "Times", size) for text, size in parts)
    return PrintedLine("".join(text for text, _ in parts), Box(0.1, top, 0.9, top + 0.02), spans)


def read_foot(marker="3", *between):
    lines = [
        text_line(0.3, ("The harbour was surveyed", 10), ("3", 7), (" in spring.", 10)),
        *between,
        text_line(0.85, (marker, 5), ("See the pilot's log.", 8)),
    ]
    values = describe_text(list(map(read_line, lines)), np.array([[0.1, 0.85, 0.9, 0.87]]))
    return dict(zip(TEXT_MEASURES, values[0], strict=True))


def test_the_notes_stand_out_by_their_smaller_type_and_their_rule():
    features = measure(view_page(print_page(notes=3)))
    best = features["contrast"].argmax()
    assert features.boxes[best] == pytest.approx(NOTES, abs=0.04)
    assert np.exp(features["type_size"][best]) == pytest.approx(15 / 21, abs=0.08)
    assert features["short_rule_at_left"][best] == 1


def test_a_page_number_under_the_notes_is_left_out_of_their_box():
    features = measure(view_page(print_page(notes=3, last_word_at=LEFT)))
    assert features.boxes[features["contrast"].argmax()][3] == pytest.approx(NOTES.y1, abs=0.01)


def test_two_columns_are_measured_together_and_apart():
    whole, left, right = find_columns(view_page(np.hstack([print_page(), print_page(seed=1)])))
    assert whole.layout.left < left.layout.right < WIDTH < right.layout.left < whole.layout.right


def test_a_raised_marker_is_matched_with_the_note_that_it_opens():
    assert read_foot("3")["first_marker_matches"] == 1
    assert read_foot("4")["first_marker_matches"] == 0
    assert np.exp(read_foot()["text_size"]) == pytest.approx(0.8)


def test_a_tables_own_note_answers_no_call_unless_prose_lies_between():
    caption = text_line(0.5, ("Table 2. Dues", 9))
    prose = [
        text_line(top, ("The harbour was surveyed in spring, and again later.", 10))
        for top in (0.7, 0.73)
    ]
    assert read_foot("3", caption)["answers_call"] == 0
    assert read_foot("3", caption, *prose)["answers_call"] == 1


def test_a_pdfs_box_takes_in_a_note_that_stands_apart_but_not_the_footer():
    lines = [
        text_line(0.8, ("1", 5), ("See the pilot's log.", 8)),
        text_line(0.85, ("2", 5), ("See the chart.", 8)),
        text_line(0.9, ("The Harbour Report", 8)),
    ]
    first = Box(0.1, 0.8, 0.9, 0.82)
    fitted = fit_to_type(list(map(read_line, lines)), first, first)
    assert fitted == pytest.approx((0.1, 0.8, 0.9, 0.87))


def test_notes_keep_to_their_column_though_a_wide_abstract_hides_the_gutter():
    noted, plain = print_page(notes=3), print_page(seed=1)
    page = np.hstack([noted, np.roll(plain, 100, axis=0)])
    page[:460] = np.hstack([plain[:460, :500], plain[:460, 200:400], plain[:460, 100:]])
    features = measure(view_page(page))
    assert set(features.columns) == {0}
    is_at_foot = features.boxes[:, 1] > NOTES.y0 - 0.02
    assert features.boxes[is_at_foot][0][2] < 0.51


@pytest.mark.parametrize(
    ("source", "font", "count"),
    [(Source.PDF, "Times", 1), (Source.PDF, "GlyphLessFont", 0), (Source.PDF_OCR, "Times", 0)],
)
def test_the_invisible_text_of_ocr_is_not_believed(source, font, count):
    line = Line("1 A note", Box(0.1, 0.9, 0.9, 0.92), spans=(Span("1 A note", font, 8),))
    assert len(type_lines(Layer((Block((line,)),), source))) == count


@pytest.mark.parametrize("boxes", [(NOTES,), ()], ids=["drawn", "not drawn"])
def test_one_block_of_a_page_with_notes_is_learned_as_their_top(boxes):
    features = measure(view_page(print_page(notes=3)))
    (chosen,) = features.boxes[label_blocks(Example(features, boxes, True, "book")) == 1]
    assert chosen[1] == pytest.approx(NOTES.y0, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (400, 300), (300, 700)])
@pytest.mark.parametrize("share_of_ink", [0, 0.05, 0.3, 1])
def test_noise_and_slivers_give_finite_measures(shape, share_of_ink):
    coarse = np.random.default_rng(0).random(shape) >= share_of_ink
    grey = coarse.repeat(4, 0).repeat(4, 1)[: shape[0], : shape[1]] * np.uint8(255)
    assert np.isfinite(measure(view_page(np.ascontiguousarray(grey))).values).all()
