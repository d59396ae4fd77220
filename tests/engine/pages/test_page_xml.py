import pytest
from lxml import etree

from engine.errors import InputError
from engine.geometry import Box
from engine.pages.findings import FIRST_KINDS, Kind
from engine.pages.page_xml import read_regions, write_page
from engine.text.formats.page_xml_writer import NAMESPACE
from tests.support import CORPUS

REGIONS = {Kind.FOOTNOTE: [Box(0.1, 0.8, 0.9, 0.95)], Kind.TABLE: [Box(0, 0.1, 1, 0.5)]}
OUTLINE = '<Coords points="100,1600 900,1650 850,1900"/>'


def page_xml(regions, size='imageWidth="1000" imageHeight="2000"'):
    page = f'<Page imageFilename="C:\\scans\\7.tif" {size}>{regions}</Page>'
    return f'<PcGts xmlns="{NAMESPACE.replace("2019", "2013")}">{page}</PcGts>'.encode()


def test_written_page_has_the_schemas_parts_in_its_order_and_reads_back():
    data = write_page("Œ <&>\x0c.tif", 1000, 2000, REGIONS, {Kind.TABLE: [0.75]}, "predicted")
    elements = list(etree.fromstring(data).iter())
    assert [one.tag.removeprefix(f"{{{NAMESPACE}}}") for one in elements] == [
        *("PcGts", "Metadata", "Creator", "Created", "LastChange", "Comments"),
        *("Page", "TextRegion", "Coords", "TableRegion", "Coords"),
    ]
    assert elements[-3].attrib == {"points": "100,1600 900,1600 900,1900 100,1900"}
    assert elements[-1].get("conf") == "0.7500"
    assert read_regions(data) == ("Œ <&>\ufffd.tif", REGIONS, True)


@pytest.mark.parametrize(
    "region",
    [
        f'<TextRegion type="footnote-continued">{OUTLINE}</TextRegion>',
        f'<TextRegion custom="order {{i:1;}} structure {{type:footnote;}}">{OUTLINE}</TextRegion>',
        '<TextRegion type="footnote"><Coords><Point x="100" y="1600"/><Point x="900" y="1900"/>'
        "</Coords></TextRegion>",
    ],
)
def test_footnotes_are_read_as_each_editor_marks_them(region):
    data = page_xml(f'<TextRegion type="marginalia">{OUTLINE}</TextRegion>{region}')
    assert read_regions(data) == ("7.tif", REGIONS | {Kind.TABLE: []}, False)


@pytest.mark.parametrize(
    ("region", "boxes"),
    [
        (f"<MapRegion>{OUTLINE}</MapRegion>", REGIONS[Kind.FOOTNOTE]),
        (f"<GraphicRegion>{OUTLINE}</GraphicRegion>", REGIONS[Kind.FOOTNOTE]),
        (f'<GraphicRegion type="decoration">{OUTLINE}</GraphicRegion>', []),
        (f"<TextRegion>{OUTLINE}</TextRegion>", "unknown"),
    ],
)
def test_only_a_file_that_marks_graphics_speaks_of_illustrations(region, boxes):
    assert read_regions(page_xml(region)).boxes.get(Kind.ILLUSTRATION, "unknown") == boxes


def test_our_own_file_can_say_that_a_page_has_no_illustration():
    data = write_page("a.tif", 10, 10, dict.fromkeys(Kind, ()), predicted_absent=[Kind.TABLE])
    assert read_regions(data).boxes == {Kind.FOOTNOTE: [], Kind.ILLUSTRATION: []}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"<alto><Page/></alto>", "not PAGE-XML"),
        (page_xml("")[:-9], "cut short"),
        (page_xml("", 'imageWidth="0" imageHeight="9"'), "imageWidth"),
        (page_xml("<TableRegion/>"), "Line 1: this region has no outline"),
        (b'<!DOCTYPE a [<!ENTITY e "x">]>' + page_xml("&e;"), "entities"),
    ],
)
def test_faulty_file_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_regions(data)


@pytest.mark.corpus
def test_published_ground_truth_is_read():
    files = sorted((CORPUS / "pages" / "page-xml").glob("*.xml"))
    found = [read_regions(file.read_bytes()) for file in files]
    assert all(
        file.with_name(name).is_file() for file, (name, *_) in zip(files, found, strict=True)
    )
    assert [[len(boxes[kind]) for kind in FIRST_KINDS] for _, boxes, _ in found] == [
        [2, 0],
        [1, 0],
        [0, 2],
    ]
