import pytest

from engine.errors import InputError
from engine.reading.text import ENCODINGS, UnclearEncodingError, decode
from tests.support import CASES

POLISH = "Żółta łódź płynęła wzdłuż brzegu, a śnieg sypał się na jej dziób i żagiel. "
GERMAN = "Die Straße führt über die Brücke, und die Bäume stehen schön in Blüte. "


def table(cell):
    return f"file,group\na.pdf,{cell}\n"


def test_one_accent_in_a_table_from_windows_is_read():
    data = (CASES / "reported/windows-1252-misread/ids-1252.csv").read_bytes()
    assert "Muñoz papers" in decode(data).text


@pytest.mark.parametrize(
    ("cell", "encoding"),
    [
        *((cell, "cp1252") for cell in ("Müller", "Città", "£5", "it’s “so”", "Søren på øen")),
        ("Wałęsa", "cp1250"),
        ("Годовой отчёт", "cp1251"),
        ("図書館の年表", "cp932"),
    ],
)
def test_a_short_file_is_read_in_its_windows_code_page(cell, encoding):
    assert decode(table(cell).encode(encoding)).text == table(cell)


@pytest.mark.parametrize(("text", "encoding"), [(POLISH, "iso8859-2"), (GERMAN, "mac-roman")])
@pytest.mark.parametrize("length", [3, 40])
def test_running_text_may_be_in_an_older_code_page(text, encoding, length):
    assert decode((length * text).encode(encoding)).text == length * text


@pytest.mark.parametrize("text", ["l'été à Paris", "Encyclopædia Britannica", "Didot à 12"])
def test_western_words_that_fit_another_code_page_better_are_not_misread(text):
    with pytest.raises(UnclearEncodingError, match="Windows-1252"):
        decode(text.encode("cp1252"))


def test_the_encoding_that_markup_declares_is_believed():
    text = '<html><meta charset="iso-8859-2"><p>śnieg</p></html>'
    assert decode(text.encode("iso8859-2")).text == text
    assert decode(text.encode("iso8859-2"), "cp1252").text == text


def test_a_file_that_reads_two_ways_is_refused_with_both_until_its_encoding_is_named():
    data = table("Muñoz papers").encode("cp1252")
    with pytest.raises(UnclearEncodingError, match=r"“Muńoz” \(Windows-1250\) or “Muñoz” \("):
        decode(data)
    assert decode(data, "windows-1252").text == table("Muñoz papers")


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("named", ENCODINGS)
def test_naming_an_encoding_does_not_garble_unicode(saved_as, named):
    assert decode("Muñoz".encode(saved_as), named).text == "Muñoz"


@pytest.mark.parametrize(
    ("named", "reason"),
    [("klingon", "no encoding"), ("hex", "no encoding"), ("utf-8", "not valid")],
)
def test_a_wrong_name_is_refused(named, reason):
    with pytest.raises(InputError, match=reason):
        decode(GERMAN.encode("cp1252"), named)
