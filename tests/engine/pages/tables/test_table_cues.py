"""What tells small, unruled and shaded tables from their lookalikes."""

import numpy as np
import pytest

from engine.geometry import Box
from engine.pages.tables import specimens
from engine.pages.tables.boxes import overlaps
from engine.pages.tables.features import measure
from engine.pages.tables.panels import without_panels
from engine.pages.tables.scales import measure_scales
from engine.pages.tables.specimens.press import FLUSH_RIGHT, Page
from engine.pages.view import view_page
from engine.text.layer import Span
from engine.text.printed import PrintedLine


def blank_page():
    page = Page(0)
    page.ink[:], page.lines = 0, []
    page.face, page.em, page.leading, page.left, page.right, page.y = "tiro", 22, 1.3, 100, 860, 200
    return page


def among_prose(set_table):
    """The measures of the region that best fits the table."""
    page = blank_page()
    page.prose(8)
    set_table(page)
    page.prose(8)
    regions = measure(view_page(~page.ink))
    (fits,) = overlaps(np.array(page.tables), regions.boxes)
    assert fits.max() > 0.7
    return dict(zip(regions.names, np.expm1(regions.measures[fits.argmax()]), strict=True))


def test_an_account_of_four_lines_is_measured_by_its_gutter():
    def account(page):
        top = page.y
        for amount in ("1204", "377", "9050", "618"):
            _, end = page.put(page.phrase(250), page.left)
            page.leader(end, page.put(amount, page.right, FLUSH_RIGHT)[0], 1)
            page.feed()
        page.mark_table(top)

    found = among_prose(account)
    names = ("gutter_rows", "leader_count", "after_figures", "after_flush_right")
    assert [found[name] for name in names] == pytest.approx([4, 4, 1, 1])


def test_figures_as_close_as_words_are_found_by_their_stripes():
    def close_set(page):
        top = page.y
        for _ in range(10):
            page.put(" ".join(str(page.chance.randint(100, 999)) for _ in range(18)), page.left)
            page.feed()
        page.mark_table(top)

    assert among_prose(close_set)["striped"] > 0.8


def test_prose_has_no_regions_to_measure():
    page = blank_page()
    page.prose(30)
    assert not measure(view_page(~page.ink))


def test_light_type_on_a_dark_panel_is_read_and_a_bare_bar_stays_dark():
    page = blank_page()
    page.put("Harbour dues", 200)
    page.feed(1.5)
    plain = view_page(~page.ink)
    page.shade(190)
    page.frame(100, 600, 400, 620, filled=True)
    view = without_panels(view_page(~page.ink, page.lines))
    assert len(view.glyphs) == pytest.approx(len(plain.glyphs), abs=2)
    assert view.page.ink[610, 250] == 1


@pytest.mark.parametrize(
    ("column", "is_scale"),
    [
        (("6,000", "4,000", "2,000", "0"), True),
        (("0.3", "0.2", "0.1", "0.0"), True),
        (("80%", "60%", "45%", "20%"), False),
        (("1", "2", "3", "4"), False),
        (("2004", "2003", "2002", "2001"), False),
        (("Tide",), False),
    ],
)
def test_a_charts_scale_falls_in_equal_steps(column, is_scale):
    lines = [
        PrintedLine(text, Box(0.1, y, 0.15, y + 0.01), (Span(text, "Times", 10),))
        for text, y in zip(column, (0.2, 0.3, 0.4, 0.5), strict=False)
    ]
    beside, elsewhere = measure_scales(lines, [Box(0.17, 0.2, 0.9, 0.6), Box(0.1, 0.7, 0.9, 0.9)])
    assert (beside[0], elsewhere[0]) == (is_scale, 0)


def test_a_made_up_page_is_the_same_each_time():
    first, again = specimens.typeset(17), specimens.typeset(17)
    assert first.tables == again.tables != []
    assert np.array_equal(first.aged(), again.aged())
