"""The shipped detector, on made-up pages that it was not trained on."""

import cv2
import numpy as np
import pytest

from engine.pages.findings import Kind
from engine.pages.model import load_model
from engine.pages.tables.boxes import overlaps
from engine.pages.tables.features import measure
from engine.pages.view import view_page
from tests.engine.pages.tables.typesetting import HEIGHT, WIDTH, Page, table_among_prose

RULES = ["none", "level", "grid"]


def tables_on(grey):
    detector = load_model().detectors[Kind.TABLE]
    candidate = detector.find(measure(view_page(grey)))
    return candidate.boxes if candidate.confidence >= detector.threshold else ()


def assert_outlined(grey, tables):
    found = tables_on(grey)
    assert len(found) == len(tables)
    assert overlaps(np.array(tables), np.array(found)).max(axis=1).min() > 0.6


def skewed(grey):
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 3, 1)
    return cv2.warpAffine(grey, turn, (WIDTH, HEIGHT), borderValue=255)


def bordered(grey):
    return np.pad(grey[50:-50, 60:-60], ((50, 50), (60, 60)), constant_values=20)


def coarse(grey):
    return cv2.resize(grey, None, fx=0.65, fy=0.65, interpolation=cv2.INTER_AREA)


def browned(grey):
    return (70 + 0.45 * grey).astype(np.uint8)


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("scan", [np.asarray, skewed, bordered, coarse, browned])
def test_a_table_is_outlined_however_it_was_scanned(rules, scan):
    page = table_among_prose(rules)
    assert_outlined(scan(page.grey), page.tables)


@pytest.mark.parametrize("rules", RULES)
def test_each_of_two_tables_has_its_own_box(rules):
    page = Page().prose(bottom=240).table(260, rules=rules).prose(550, 800).table(820, rules=rules)
    assert_outlined(page.prose(top=1110).grey, page.tables)


@pytest.mark.parametrize("rules", RULES)
def test_a_table_on_a_spread_is_outlined_on_its_own_page(rules):
    page = table_among_prose(rules)
    spread = cv2.resize(
        np.hstack([page.grey, Page(1).prose().grey]), (1400, 980), interpolation=cv2.INTER_AREA
    )
    assert_outlined(spread, np.array(page.tables) * (0.5, 1, 0.5, 1))


def test_marginalia_stay_outside_the_box():
    page = table_among_prose().prose(450, 700, left=890, right=990, size=15)
    assert_outlined(page.grey, page.tables)


LOOKALIKES = {
    "two columns": lambda: Page().prose(right=485).prose(left=515),
    "three columns": lambda: (
        Page().prose(left=60, right=335).prose(left=360, right=635).prose(left=660, right=935)
    ),
    "marginalia": lambda: Page().prose().prose(450, 700, left=890, right=990, size=15),
    "contents": lambda: Page().contents(),
    "index": lambda: Page().index(),
}


@pytest.mark.parametrize("name", LOOKALIKES)
@pytest.mark.parametrize("scan", [np.asarray, skewed, bordered])
def test_what_only_looks_like_a_table_is_left_alone(name, scan):
    assert tables_on(scan(LOOKALIKES[name]().grey)) == ()
