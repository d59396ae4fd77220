"""Each format is read back with a library that had no part in writing it."""

import io
from dataclasses import replace
from unittest.mock import ANY

import pymarc
import pymods
import pytest
from lxml import etree

from engine.catalogue.description import MEDIA_TYPES
from engine.catalogue.languages import nonfiling_length
from engine.catalogue.standards import STANDARDS
from engine.reading.formats import IMAGE_FORMATS
from tests.engine.catalogue.samples import ARTICLE, BARE, FULL

THESIS_URI = "http://purl.org/coar/resource_type/c_46ec"


def written(standard, *descriptions):
    return io.BytesIO(b"".join(STANDARDS[standard].chunks(descriptions)))


def marc(described):
    (record,) = pymarc.parse_xml_to_array(written("marcxml", described), strict=True)
    return record


def lines(record, *tags):
    return [str(field) for field in record.get_fields(*tags)]


def dublin_core(described):
    parser = etree.XMLParser()
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=pymods.DCRecord))
    (record,) = etree.parse(written("dc", described), parser).getroot()
    assert record.tag == "{http://www.openarchives.org/OAI/2.0/oai_dc/}dc"
    return lambda name: record.get_element(f"{{http://purl.org/dc/elements/1.1/}}{name}")


def test_marc_has_each_value_in_its_field():
    record = marc(FULL)
    assert (record.title, record.isbn, record.pubyear) == (FULL.title, FULL.isbn, "1902")
    assert record["008"].data == "240309s1902    xx |||||o|||||||| ||ger d"
    assert [len(record[tag].data) for tag in ("006", "007", "008")] == [18, 14, 40]
    assert lines(record, "035", "041", "100", "245", "502", "655", "700", "852") == [
        r"=035  \\$a(XX-Ex)MS 0042/b",
        r"=041  \\$ager",
        r"=100  1\$81\p$aDoe, Jane$eauthor$4aut",
        r"=245  14$aDie Gezeiten & <Häfen>$h[electronic resource].",
        r"=502  \\$bPhD$cExample University",
        r"=655  \7$83\p$athesis$2marcgt",
        rf"=655  \7$83\p$athesis$2coarrt$0{THESIS_URI}",
        r"=655  \7$83\p$aThesis$2local",
        r"=700  1\$81\p$aRoe, John$eauthor$4aut",
        r"=852  \\$aXX-Ex$jMS 0042/b",
    ]


def mods_texts(described, path):
    return [one.text for one in etree.parse(written("mods", described)).iterfind(f".//{path}")]


def test_a_record_is_numbered_by_its_uuid_and_the_librarys_code():
    assert lines(marc(FULL), "001", "003", "040") == [
        f"=001  {FULL.uuid}",
        "=003  XX-Ex",
        r"=040  \\$aXX-Ex$beng$cXX-Ex",
    ]
    assert lines(marc(BARE), "001", "003", "040") == [f"=001  {BARE.uuid}"]
    assert mods_texts(FULL, "{*}recordIdentifier[@source='XX-Ex']") == [str(FULL.uuid)]
    assert f"urn:uuid:{FULL.uuid}" in dublin_core(FULL)("identifier")


@pytest.mark.parametrize(
    ("number", "code", "fields"),
    [
        ("991", "DLC", [r"=035  \\$a(DLC)991", r"=852  \\$aDLC$j991"]),
        ("991", "", [r"=852  \\$j991"]),
        ("(OCoLC)5", "DLC", [r"=035  \\$a(OCoLC)5", r"=852  \\$aDLC$j(OCoLC)5"]),
        ("(2) MS 4", "", [r"=852  \\$j(2) MS 4"]),
        ("", "DLC", []),
    ],
)
def test_a_system_number_always_says_whose_it_is(number, code, fields):
    described = replace(BARE, catalogue_id=number, organisation_code=code)
    assert lines(marc(described), "035", "852") == fields


def test_the_checksum_by_which_earlier_records_are_matched_stays_in_its_place():
    assert lines(marc(BARE), "024") == [rf"=024  8\$a{BARE.sha256}$qSHA-256"]
    assert mods_texts(BARE, "{*}identifier[@type='sha256']") == [BARE.sha256]
    assert f"sha256:{BARE.sha256}" in dublin_core(BARE)("identifier")


