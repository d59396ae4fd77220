"""Tables are read as the cells that a person sees, whatever made the layer."""

from dataclasses import replace

import cv2
import numpy as np
import pymupdf
import pytest

from engine.geometry import Box
from engine.pages import grids
from engine.pages.contents import Cell, Grid, Table
from engine.pages.grids.words import length_of
from engine.reading.documents import open_file
from engine.text.documents import own_layers
from engine.text.layer import Block, Layer, Line, Source, Word, turned
from engine.text.places import moved
from engine.text.spacing import join_words

WHOLE = Box(0, 0, 1, 1)
PROSE = "The harbour was surveyed in the spring, and no vessel came near it until the autumn tides."
# On a page of 500 points each way: where each text's baseline starts.
PORTS = [
    (50, 40, PROSE),
    (50, 80, "Table 2. Vessels entered, by port"),
    *((217, 104, "Sail"), (357, 104, "Steam")),
    *((50, 122, "Port"), (180, 122, "Ships"), (250, 122, "Tons")),
    *((320, 122, "Ships"), (390, 122, "Tons")),
    *((50, 142, "Leith . . . . . . . . . . . . . . ."), (180, 142, "12"), (250, 142, "1 204")),
    *((320, 142, "3"), (390, 142, "880")),
    *((50, 154, "Newcastle and the"), (56, 166, "lower Tyne"), (180, 166, "7")),
    *((320, 166, "41"), (390, 166, "9 310")),
    *((50, 178, "Hull"), (180, 178, "5"), (250, 178, "96"), (320, 178, "-"), (390, 178, "-")),
    (50, 198, "Source: the harbour books."),
    (50, 230, PROSE),
]
PORT_RULES = [(50, 92, 420, 92), (180, 109, 280, 109), (320, 109, 420, 109)]
PORT_RULES += [(50, 128, 420, 128), (50, 184, 420, 184)]
PORT_BOX = Box(0.09, 0.18, 0.86, 0.37)
PORT_ROWS = [
    ["Port", "Sail", "", "Steam", ""],
    ["", "Ships", "Tons", "Ships", "Tons"],
    ["Leith", "12", "1 204", "3", "880"],
    ["Newcastle and the lower Tyne", "7", "", "41", "9 310"],
    ["Hull", "5", "96", "-", "-"],
]


@pytest.fixture
def typeset(tmp_path):
    def page_of(texts, rules=(), rotation=0):
        with pymupdf.open() as pdf:
            page = pdf.new_page(width=500, height=500)
            for x, y, text in texts:
                page.insert_text((x, y), text, fontsize=10)
            for x0, y0, x1, y1 in rules:
                page.draw_line((x0, y0), (x1, y1), color=(0.7,) * 3, width=0.5)
            page.set_rotation(rotation)
            pdf.save(tmp_path / "page.pdf")
        with open_file(tmp_path / "page.pdf") as document:
            return own_layers(document, 0)[0], document.render(0, 1000)

    return page_of


def rows_of(table):
    rows = [[""] * (max(c.column for c in table.cells) + 1) for _ in range(table.cells[-1].row + 1)]
    for cell in table.cells:
        rows[cell.row][cell.column] = cell.text
    return rows


def spans_of(table):
    return {
        c.text: (c.row_span, c.column_span) for c in table.cells if c.row_span * c.column_span > 1
    }


def layer_of(rows, *, is_leftward=False):
    """As OCR gives it: a line for each row, with its words."""
    lines = []
    for index, row in enumerate(rows):
        words, y = [], 0.1 + 0.024 * index
        for column, text in enumerate(row):
            x = 0.1 + 0.28 * column
            for word in text.split():
                x0, x1 = x, x + 0.008 * length_of(word)
                box = (
                    Box(1 - x1, y, 1 - x0, y + 0.016) if is_leftward else Box(x0, y, x1, y + 0.016)
                )
                words.append(Word(word, box))
                x = x1 + 0.006
        text = join_words([word.text for word in words])
        lines.append(Line(text, Box.around(word.box for word in words), tuple(words)))
    return Layer((Block(tuple(lines)),), Source.OCR, size=(1000, 1000))


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_table_has_its_spans_header_and_caption_whichever_way_it_lies(typeset, rotation):
    layer, grey = typeset(PORTS, PORT_RULES, rotation)
    table = grids.read_table(layer, turned(PORT_BOX, rotation), grey)
    assert rows_of(table) == PORT_ROWS
    assert spans_of(table) == {"Port": (2, 1), "Sail": (1, 2), "Steam": (1, 2)}
    assert (table.header_rows, table.caption) == (2, "Table 2. Vessels entered, by port")
    assert table.grid.turn == -rotation % 360
    assert grids.refill(layer, table, table.grid) == table


