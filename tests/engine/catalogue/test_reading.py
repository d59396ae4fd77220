"""Records as other catalogues write them."""

import pymarc
import pytest

from engine.catalogue.reading.files import read_records, read_xml
from engine.catalogue.titles import plainly_differ
from engine.errors import InputError
from tests.engine.catalogue.samples import marc_record

BOOK = marc_record(
    "001 991",
    f"008 {'850101s1902':35}ger d",
    "020  $a0306406152 (pbk.) :$c12 M",
    "1001 $aMüller, Jürgen K.,$d1850-1920,$eauthor.",
    "24514$aDie Häfen.$nBand 2 /$beine Studie /$cvon Jürgen Müller.",
    "260  $aKiel :$bHafenverlag,$c[MCMII]",
    "300  $a12 p.",
    "7001 $aRoe, John,$etranslator.",
    "7102 $aPrussia.$bHafenamt.",
    "85640$uhttps://example.org/files/h%C3%A4fen.pdf?sequence=1",
)
VALUES = {
    "isbn": "0306406152",
    "catalogue_id": "991",
    "title": "Die Häfen. Band 2",
    "subtitle": "eine Studie",
    "authors": "Müller, Jürgen K., 1850-1920",
    "organisation": "Prussia. Hafenamt",
    "place": "Kiel",
    "publisher": "Hafenverlag",
    "year": "1902",
    "language": "ger",
}
ISO, XML = BOOK.as_marc(), pymarc.record_to_xml(BOOK, namespace=True)
UNDECLARED = ISO[:9] + b" " + ISO[10:]


def in_other_bytes(umlauts):
    """A letter keeps its two bytes, so that the directory holds."""
    return UNDECLARED.replace("ü".encode(), umlauts[0]).replace("ä".encode(), umlauts[1])


@pytest.mark.parametrize(
    "data",
    [
        ISO,
        b"\xef\xbb\xbf" + ISO + b"\r\n\x1a",
        UNDECLARED,
        in_other_bytes([b"\xe8u", b"\xe8a"]),
        XML,
        pymarc.record_to_xml(BOOK).decode().encode("utf-16"),
        b"<OAI-PMH><record><metadata>" + XML + b"</metadata></record></OAI-PMH>",
    ],
    ids=["ISO 2709", "Windows", "undeclared UTF-8", "MARC-8", "XML", "UTF-16", "OAI-PMH"],
)
def test_marc_reads_the_same_however_it_was_saved(data):
    (record,) = read_records(data)
    assert record.values == VALUES
    assert record.unused == {"300", "names in the role translator"}


def test_marc_in_a_windows_code_page_needs_its_encoding_named():
    data = in_other_bytes([b"\xfce", b"\xe4e"])
    assert "Name its encoding" in read_records(data)[0].fault
    assert read_records(data, "cp1252")[0].values["title"] == "Die Häefen. Band 2"


def test_a_broken_marc_record_fails_alone():
    records = read_records(ISO + ISO[:90] + ISO[99:] + ISO + ISO[:70])
    assert [bool(one.fault) for one in records] == [False, True, False, True]
    assert records[2].values == VALUES


def test_mods():
    (record,) = read_records(b"""<mods xmlns="http://www.loc.gov/mods/v3">
        <titleInfo type="translated"><title>Gezeiten</title></titleInfo>
        <titleInfo><nonSort>The</nonSort><title>tides</title><subTitle>a study</subTitle>
        </titleInfo>
        <name><namePart type="given">Ana</namePart><namePart type="family">Pardo</namePart></name>
        <name><namePart>Roe, J.</namePart><role><roleTerm>ths</roleTerm></role></name>
        <originInfo><dateIssued>1902-03</dateIssued></originInfo><genre>article</genre>
        <relatedItem type="host"><titleInfo><title>Harbour Review</title></titleInfo>
          <identifier type="issn">0317-8471</identifier>
          <identifier type="doi">10.1000/1</identifier>
        </relatedItem></mods>""")
    assert record.values == {
        **{"title": "The tides", "subtitle": "a study", "authors": "Pardo, Ana"},
        **{"date": "1902-03", "journal": "Harbour Review", "issn": "0317-8471"},
    }
    assert (record.keys.dois, record.unused) == ([], {"genre", "names in the role ths"})


def test_dublin_core_as_a_repository_gives_it():
    (record,) = read_records(b"""<r xmlns:dc="http://purl.org/dc/elements/1.1/">
        <dc:title>Tides</dc:title><dc:creator>Doe, J.</dc:creator><dc:creator>Roe, J.</dc:creator>
        <dc:date>2015-06-01T10:00:00Z</dc:date><dc:date>1902</dc:date><dc:type>Book</dc:type>
        <dc:rights>info:eu-repo/semantics/openAccess</dc:rights>
        <dc:identifier>https://doi.org/10.1000/182</dc:identifier></r>""")
    assert record.values == {
        **{"title": "Tides", "authors": "Doe, J. | Roe, J.", "date": "1902"},
        "doi": "https://doi.org/10.1000/182",
    }


@pytest.mark.parametrize(
    ("data", "refusal"),
    [
        (XML[:-20], "broken or cut short"),
        (b"<html><p>Log in</p></html>", "no MARCXML, MODS or Dublin Core"),
        (b"=LDR  00000nam", "MarcEdit"),
    ],
)
def test_a_file_that_holds_no_records_says_why(data, refusal):
    with pytest.raises(InputError, match=refusal):
        read_records(data)


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ("THE TIDES OF NORTHERN HARBOURS", False),
        ("Tides of northern harbours: a study of their moorings and dues", False),
        ("Northern harbours, tides of", False),
        ("Tidcs of northem harbors", False),
        ("Приливы северных гаваней", False),
        ("Annual report of the mining company", True),
        ("A history of the northern railway", True),
    ],
)
def test_titles_differ_only_plainly(other, differs):
    assert plainly_differ("The tides of northern harbours", other) == differs


@pytest.mark.parametrize(
    "copy",
    [
        '<originInfo eventType="digitization"><dateIssued>2009</dateIssued>',
        "<originInfo><edition>[Electronic ed.]</edition><dateIssued>2009</dateIssued>",
        "<originInfo><dateCaptured>2009</dateCaptured>",
    ],
)
def test_neither_the_scanning_library_nor_an_unknown_name_is_a_works_origin(copy):
    imprint = "<place><placeTerm>{}</placeTerm></place><publisher>{}</publisher></originInfo>"
    own = "<originInfo><dateIssued>1712</dateIssued><dateCaptured>2009</dateCaptured>"
    origins = copy + imprint.format("Halle", "Library") + own + imprint.format("[S.l.]", "[s.n.]")
    assert read_xml(f"<mods>{origins}</mods>".encode())[0].values == {"date": "1712"}