def test_an_address_is_online_access_only_if_it_shows_the_pages():
    file, url = r"=856  \\$fbox 4/0042.pdf$qapplication/pdf", FULL.url
    record_only = replace(FULL, url_shows_pages=False)
    assert lines(marc(BARE), "856") == [file]
    assert lines(marc(FULL), "856") == [f"=856  40$u{url}", file]
    assert lines(marc(record_only), "856") == [f"=856  42$3Record only$u{url}", file]
    assert mods_texts(FULL, "{*}location/{*}url[@access='object in context']") == [url]
    assert mods_texts(record_only, "{*}url[@access]") == []
    assert mods_texts(record_only, "{*}location/{*}url[@displayLabel='Record only']") == [url]
    assert mods_texts(BARE, "{*}location") == []
    assert url in dublin_core(FULL)("identifier")


@pytest.mark.parametrize("standard", STANDARDS.values(), ids=STANDARDS)
def test_a_record_without_a_path_has_no_empty_element(standard):
    root = etree.fromstring(b"".join(standard.chunks([replace(BARE, path="")])))
    assert root.xpath("//*[not(*)][not(normalize-space())] | //*[@tag='856']") == []


@pytest.mark.parametrize(
    ("title", "field", "parts"),
    [
        ("The tides: a study: 2", "04$aThe tides$ba study: 2", ["The ", "tides", "a study: 2"]),
        ("Marées : étude", "00$aMarées$bétude", ["Marées", "étude"]),
        ("潮汐：研究", "00$a潮汐$b研究", ["潮汐", "研究"]),
        ("Tides at 10:30", "00$aTides at 10:30", ["Tides at 10:30"]),
        ("A: the first letter", "00$aA$bthe first letter", ["A", "the first letter"]),
        (": tides:", "00$a: tides:", [": tides:"]),
        ("", "05$a[The log.pdf]", ["The ", "log.pdf"]),
    ],
)
def test_a_subtitle_stands_apart_from_its_title(title, field, parts):
    described = replace(BARE, title=title, name="The log.pdf", language="en")
    ending = "$h[electronic resource]"
    field = field.replace("$b", f"{ending} :$b") if "$b" in field else field + ending
    assert lines(marc(described), "245") == [f"=245  {field}."]
    assert mods_texts(described, "{*}titleInfo/*") == parts
    assert dublin_core(described)("title") == [title or "[The log.pdf]"]


@pytest.mark.parametrize(
    ("given", "indicator", "parts"),
    [
        ("Doe, Jane", "1", {"a": "Doe, Jane"}),
        ("J.R. O’Doe-Roe", "1", {"a": "O’Doe-Roe, J.R."}),
        ("John Q. Roe Jr.", "1", {"a": "Roe, John Q.", "c": "Jr."}),
        ("Roe, John, 1850-1920", "1", {"a": "Roe, John", "d": "1850-1920"}),
        ("Roe, J. Quincy", "1", {"a": "Roe, J. Quincy"}),
        ("John Roe, Jr.", "1", {"a": "Roe, John", "c": "Jr."}),
        ("Plato", "0", {"a": "Plato"}),
    ],
)
def test_a_name_files_under_its_surname(given, indicator, parts):
    described = replace(BARE, authors=[given])
    field = marc(described)["100"]
    assert field.indicator1 == indicator
    assert dict(field.subfields) == parts | {"e": "author", "4": "aut"}
    assert ", ".join(mods_texts(described, "{*}namePart")) == ", ".join(parts.values())
    assert dublin_core(described)("creator") == [", ".join(parts.values())]


@pytest.mark.parametrize(
    ("title", "subtitle", "parts"),
    [
        ("Tides: a study", "A Study", ["Tides", "A Study"]),
        ("Tides – a studv of harbours", "A study of harbours", ["Tides", "A study of harbours"]),
        ("Tides A study", "A study", ["Tides", "A study"]),
        ("TIDES A STUDY", "A study", ["TIDES A STUDY"]),
        ("Tides: a study of ports", "A study", ["Tides", "a study of ports"]),
        ("Tides", "Tides", ["Tides"]),
        ("Tides: part 1", "Part 2", ["Tides: part 1", "Part 2"]),
        ("", "A study", ["0042.pdf"]),
    ],
)
def test_a_subtitle_that_the_title_holds_is_not_said_twice(title, subtitle, parts):
    assert mods_texts(replace(BARE, title=title, subtitle=subtitle), "{*}titleInfo/*") == parts


