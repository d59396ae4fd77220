import numpy as np

from engine.geometry import Box
from engine.pages.tables import setting, tints
from engine.pages.tables.features import WITH_TEXT
from engine.pages.tables.lookalikes import measure_lookalike
from engine.text.layer import Span
from engine.text.printed import PrintedLine

REGION = Box(0.1, 0.2, 0.9, 0.6)


def tints_of(grey):
    return dict(
        zip(tints.NAMES, tints.measure_tints(tints.Edges.of(grey), [REGION])[0], strict=True)
    )


def setting_of(cells, bold_rows=()):
    lines = [
        PrintedLine(
            "Tide",
            Box(0.15 + column / 4, 0.25 + row / 20, 0.25 + column / 4, 0.26 + row / 20),
            (Span("Tide", "Times", 10, row in bold_rows),),
        )
        for row, column in cells
    ]
    return dict(zip(setting.NAMES, setting.measure_setting(lines, [REGION])[0], strict=True))


def test_pale_rules_and_the_edges_of_shading_are_counted():
    grey = np.full((1000, 1000), 255, np.uint8)
    grey[300:400, 100:900] = 245
    grey[500, 100:900] = grey[200:600, 500] = 230
    found = tints_of(grey)
    assert (found["inner_level_edges"], found["inner_upright_edges"]) == (3, 1)


def test_the_grain_of_paper_has_no_edges():
    grey = np.random.default_rng(0).integers(225, 255, (1000, 1000), np.uint8)
    assert not any(tints_of(grey).values())


def test_a_table_is_set_by_row_and_a_list_by_column():
    table = setting_of([(row, column) for row in range(5) for column in range(3)])
    columns = setting_of([(row, column) for column in range(3) for row in range(5)])
    assert (table["returns"], table["set_by_column"]) == (4, 0)
    assert (columns["returns"], columns["set_by_column"]) == (0, 1)


def test_a_bold_first_row_counts_only_above_plain_ones():
    cells = [(row, column) for row in range(3) for column in range(2)]
    assert setting_of(cells, bold_rows={0})["bold_head"] == 1
    assert setting_of(cells, bold_rows={0, 1, 2})["bold_head"] == 0


def test_code_is_a_lookalike_unless_it_is_ruled_or_captioned():
    def lookalike(**signs):
        measures = dict.fromkeys(WITH_TEXT, 0.0) | {"has_text": 1.0, "from_foot": 0.5} | signs
        return measure_lookalike({name: np.array([value]) for name, value in measures.items()})[0]

    assert lookalike() == 0
    assert lookalike(fixed_width=1) == 1
    assert lookalike(fixed_width=1, inner_level_edges=2) == 0
    assert lookalike(fixed_width=1, table_caption=1) == 0
