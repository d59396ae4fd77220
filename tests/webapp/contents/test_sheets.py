import pytest
from django.template.loader import render_to_string
from lxml import html

from engine.geometry import Box
from engine.pages.contents import Cell, Grid, Table
from webapp.contents.sheets import rows_of
from webapp.search.query import Query


@pytest.mark.parametrize(
    ("texts", "side"),
    [(["No.", "رسوم الميناء"], "rtl"), (["נמל", "Harbour dues"], "ltr"), (["12", "40"], "ltr")],
)
def test_a_table_opens_where_most_of_its_text_begins_and_keeps_its_columns(texts, side):
    cells = tuple(Cell(0, column, text) for column, text in enumerate(texts))
    grid = Grid(row_edges=(0, 1), column_edges=(0, 0.5, 1))
    rows = rows_of(Table(Box(0, 0, 1, 1), grid, cells, 0), Query.of(""))
    frame = html.fromstring(render_to_string("contents/grid.html", {"rows": rows}))
    assert (frame.get("dir"), frame.find("table").get("dir")) == (side, "ltr")
    assert [cell.text_content() for cell in frame.iter("td")] == texts