def test_an_article_has_its_imprint_journal_and_bodies_in_each_format():
    record = marc(ARTICLE)
    assert (record.leader[6:8], record["008"].data[6:15]) == ("aa", "e19020324")
    assert lines(record, "022", "046", "100", "110", "264", "540", "710", "773") == [
        r"=046  \\$k1902-03-24$2edtf",
        r"=100  1\$aBerg, Jan van der$eauthor$4aut",
        r"=264  \1$aLeith :$bQuay Press,$c1902",
        rf"=540  \\$a{ARTICLE.rights}$uhttps://creativecommons.org/licenses/by/4.0/",
        r"=710  2\$aHarbour Board$eauthor$4aut",
        r"=710  2\$aMinistry of Ports$eissuing body$4isb",
        r"=773  0\$7nnas$tHarbour Review$x0317-8471",
    ]
    assert mods_texts(ARTICLE, "{*}originInfo//*") == [ANY, "Leith", "Quay Press", "1902-03-24"]
    assert mods_texts(ARTICLE, "{*}namePart[@type='family']") == ["Berg"]
    assert mods_texts(ARTICLE, "{*}relatedItem/{*}identifier") == ["0317-8471"]
    texts = dublin_core(ARTICLE)
    assert (texts("title"), texts("publisher")) == (["The tides: a study"], ["Quay Press"])
    assert texts("relation") == ["Harbour Review", "urn:issn:0317-8471"]


@pytest.mark.parametrize(
    ("genre", "leader", "fixed", "content", "kind"),
    [
        ("map", "em", "s1902    xx |||||| a  |o | ||", "cri", "cartographic"),
        ("sheet-music", "cm", "s1902    xx |||||o|||||||| | ", "ntm", "notated music"),
        ("newsletter", "as", "u1902uuuuxx uu p|o||||||   ||", "txt", "text"),
    ],
)
def test_maps_music_and_serials_are_coded_as_such(genre, leader, fixed, content, kind):
    described = replace(BARE, genre=genre, year="1902", issn="0317-8471")
    record = marc(described)
    assert (record.leader[6:8], record["008"].data) == (leader, f"240309{fixed}und d")
    assert (len(fixed), record["336"]["b"], record["022"]["a"]) == (29, content, "0317-8471")
    assert mods_texts(described, "{*}typeOfResource") == [kind]


def test_a_body_is_the_main_entry_only_of_its_own_affairs():
    minutes = replace(BARE, title="Minutes", organisation="Harbour Board", genre="minutes")
    assert (marc(minutes)["110"]["a"], marc(minutes)["245"].indicator1) == ("Harbour Board", "1")
    assert lines(marc(replace(minutes, genre="fiction")), "110") == []
    assert len(lines(marc(replace(minutes, authors=["Harbour Board"])), "110", "710")) == 1


def test_marc_links_only_machine_made_fields_to_their_provenance():
    assert lines(marc(FULL), "500", "883") == [
        r"=500  \\$82\p$aFootnotes on pages 2-4, 9 of the digital copy.",
        r"=500  \\$aTables on page 5 of the digital copy.",
        r"=883  0\$81\p$aPressmark title-page-1$c0.75$d20240310",
        r"=883  1\$82\p$aPressmark layout-3",
        r"=883  0\$83\p$aPressmark combined-2$c0.90",
    ]


def test_a_document_of_which_nothing_is_known_is_named_for_its_file():
    record = marc(BARE)
    assert lines(record, "100", "245", "264", "655", "883") == [
        "=245  00$a[0042.pdf]$h[electronic resource]."
    ]
    assert record["008"].data == "240309nuuuuuuuuxx |||||o|||||||| ||und d"
    assert next(pymods.MODSReader(written("mods", BARE))).titles == ["0042.pdf"]
    assert dublin_core(BARE)("title") == ["[0042.pdf]"]


def test_marc_survives_conversion_to_iso_2709_with_the_longest_notes():
    long = replace(FULL, abstract="ज्वार भाटा " * 900 + "अंत", tables=range(1, 9000, 2), year="987")
    record = next(pymarc.MARCReader(marc(long).as_marc()))
    assert " ".join(field["a"] for field in record.get_fields("520")) == long.abstract
    assert record["008"].data[6:11] == "s0987"


