from dataclasses import replace

import cv2
import numpy as np
import pytest

from engine.audit.estimates import Estimate, LineEstimate
from engine.audit.lost_lines import with_lost_lines
from engine.geometry import Box
from engine.text.layer import Block, Layer, Line, turned
from engine.text.places import moved
from tests.printed_pages import encoded, layer, scan

PAGE, TEXT = scan(1), layer(1)
HEIGHT, WIDTH = PAGE.shape
BLANK = np.full_like(PAGE, 255)


@pytest.fixture
def look(tmp_path):
    def at(text, pixels=PAGE, cer=0.02):
        (path := tmp_path / "page.bmp").write_bytes(encoded(pixels, "BMP"))
        lines = tuple(LineEstimate(len(one.text), len(one.text) * (cer or 0)) for one in text.lines)
        rates = (cer, cer / 2, cer * 2) if cer else (None, None, None, "Too little text")
        return with_lost_lines(Estimate("eng", lines, *rates), text, path, 0)

    return at


def only(lines):
    return Layer((Block(tuple(lines)),))


def without(*places):
    return only(line for place, line in enumerate(TEXT.lines) if place not in places)


def test_each_lost_line_has_its_box_and_about_its_length(look):
    found = look(without(3, 9, 10))
    for lost, place in zip(found.lost, (3, 9, 10), strict=True):
        line = TEXT.lines[place]
        assert lost.box == pytest.approx(line.box, abs=0.02)
        assert lost.characters == pytest.approx(len(line.text), rel=0.2)
    errors = sum(one.errors for one in found.lines) + sum(one.characters for one in found.lost)
    assert found.cer * found.characters == pytest.approx(errors)
    assert 0.02 < found.low < found.cer < found.high < 1


def test_a_lost_column_is_found_across_a_narrow_gutter(look):
    pixels = np.hstack([PAGE[:, : int(0.89 * WIDTH)], scan(2)[:, int(0.11 * WIDTH) :]])
    share = WIDTH / pixels.shape[1]
    left = moved(TEXT, lambda box: box._replace(x0=box.x0 * share, x1=box.x1 * share))
    found = look(left, pixels)
    assert found.cer == pytest.approx(0.5, abs=0.06)
    assert min(one.box.x0 for one in found.lost) > 0.48


def test_a_printed_page_with_no_text_is_all_lost(look):
    found = look(Layer(), cer=None)
    assert (found.cer, found.high, found.reason, len(found.lost)) == (1, 1, "", len(TEXT.lines))


def test_a_small_loss_gives_no_rate_to_a_page_that_cannot_be_judged(look):
    found = look(without(3), cer=None)
    assert (found.cer, len(found.lost)) == (None, 1)


@pytest.mark.parametrize(("turn", "is_stated"), [(90, True), (180, True), (270, False)])
def test_a_turned_negative_is_read_like_any_page(look, turn, is_stated):
    text = replace(moved(without(3), lambda box: turned(box, -turn)), turn=turn * is_stated)
    (lost,) = look(text, ~np.rot90(PAGE, turn // 90)).lost
    assert turned(lost.box, turn) == pytest.approx(TEXT.lines[3].box, abs=0.02)


@pytest.mark.parametrize(
    ("scale", "down"),
    [(1, 0), (1, 0.01), (1, TEXT.lines[1].box.y0 - TEXT.lines[0].box.y0), (0.9, 0)],
)
def test_boxes_that_are_off_lose_nothing(look, scale, down):
    text = moved(TEXT, lambda box: Box(*np.add(np.multiply(box, scale), (0, down, 0, down))))
    found = look(text)
    assert (found.lost, found.cer) == ((), 0.02)


def test_plain_text_raises_the_rate_only_if_far_too_short(look):
    def plain(count):
        return look(only(Line(line.text) for line in TEXT.lines[:count]))

    assert plain(len(TEXT.lines) - 3).cer == 0.02
    short = plain(len(TEXT.lines) // 3)
    assert (short.cer, short.lost) == (pytest.approx(0.67, abs=0.1), ())


def ornaments(space):
    for x in range(80, WIDTH - 80, 14):
        cv2.drawMarker(space, (x, 100), 0, cv2.MARKER_STAR, 10)


def broken_rule(space):
    for x in range(80, WIDTH - 80, 16):
        space[100:105, x : x + 11] = 0


def engraving(space):
    space[20:180, 100:500] = np.kron(
        np.random.default_rng(1).random((40, 100)) > 0.35, [[255] * 4] * 4
    )


def show_through(space):
    space[:] = 255 - (255 - PAGE[100:300, ::-1]) // 3


def facing_page(space):
    space[:, :100] = PAGE[100:300, 300:400]


@pytest.mark.parametrize("draw", [ornaments, broken_rule, engraving, show_through, facing_page])
def test_what_is_not_this_pages_print_is_not_lost(look, draw):
    draw(space := BLANK[:200].copy())
    share = HEIGHT / (HEIGHT + 200)
    text = moved(TEXT, lambda box: box._replace(y0=box.y0 * share, y1=box.y1 * share))
    assert look(text, np.vstack([PAGE, space])).lost == ()


def test_a_stamp_or_pale_print_leaves_a_blank_leaf_blank(look):
    stamped = cv2.putText(BLANK.copy(), "Harbour Library 1902", (150, 400), 0, 0.8, 0, 2)
    for pixels in BLANK, stamped, 255 - (255 - PAGE) // 4, BLANK[:1, :1]:
        assert look(Layer(), pixels, cer=None).cer is None
