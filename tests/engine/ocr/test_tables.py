import pytest

from engine.errors import InputError
from engine.ocr.conditions import read_conditions
from engine.ocr.timings import read_timings


def test_conditions_take_the_strategys_names_and_keep_the_teams_own():
    table = b"File name;DPI;Color mode;Ink\nscans\\a.tif;300;;red\n"
    assert read_conditions(table).rows == {"scans/a.tif": {"resolution": "300", "ink": "red"}}


def test_timings_take_decimal_commas_and_leave_empty_cells_untimed():
    assert read_timings(b"output;cpu_seconds\na.txt;1,5\nb.txt;\n").rows == {"a.txt": 1.5}


def test_a_cell_that_is_no_time_leaves_its_page_untimed_and_is_listed():
    table = read_timings(b"page,seconds,Host\na,n/a,x\nb,2,x\nc,-1,x\nd,,x\n")
    assert table.rows == {"b": 2}
    assert table.notes[0].endswith(": a (line 2, “n/a”), c (line 4, “-1”), d (line 5, empty).")
    assert table.notes[1] == "Columns not used: Host."


@pytest.mark.parametrize(
    ("read", "table", "reason"),
    [
        (read_conditions, b"page\na\n", "columns of conditions"),
        (read_conditions, b"page,font\na,x\nA,y\n", "Line 3.*also on line 2"),
        (read_conditions, b"page,font\n,x\n", "Line 2.*names no page"),
        (read_conditions, b"page,font\na," + b"x" * 201, "Line 2.*Shorten"),
        (read_conditions, b"id,name,problem,conditions\n1,a,,[1]\n", "Line 2.*its own column"),
    ],
)
def test_a_wrong_table_is_refused_with_the_cause(read, table, reason):
    with pytest.raises(InputError, match=reason):
        read(table)


def test_one_value_typed_in_two_ways_is_one_value():
    first, second = read_conditions(b"page,dpi,paper\na,300,Grey\nb,300.0,grey\n").rows.values()
    assert first == second == {"resolution": "300", "paper": "Grey"}
