"""All the XML that we write is valid. Each test also shows that its validator can object."""

import io
import shutil
import subprocess
from dataclasses import replace

import pymarc
import pytest
from lxml import etree

from engine.catalogue.description import Provenance
from engine.catalogue.standards import STANDARDS
from engine.genre.vocabulary import GENRES
from engine.geometry import Box
from engine.ocr.page_lines import PageLines, PlacedLine
from engine.ocr.synthesis.planning import plan_set
from engine.ocr.synthesis.printing import print_page
from engine.ocr.synthesis.recipe import Recipe
from engine.ocr.truth_xml import write_truth
from engine.pages.findings import Kind
from engine.pages.page_xml import write_page
from engine.records.suggestion import FIELD_LABELS
from tests.engine.catalogue.samples import ARTICLE, BARE, FULL
from tests.schemas import mods_schema, oai_dc_schema, page_schema
from tests.support import require

DESCRIPTIONS = [
    FULL,
    BARE,
    replace(FULL, title="The tides: a study", authors=["J. Doe, Jr., 1850-1920"]),
    replace(FULL, abstract="ज्वार " * 900, catalogue_id="a\x00]]>", organisation_code=""),
    *(replace(BARE, language=code, isbn="0306406153") for code in ("cmn", "xx")),
    *(replace(ARTICLE, genre=genre, authors=[]) for genre in [*GENRES, "Sermon"]),
    replace(ARTICLE, title="Why tides?", subtitle="", issn="0317-8472", journal=""),
    *(
        replace(one, machine_made=dict.fromkeys(FIELD_LABELS, Provenance("titles-1", 0.9)))
        for one in (ARTICLE, FULL)
    ),
]


def written(standard):
    return b"".join(STANDARDS[standard].chunks(DESCRIPTIONS))


def assert_valid(schema, root):
    schema.assertValid(root)
    root[0].tag += "Misspelt"
    assert not schema.validate(root)


def test_marcxml_has_only_the_fields_indicators_and_subfields_of_marc_21(tmp_path):
    """No package that we know ships MARC21slim.xsd, which says nothing of these."""
    program = require(shutil.which("marcvalidate"), "libmarc-schema-perl")

    def faults(records):
        (file := tmp_path / "records.xml").write_bytes(records)
        command = [program, "--type", "XML", file]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return {tuple(line.split("\t")[1:]) for line in lines.splitlines()}

    assert faults(written("marcxml")) == set()
    wrong = written("marcxml").replace(b'tag="100" ind1="1"', b'tag="100" ind1="7"')
    assert faults(wrong) == {("100", "unknown first indicator", "7")}


def test_marclint_finds_nothing(tmp_path):
    program = require(shutil.which("marclint"), "libmarc-lint-perl")

    def warnings(records):
        parsed = pymarc.parse_xml_to_array(io.BytesIO(records))
        (file := tmp_path / "records.mrc").write_bytes(b"".join(one.as_marc() for one in parsed))
        said = subprocess.run([program, "--quiet", file], capture_output=True, check=True).stdout
        return said.decode(errors="replace").split()[-3:-1]

    # It knows "Das" for an article, and not "Die".
    records = written("marcxml").replace(b"Die Gezeiten", b"Das Gezeiten")
    assert warnings(records) == [str(len(DESCRIPTIONS)), "0"]
    assert warnings(records.replace(b"] :<", b"]<"))[1] != "0"


def test_mods():
    assert_valid(mods_schema(), etree.fromstring(written("mods")))


def test_dublin_core():
    schema, records = oai_dc_schema(), etree.fromstring(written("dc"))
    assert len(records) == len(DESCRIPTIONS)
    for record in records:
        assert_valid(schema, record)


@pytest.mark.parametrize(
    "regions",
    [
        {Kind.ILLUSTRATION: [Box(0, 0, 1, 1)]},
        {},
        {Kind.FOOTNOTE: [Box(-0.1, 0.8, 1.1, 0.9)] * 2, Kind.TABLE: [Box(0, 0.1, 1, 0.5)]},
    ],
)
def test_page_xml_of_footnotes_and_tables(regions):
    data = write_page("Œ <&>\x0c.tif", 1000, 2000, regions, {Kind.TABLE: [1.0]}, "guessed", "MS 4")
    assert_valid(page_schema(), etree.fromstring(data))


@pytest.mark.parametrize("changes", [{}, {"columns": [2], "skews": [5], "sizes": [10.5]}])
def test_page_xml_of_a_synthetic_page(changes):
    recipe = Recipe(languages=["hin"], page_size="a5", dpis=[75], **changes)
    page = print_page(recipe, plan_set(recipe).pages[0])
    assert_valid(page_schema(), etree.fromstring(page.page_xml))


@pytest.mark.parametrize("count", [0, 3])
def test_ground_truth_as_page_xml(count):
    lines = [
        PlacedLine("Ebbe & <Fluth>", Box(0, 0, 1, 0.1)),
        PlacedLine("\x01"),
        PlacedLine("a", None, 1),
    ]
    made = write_truth(PageLines(tuple(lines[:count]), turn=270), "1.png", (60, 90), "Version 2")
    assert_valid(page_schema(), etree.fromstring(made))
