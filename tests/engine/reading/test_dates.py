import pytest

from engine.errors import InputError
from engine.reading.dates import year_in

YEARS = {
    1900: ["1900", "c. 1900", "c1900", "ca. 1900?", "©1900", "1,900", "1 900", "1900,0", "१९००"],
    1712: ["[1712]", "1712-1715", "1712/13", "1721 [i.e. 1712]", "M.DCC.XII.", "Anno mdccxii"],
    1878: ["1878-01-03", "1878-01-03 00:00:00", "3.1.1878", "01/03/1878", "3 Jan 1878", "18780103"],
    1499: ["MCDXCIX", "MCCCCLXXXXVIIII"],
    1979: ["1399 [1979]", "5740 [1979 or 1980]"],
    868: ["868", "[c. 868]"],
}


@pytest.mark.parametrize(("date", "year"), [(d, y) for y, dates in YEARS.items() for d in dates])
def test_a_library_date_gives_its_year(date, year):
    assert year_in(date) == year


@pytest.mark.parametrize(
    "date", ["n.d.", "18--", "[187-?]", "3/1/78", "78", "0", "43101", "5784", "M", ""]
)
def test_a_date_without_a_whole_year_is_refused_by_name(date):
    with pytest.raises(InputError, match="gives no year"):
        year_in(date)
