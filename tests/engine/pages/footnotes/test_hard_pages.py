"""The shipped detector on made-up pages with the faults of real scans."""

import cv2
import numpy as np
import pytest

from engine.pages.findings import Kind
from engine.pages.footnotes import measure
from engine.pages.model import load_model
from engine.pages.view import view_page
from engine.reading.preparation import PAGE_PX
from tests.engine.pages.printing import HEIGHT, NOTES_TOP, print_page, skewed, word_image


def outlines(grey):
    scale = min(1, PAGE_PX / max(grey.shape))
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    detector = load_model().detectors[Kind.FOOTNOTE]
    found = detector.find(measure(view_page(grey)))
    is_found = found.confidence >= detector.threshold
    return [box for box, _ in found.outlined(detector.threshold)] if is_found else []


def with_dark_border(page):
    return np.pad(page[20:-20, 20:-20], 20, constant_values=15)


def with_show_through(page):
    behind = np.roll(print_page(seed=9)[:, ::-1], 140, axis=0)
    return (page * (0.75 + 0.25 * behind / 255)).astype(np.uint8)


def with_marginalia(page):
    page, word = np.pad(page, ((0, 0), (0, 60)), constant_values=255), word_image("surveyed", 15)
    for top in (200, 219, 238, 600, 619, 638, 657, 676):
        page[top : top + word.height, 565 : 565 + word.width] = word
    return page


FAULTS = {
    "none": lambda page: page,
    "skew": lambda page: skewed(page, 3),
    "dark border": with_dark_border,
    "show-through": with_show_through,
    "marginalia": with_marginalia,
    "fine scan": lambda page: cv2.resize(page, None, fx=4, fy=4),
    "two columns": lambda page: np.hstack([page[:, 40:-40], print_page(seed=1)[:, 40:340]]),
    "spread": lambda page: np.hstack([skewed(page, 2), skewed(print_page(seed=1), -2)]),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_notes_are_outlined_in_spite_of(fault):
    (box,) = outlines(fault(print_page(notes=3)))
    assert (box.y0, box.y1) == pytest.approx((NOTES_TOP / HEIGHT, 0.865), abs=0.025)


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_no_notes_are_seen_in(fault):
    assert not outlines(fault(print_page()))


def test_each_leaf_of_a_spread_gets_its_own_box():
    left, right = outlines(np.hstack([print_page(notes=3), print_page(notes=5, seed=1)]))
    assert left.x1 < 0.5 < right.x0
    assert left.y1 < right.y1


def test_each_box_has_its_own_confidence():
    spread = np.hstack([print_page(notes=3), print_page(notes=1, seed=1)])
    found = load_model().detectors[Kind.FOOTNOTE].find(measure(view_page(spread)))
    assert len(set(found.box_confidences)) == len(found.boxes) == 2
    assert max(found.box_confidences) == found.confidence
