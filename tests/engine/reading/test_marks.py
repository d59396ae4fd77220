import cv2
import numpy as np
import pytest

from engine.reading.marks import Marks, connected_marks, rows_with_runs, usual_height


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (41, 1), (60, 47), (61, 48), (9, 64), (7, 200)])
@pytest.mark.parametrize("share", [0, 0.1, 0.45, 1])
def test_marks_have_the_boxes_and_the_order_of_opencvs_statistics(shape, share):
    random = np.random.default_rng(0)
    ink = (random.random(shape) < share).astype(np.uint8)
    ink[random.random(len(ink)) < 0.4 * (share < 1)] = 0
    ink[:, : shape[1] // 8 * (share < 0.4)] = 0
    expected = cv2.connectedComponentsWithStats(ink, connectivity=8)[2][1:, :4]
    marks = connected_marks(ink)
    assert np.c_[marks.left, marks.top, marks.width, marks.height].tolist() == expected.tolist()


@pytest.mark.parametrize("count", [1, 2, 3, 200])
def test_marks_are_ordered_and_their_median_is_found_as_numpy_would(count):
    left, top, width, height, groups = np.random.default_rng(count).integers(4, 12, (5, count))
    marks = Marks(left, top, width, height)
    assert marks.order_within(groups).tolist() == np.lexsort((left, groups)).tolist()
    assert usual_height(marks) == np.median(height.repeat(np.minimum(width, height)))


def test_a_mark_that_winds_up_and_down_the_page_is_one():
    ink = np.zeros((300, 257), np.uint8)
    ink[:, ::2] = ink[0, 1::4] = ink[-1, 3::4] = 1
    marks = connected_marks(ink)
    assert np.c_[marks.left, marks.top, marks.width, marks.height].tolist() == [[0, 0, 257, 300]]


def test_a_page_may_have_more_marks_than_short_labels_can_number():
    ink = np.zeros((600, 600), np.uint8)
    ink[::2, ::2] = 1
    assert len(connected_marks(ink)) == 300 * 300


@pytest.mark.parametrize("length", [3, 15, 19, 33])
@pytest.mark.parametrize("width", [5, 64, 77])
def test_no_row_that_outlasts_an_erosion_is_passed_over(length, width):
    x = np.arange(width)
    mask = np.array([(x >= a) & (x < b) for b in range(width + 1) for a in range(b)], np.uint8)
    lasting = np.flatnonzero(cv2.erode(mask, np.ones((1, length), np.uint8)).any(axis=1))
    assert set(lasting) <= set(rows_with_runs(mask, length))


def test_rows_of_short_strokes_are_passed_over():
    mask = np.tile(np.array([0, 1, 1], np.uint8), (4, 50))
    mask[2, 40:90] = 1
    assert rows_with_runs(np.pad(mask, ((0, 0), (9, 9))), 33).tolist() == [2]
