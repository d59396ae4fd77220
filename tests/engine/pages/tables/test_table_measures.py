import numpy as np
import pytest

from engine.geometry import Box
from engine.pages.tables import features, wording
from engine.pages.tables.boxes import overlaps
from engine.pages.tables.features import measure
from engine.pages.tables.proposals import MOST_REGIONS
from engine.pages.view import view_page
from engine.text.layer import Span
from engine.text.printed import PrintedLine
from tests.engine.pages.tables.typesetting import table_among_prose


def line(text, x, y):
    return PrintedLine(text, Box(x, y, x + 0.1, y + 0.01), (Span(text, "Times", 10),))


def wording_of(lines):
    (row,) = wording.measure_wording(lines, [Box(0.1, 0.2, 0.9, 0.6)])
    return dict(zip(wording.NAMES, row, strict=True))


def test_overlap_is_shared_area_over_covered_area():
    others = np.array([[1, 0, 3, 2], [5, 5, 6, 6]])
    assert overlaps(np.array([[0, 0, 2, 2]]), others)[0] == pytest.approx([1 / 3, 0])


@pytest.mark.parametrize(("rules", "level", "upright"), [("none", 0, 0), ("grid", 3, 3)])
def test_a_tables_rows_columns_and_rules_are_counted(rules, level, upright):
    page = table_among_prose(rules)
    regions = measure(view_page(page.grey))
    best = overlaps(np.array(page.tables), regions.boxes).argmax()
    counts = dict(zip(regions.names, np.expm1(regions.measures[best]).round(), strict=True))
    names = ("rows", "columns", "long_rules", "upright_rules")
    assert [counts[name] for name in names] == [8, 4, level, upright]


def test_a_region_is_measured_alike_alone_and_among_others(monkeypatch):
    page = table_among_prose("grid")
    view, (height, width) = view_page(page.grey), page.grey.shape
    left, top, right, bottom = (np.array(page.tables[0]) * (width, height, width, height)).round()
    table, part = (left, top, right, bottom), (left, top, right, (top + bottom) / 2)
    blank, whole = (0, 0, 5, 5), (0, 0, width, height)

    def measured(*regions):
        monkeypatch.setattr(features, "propose", lambda *_: np.array(regions, int))
        return measure(view).measures

    alone = np.vstack([measured(region) for region in (part, whole, table)])
    assert measured(part, blank, whole, table) == pytest.approx(alone)
    assert not len(measured(blank))


@pytest.mark.parametrize(
    "shape", [(1, 1), (3, 1400), (1400, 3), (40, 1400), (1400, 40), (701, 997)]
)
@pytest.mark.parametrize("ink_share", [0, 0.15, 0.5, 1])
def test_noise_of_any_shape_gives_few_regions_with_finite_measures(shape, ink_share):
    blots = np.random.default_rng(0).random(shape) >= ink_share
    grey = (255 * blots).astype(np.uint8).repeat(4, 0).repeat(4, 1)[: shape[0], : shape[1]]
    regions = measure(view_page(np.ascontiguousarray(grey)))
    assert len(regions) <= MOST_REGIONS
    assert np.isfinite(regions.measures).all()


def test_page_numbers_rise_and_data_does_not():
    def rising(numbers):
        lines = [line(str(number), 0.8, 0.25 + row / 30) for row, number in enumerate(numbers)]
        return wording_of(lines)["rising_numbers"]

    assert rising([1, 4, 4, 9, 17, 30, 42]) == 0.75
    assert rising([30, 4, 42, 9, 1, 17, 4]) == 0


def test_a_caption_counts_only_near_the_region():
    assert wording_of([line("Table 2. Tides", 0.1, 0.18)])["table_caption"] > 0.7
    assert wording_of([line("Table 2. Tides", 0.1, 0.95)])["table_caption"] < 0.01


def test_without_its_text_a_page_measures_as_its_scan_does():
    grey = table_among_prose().grey
    with_text = measure(view_page(grey, [line("12.50", 0.4, 0.45)]))
    assert with_text.has_text
    assert np.array_equal(with_text.without_text().measures, measure(view_page(grey)).measures)
