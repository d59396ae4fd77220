import numpy as np
import pytest
from PIL import ImageDraw

from engine.geometry import Box
from engine.pages.illustrations.features import measure
from engine.pages.illustrations.proposals import MOST_REGIONS
from engine.pages.illustrations.wording import without_captions
from engine.pages.tables.boxes import overlaps
from engine.pages.view import view_page
from engine.text.printed import PrintedLine
from tests.engine.pages.illustrations.drawing import PicturePage, with_chart, with_gap, with_grid


def best_region(page, box, lines=()):
    """Its overlap with the box, and its measures by name."""
    regions = measure(view_page(page.grey, lines))
    fits = overlaps(regions.boxes, np.array([box]))[:, 0]
    return fits.max(), dict(zip(regions.names, regions.measures[fits.argmax()], strict=True))


def test_prose_within_dark_edges_has_nothing_to_measure():
    assert not measure(view_page(PicturePage().prose().dark_edges().grey))


def test_a_figure_in_parts_is_proposed_whole_and_part_by_part():
    page = with_gap().chart(160, 480, 460, 800).chart(540, 480, 840, 800)
    for box in (*page.pictures, Box.around(page.pictures)):
        assert best_region(page, box)[0] > 0.85


def test_a_tables_strokes_keep_to_rules_and_a_charts_do_not():
    grid, chart = with_grid(), with_chart()
    assert best_region(grid, grid.tables[0])[1]["free_share"] < 0.05
    assert best_region(chart, chart.pictures[0])[1]["free_share"] > 0.5


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Figure 2. Tides", (True, False)),
        ("Table 2. Tides", (False, True)),
        ("Figure 2 shows the tides", (False, False)),
    ],
)
def test_a_caption_in_type_says_what_stands_over_it(text, expected):
    page, line = with_chart(), PrintedLine(text, Box(0.3, 0.6, 0.7, 0.615), ())
    _, measures = best_region(page, page.pictures[0], [line])
    assert (measures["caption_under"] > 0, measures["table_caption"] > 0) == expected


@pytest.mark.parametrize(
    ("text", "top", "expected"),
    [
        ("Figure 2. Tides", 0.58, [0.2, 0.58]),
        ("Figure 2. Tides", 0.2, [0.22, 0.6]),
        ("Figure 2. Tides", 0.4, [0.2, 0.6]),
        ("Hours after noon", 0.58, [0.2, 0.6]),
    ],
)
def test_a_caption_at_a_regions_top_or_foot_is_left_out(text, top, expected):
    line = PrintedLine(text, Box(0.3, top, 0.7, top + 0.02), ())
    (box,) = without_captions([line], np.array([[0.1, 0.2, 0.9, 0.6]]))
    assert box[1::2] == pytest.approx(expected)


def test_a_page_as_scanned_is_measured_as_if_it_had_no_type():
    grey, line = with_chart().grey, PrintedLine("Figure 2.", Box(0.3, 0.6, 0.7, 0.615), ())
    typed, bare = measure(view_page(grey, [line])), measure(view_page(grey))
    assert not np.array_equal(typed.measures, bare.measures)
    assert np.array_equal(typed.as_scanned().measures, bare.measures)


def test_a_crowded_page_has_few_regions():
    page = PicturePage()
    for left in range(40, 900, 160):
        for top in range(40, 1300, 160):
            ImageDraw.Draw(page.image).ellipse((left, top, left + 110, top + 110), width=3)
    assert len(measure(view_page(page.grey))) == MOST_REGIONS


@pytest.mark.parametrize("shape", [(1, 1), (31, 900), (33, 900), (900, 45), (301, 203)])
def test_odd_images_give_finite_measures(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for grey in (noise, np.zeros_like(noise), np.full_like(noise, 255)):
        regions = measure(view_page(grey))
        assert np.isfinite(regions.measures).all()
        assert len(regions.measures) == len(regions.boxes)