@pytest.mark.parametrize(
    "boxes",
    [
        [Box(0.09, 0.05, 0.95, 0.48)],
        [Box(0.09, 0.26, 0.72, 0.34)],
        [Box(0.09, 0.18, 0.58, 0.37), Box(0.62, 0.18, 0.86, 0.37)],
    ],
    ids=["overshoots", "cuts", "halves"],
)
def test_a_detectors_box_is_mended_and_a_persons_is_kept(typeset, boxes):
    layer, grey = typeset(PORTS, PORT_RULES)
    (table,) = grids.read_tables(layer, boxes, grey)
    assert rows_of(table) == PORT_ROWS
    drawn = grids.read_tables(layer, boxes, grey, are_drawn=True)
    assert [table.box for table in drawn] == boxes
    assert rows_of(drawn[0]) != PORT_ROWS


@pytest.mark.parametrize("is_prose", [False, True])
def test_a_box_of_bare_figures_takes_in_their_names_but_no_column_of_prose(typeset, is_prose):
    rows = [["Leith", "12", "204"], ["Hull", "5", "96"], ["Dover", "7", "880"], ["Rye", "1", "15"]]
    rows = [[PROSE[:45] if is_prose else name, *figures] for name, *figures in rows]
    texts = [((30, 260, 320)[k], 100 + 12 * at, rows[at][k]) for at in range(4) for k in range(3)]
    layer, grey = typeset(texts)
    (table,) = grids.read_tables(layer, [Box(0.5, 0.17, 0.7, 0.29)], grey)
    assert rows_of(table) == [row[is_prose:] for row in rows]


def test_a_chart_that_was_taken_for_a_table_has_no_cells_unless_a_person_drew_it(typeset):
    scale = [(50, 100 + 20 * at, str(80 - 20 * at)) for at in range(5)]
    years = [(100 + 60 * at, 195, str(1850 + at)) for at in range(4)]
    caption = (50, 80, "Figure 2. Vessels entered, by port")
    layer, grey = typeset([caption, *scale, *years, (160, 120, "Sail"), (220, 140, "Steam")])
    boxes = [Box(0.09, 0.18, 0.7, 0.4)]
    assert not grids.read_tables(layer, boxes, grey)[0].cells
    assert grids.read_tables(layer, boxes, grey, are_drawn=True)[0].cells
    layer, grey = typeset([caption, *PORTS[2:]], PORT_RULES)
    assert rows_of(grids.read_tables(layer, [PORT_BOX], grey)[0]) == PORT_ROWS


def test_two_tables_in_one_box_are_parted_at_the_second_caption(typeset):
    lower = [(x, y + 150, text.replace("Table 2", "Table 3")) for x, y, text in PORTS[1:-1]]
    rules = PORT_RULES + [(x0, y0 + 150, x1, y1 + 150) for x0, y0, x1, y1 in PORT_RULES]
    layer, grey = typeset(PORTS[:-1] + lower, rules)
    tables = grids.read_tables(layer, [PORT_BOX._replace(y1=0.67)], grey)
    assert [table.caption[:7] for table in tables] == ["Table 2", "Table 3"]
    assert [rows_of(table) for table in tables] == [PORT_ROWS] * 2


def test_pale_rules_hold_wrapped_text_together_and_show_what_spans(typeset):
    texts = [(55, 112, "Port"), (155, 112, "Dues"), (255, 112, "Remarks")]
    texts += [(55, 132, "Leith"), (155, 132, "Light"), (255, 132, "Paid yearly")]
    texts += [(155, 144, "Buoy"), (255, 144, "See Hull"), (155, 164, "Dock"), (255, 164, "None")]
    texts += [(55, 184, "Hull"), (155, 184, "Free")]
    rules = [(50, y, 350, y) for y in (100, 120, 170, 190)] + [(150, 150, 350, 150)]
    rules += [(x, 100, x, 190) for x in (50, 150, 350)] + [(250, 100, 250, 170)]
    layer, grey = typeset(texts, rules)
    table = grids.read_table(layer, WHOLE, grey)
    assert rows_of(table)[1] == ["Leith", "Light Buoy", "Paid yearly See Hull"]
    assert spans_of(table) == {"Leith": (2, 1), "Free": (1, 2)}


