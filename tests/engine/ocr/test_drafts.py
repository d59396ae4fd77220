import io

import pytest
from PIL import Image

from engine.geometry import Box
from engine.ocr.drafts import draft_page
from engine.ocr.page_images import page_image
from engine.ocr.page_lines import PageLines, PlacedLine
from engine.ocr.text import read_text
from engine.ocr.truth_xml import write_truth
from engine.text.hints import Hints
from engine.text.layer import Block, Layer, Line, Word
from engine.text.packing import pack
from tests.generated import image


def row(number, left=0.1, right=0.4):
    return Box(left, number / 10, right, (number + 0.5) / 10)


TEXTS = ["the harbour at dawn", "low tide", "and the gulls"]
PAGE = PageLines(tuple(PlacedLine(text, row(n)) for n, text in enumerate(TEXTS, 1)), (100, 200))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("the harbour at dusk\nlow tide\nand the gulls", [1, 2, 3]),
        ("Chapter I\nthe harbour at dawn\nand the gulls", [None, 1, 3]),
        ("the harbour at dawn low tide\nand the gulls", [None, 3]),
        ("the harbour at dawn\nsomething else\nand the gulls", [1, None, 3]),
    ],
)
def test_a_corrected_text_keeps_the_boxes_of_the_lines_that_are_plainly_the_same(text, rows):
    fitted = PAGE.fitted(text)
    assert fitted.text == text
    assert [line.box for line in fitted.lines] == [number and row(number) for number in rows]


def test_a_box_that_is_shared_or_of_another_picture_is_nobodys():
    layer = Layer((Block((Line("one\ntwo", row(1)), Line("three", row(3)))),))
    assert [line.box for line in PageLines.of(layer).lines] == [None, None, row(3)]
    assert PAGE.on_image(1000, 2000).has_boxes
    assert not PAGE.on_image(2000, 1000).has_boxes


@pytest.mark.parametrize("texts", [TEXTS, ["潮が満ち", "て来る", "港"]])
def test_page_xml_reads_back_with_its_lines(texts):
    lines = tuple(map(PlacedLine, texts, [row(1), None, row(3)], [0, 0, 1]))
    made = write_truth(PageLines(lines), "1.png", (100, 200), "")
    (read,) = read_text(made, with_lines=True).pages
    assert (read.text, read.lines.lines) == (PageLines(lines).text, lines)


def test_a_draft_has_doubted_words_and_lost_lines_in_their_columns():
    words = (Word("tbe", None, 0.9), Word("tbe", None, 0.4))
    left = Block((Line("tbe tbe", row(1), words), Line("tide", row(3))))
    packed = pack(Layer((left, Block((Line("gulls", row(2, 0.6, 0.9)),))), language="eng"))
    lost = [row(2), row(1, 0.6, 0.9), row(1, 0.92, 0.99)]
    drafted = draft_page(packed, Hints(lost=lost), (100, 200))
    assert [line.text for line in drafted.lines] == ["tbe tbe", "", "tide", "", "gulls", ""]
    assert (drafted.lines[0].doubts, drafted.language) == ([(4, 7)], "eng")
    assert draft_page(packed, Hints([[(0, 3)], [], []]), (100, 200)).lines[0].doubts == [(0, 3)]


def test_a_draft_has_no_boxes_from_a_picture_of_another_shape():
    packed = pack(Layer((Block((Line("tide", row(1)),)),), size=(1980, 2339)))
    boxes = [draft_page(packed, Hints(), size).lines[0].box for size in [(99, 117), (2164, 2448)]]
    assert boxes == [row(1), None]


def test_only_a_plain_image_stands_for_itself(tmp_path):
    (file := tmp_path / "scan").write_bytes(image(format="JPEG"))
    assert page_image(file, 0).data == file.read_bytes()
    second = Image.new("L", (30, 40), 77)
    file.write_bytes(image(format="TIFF", save_all=True, append_images=[second]))
    made = page_image(file, 1)
    assert (made.suffix, made.size, made.conditions["format"]) == ("png", (30, 40), "TIFF")
    assert Image.open(io.BytesIO(made.data)).tobytes() == second.tobytes()