@pytest.mark.parametrize(
    ("code", "fixed", "fields"),
    [
        ("fra", "fre", [r"=041  \\$afre"]),
        ("hi", "hin", [r"=041  \\$ahin"]),
        ("cmn", "chi", [r"=041  \\$achi", r"=041  \7$acmn$2iso639-3"]),
        ("xx", "und", [r"=546  \\$axx"]),
    ],
)
def test_languages_get_the_codes_that_marc_uses(code, fixed, fields):
    record = marc(replace(BARE, language=code))
    assert (record["008"].data[35:38], lines(record, "041", "546")) == (fixed, fields)


@pytest.mark.parametrize(
    ("title", "language", "skipped"),
    [
        ("The tides", "en", 4),
        ("“The ‘tides’”", "en", 6),
        ("“Tides”", "en", 0),
        ("Theory", "en", 0),
        ("The", "en", 0),
        ("A. Quay's log", "en", 0),
        ("Die hard", "en", 0),
        ("L’été", "fr", 2),
        ("'t Haventje", "nl", 3),
        ("The tides", "", 4),
    ],
)
def test_an_opening_article_is_not_filed(title, language, skipped):
    assert nonfiling_length(title, language) == skipped


def test_a_misprinted_isbn_is_marked():
    misprinted = replace(BARE, isbn="9780306406158")
    assert lines(marc(misprinted), "020") == [r"=020  \\$z9780306406158"]
    assert etree.parse(written("mods", misprinted)).find(".//*[@invalid]").text == misprinted.isbn


def test_a_librarys_own_genre_is_a_local_term():
    assert lines(marc(replace(BARE, genre="Sermon")), "655") == [r"=655  \7$aSermon$2local"]


def test_mods_has_each_value_in_its_element():
    record = next(pymods.MODSReader(written("mods", FULL)))
    assert [part.text for part in record.find("{*}titleInfo")] == ["Die ", "Gezeiten & <Häfen>"]
    assert [(name.text, name.role.text) for name in record.names] == [
        ("Doe, Jane", "author"),
        ("Roe, John", "author"),
        ("Example University", "degree granting institution"),
    ]
    assert [(one.text, one.authority, one.uri) for one in record.genre] == [
        ("thesis", "marcgt", None),
        ("thesis", "coarrt", THESIS_URI),
        ("Thesis", "local", None),
    ]
    assert record.dates[0].text == "1902"
    assert record.language[0].code == "ger"
    assert [subject.text for subject in record.subjects] == FULL.keywords
    identifiers = {one.type: one.text for one in record.identifiers}
    assert (identifiers["local"], identifiers["doi"]) == ("MS 0042/b", "10.1000/182")
    assert record.findtext(".//{*}recordOrigin") == (
        "Machine-generated and not checked: authors (Pressmark title-page-1, confidence 0.75); "
        "genre (Pressmark combined-2, confidence 0.90); footnotes in part (Pressmark layout-3)."
    )


def test_dublin_core_has_each_value_in_its_element():
    texts = dublin_core(FULL)
    assert (texts("title"), texts("creator")) == ([FULL.title], ["Doe, Jane", "Roe, John"])
    assert (texts("date"), texts("language")) == (["1902"], ["ger"])
    assert texts("type") == ["Text", "Thesis", THESIS_URI]
    assert texts("identifier")[:3] == ["MS 0042/b", "doi:10.1000/182", "urn:isbn:9780306406157"]
    assert texts("description")[-1].startswith("Machine-generated and not checked: authors")


@pytest.mark.parametrize("standard", STANDARDS)
def test_characters_that_xml_forbids_are_replaced_and_joiners_kept(standard):
    odd = replace(BARE, catalogue_id="a\x00\x0c\ud800\uffff]]>क्\u200dष")
    assert "a\ufffd\ufffd\ufffd\ufffd]]>क्\u200dष" in etree.parse(written(standard, odd)).xpath(
        "//text()"
    )


@pytest.mark.parametrize("standard", STANDARDS)
def test_records_are_sent_before_the_last_is_described(standard):
    waiting = iter([FULL] * 1000)
    next(STANDARDS[standard].chunks(waiting))
    assert len(list(waiting)) > 900


def test_every_format_that_is_read_has_a_media_type():
    assert MEDIA_TYPES.keys() == {"PDF", *IMAGE_FORMATS}