def test_a_moved_boundary_refills_the_cells_and_keeps_spans_and_header(typeset):
    layer, grey = typeset(PORTS, PORT_RULES)
    table = grids.read_table(layer, PORT_BOX, grey)
    edges = tuple(sorted((*table.grid.row_edges, 0.314)))
    parted = grids.refill(layer, table, replace(table.grid, row_edges=edges))
    assert [row[0] for row in rows_of(parted)[3:5]] == ["Newcastle and the", "lower Tyne"]
    assert (spans_of(parted), parted.header_rows) == (spans_of(table), 2)


def test_a_skewed_scan_keeps_its_rows():
    rows = [[f"Port {name}", str(10 + n), str(200 + n)] for n, name in enumerate("ABCDEF")]
    turn = cv2.getRotationMatrix2D((0.5, 0.2), 2.2, 1)

    def skewed(box):
        x, y = turn @ (box.x0, box.y0, 1)
        return Box(x, y, x + box.width, y + box.height)

    layer = moved(layer_of(rows), skewed)
    table = grids.read_table(layer, Box(0, 0, 1, 0.4))
    assert rows_of(table) == rows
    assert grids.refill(layer, table, table.grid) == table


@pytest.mark.parametrize(
    ("last", "is_kept"),
    [([(262, "On")], False), ([(170, "I 3"), (262, "On")], False), ([(250, "1 071")], True)],
    ids=["catchword", "signature", "sum"],
)
def test_a_catchword_is_no_row_of_a_table_at_the_foot_of_a_page(typeset, last, is_kept):
    rows = [["Leith", "1 204"], ["Hull", "96"], ["Dover", "880"], ["Bristol", "415"]]
    texts = [(50 + 200 * k, 400 + 14 * at, rows[at][k]) for at in range(4) for k in (0, 1)]
    layer, grey = typeset(texts + [(x, 456, text) for x, text in last])
    (table,) = grids.read_tables(layer, [Box(0.09, 0.77, 0.58, 0.93)], grey)
    assert rows_of(table) == rows + [["", "1 071"]] * is_kept


def test_a_word_list_is_not_taken_for_wrapped_text():
    rows = [["water", "aqua"], ["fire", "ignis"], ["the earth", "terra"], ["air", "aer"]]
    assert rows_of(grids.read_table(layer_of(rows), WHOLE)) == rows


def test_right_to_left_cells_keep_their_order_and_columns_stay_as_printed():
    rows = [["", "عدد السفن", "الحمولة"], ["ميناء جدة 2", "12", "340"], ["ميناء عدن", "7", "95"]]
    table = grids.read_table(layer_of(rows, is_leftward=True), WHOLE)
    assert (rows_of(table), table.header_rows) == ([row[::-1] for row in rows], 1)


def test_unspaced_text_gains_no_spaces_between_its_words_or_lines():
    rows = [
        ["横浜 港", "12", "東京 湾 の 西 側 に ある"],
        ["", "", "大きな 港"],
        ["神戸 港", "7", "関西"],
    ]
    assert rows_of(grids.read_table(layer_of(rows), WHOLE)) == [
        ["横浜港", "12", "東京湾の西側にある大きな港"],
        ["神戸港", "7", "関西"],
    ]


@pytest.mark.parametrize("shares_one_box", [False, True])
def test_rows_without_words_are_counted_off_and_short_ones_are_not_guessed(shares_one_box):
    texts = ["Leith 12 340 5", "Port Glasgow ..... 7 95 1", "Hull 8 2"]
    boxes = [Box(0.1, 0.1 + n / 40, 0.8, 0.12 + n / 40) for n in range(3)]
    lines = (
        [Line("\n".join(texts), Box.around(boxes))] if shares_one_box else map(Line, texts, boxes)
    )
    layer = Layer((Block(tuple(lines)),))
    (table,) = grids.read_tables(layer, [Box(0.1, 0.1, 0.8, 0.2)])
    assert rows_of(table) == [
        ["Leith", "12", "340", "5"],
        ["Port Glasgow", "7", "95", "1"],
        ["Hull", "8 2", "", ""],
    ]
    assert grids.refill(layer, table, table.grid) == table


def test_text_with_no_places_gives_no_cells():
    assert grids.read_tables(Layer.of_text("Leith 12\nHull 7"), [WHOLE]) == (Table(WHOLE),)


@pytest.mark.parametrize("seed", range(30))
def test_any_scatter_of_words_is_kept_whole_in_cells_that_do_not_overlap(seed):
    chance = np.random.default_rng(seed)
    lines = []
    for number in range(chance.integers(1, 60)):
        x, y = chance.integers(0, 12, 2) / 14 + chance.random(2) * (seed % 3) / 50
        box = Box(x, y, x + chance.choice([0, 0.03, 0.1]), y + chance.choice([0, 0.02, 0.02, 0.1]))
        text = f"{chance.choice(['', 'w', 'Word'])}{number}"
        lines.append(Line(text, box, (Word(text, box),)))
    layer = Layer((Block(tuple(lines)),), Source.PDF if seed % 2 else Source.OCR)
    grey = np.full((300, 200), 255, np.uint8)
    grey[chance.integers(0, 300, seed % 7)] = grey[:, chance.integers(0, 200, seed % 5)] = 0
    table = grids.read_table(layer, WHOLE, grey)
    said = [word for cell in table.cells for word in cell.text.split()]
    assert sorted(said) == sorted(line.text for line in lines)
    covered = np.zeros((len(table.grid.row_edges) - 1, len(table.grid.column_edges) - 1), int)
    for c in table.cells:
        covered[c.row + np.arange(c.row_span)[:, None], c.column + np.arange(c.column_span)] += 1
    assert covered.max() == 1
    assert min(np.diff(table.grid.row_edges).min(), np.diff(table.grid.column_edges).min()) > 0
    assert grids.read_tables(layer, [WHOLE], grey)


def part(rows, caption="", *, header_rows=1, top=0.1, foot=0.9, edges=(0.1, 0.5, 0.9)):
    cells = tuple(Cell(r, c, text) for r, row in enumerate(rows) for c, text in enumerate(row))
    grid = Grid(tuple(np.linspace(top, foot, len(rows) + 1)), edges)
    return Table(Box(0.1, top, 0.9, foot), grid, cells, header_rows, caption)


FIRST = part([["Port", "Ships in 1901"], ["Leith", "12"]], "Table 2. Vessels", top=0.5)
REPEATED = [["Port", "Ships in 1901"], ["Hull", "7"]]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (part(REPEATED), True),
        (part(REPEATED, "Table 2 (continued)", top=0.4), True),
        (part(REPEATED, "Продолжение таблицы 2", top=0.4), True),
        (part(REPEATED, "续表", top=0.4), True),
        (part([["Hull", "7"]], header_rows=0), True),
        (part(REPEATED, "Table 3. Vessels"), False),
        (part(REPEATED, "Table 3 (continued)"), False),
        (part(REPEATED, top=0.4), False),
        (part([["Port", "Ships in 1902"], ["Leith", "9"]], "Table 2 (continued)"), False),
        (part([["Hull", "Humber"]], header_rows=0), False),
        (part([["Hull", "7"]], header_rows=0, edges=(0.1, 0.8, 0.9)), False),
    ],
)
def test_a_table_goes_on_over_the_page_only_if_it_is_the_same_one(later, expected):
    assert grids.continues(FIRST, later) is expected


@pytest.mark.parametrize(
    ("captions", "expected"),
    [
        (("Table 2(a). Arrivals", "Table 2(b). Sailings"), False),
        (("TABLE IV-A", "TABLE IV-B"), False),
        (("Table 3—4. Arrivals", "Table 3—5. Sailings"), False),
        (("Table 2 A. Arrivals", "Table 2 B. Sailings"), False),
        (("Table 2(a). Arrivals", "Table 2(a), continued"), True),
        (("Table 2—A list of ships", "Table 2—Continued"), True),
        (("Table 2 (1)", "Table 2 (2)"), True),
    ],
)
def test_the_lettered_parts_of_one_number_are_different_tables(captions, expected):
    assert grids.continues(*(part(REPEATED, caption) for caption in captions)) is expected


def test_joining_drops_repeated_headers_and_nothing_else():
    misread = part([["Port", "Shlps in 1901"], ["Hull", "7"]])
    joined = grids.join([FIRST, misread, part([["Leith", "12"]], header_rows=0)])
    assert rows_of(joined) == [REPEATED[0], ["Leith", "12"], ["Hull", "7"], ["Leith", "12"]]
    assert (joined.header_rows, joined.caption) == (1, "Table 2. Vessels")
