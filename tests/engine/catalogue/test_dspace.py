from dataclasses import replace

import pytest
from lxml import etree

from engine.catalogue.description import Provenance
from engine.catalogue.dspace import write_contents, write_record
from engine.catalogue.reading.files import read_xml
from tests.engine.catalogue.samples import FULL

# Those of DSpace's config/registries/dublin-core-types.xml that we have a use for.
REGISTRY = {
    "contributor": "author other",
    "date": "issued",
    "description": "none abstract provenance",
    "format": "extent mimetype",
    "identifier": "none isbn issn other",
    "language": "none iso",
    "publisher": "none",
    "relation": "ispartof ispartofseries",
    "rights": "none",
    "subject": "none",
    "title": "none alternative",
    "type": "none",
}
REPORT = replace(
    FULL,
    title="Tides <&>\x00",
    subtitle="a survey",
    authors=[],
    organisation="Harbour Board",
    genre="report",
    language="ger",
    year="1902",
    date="",
    page_count=9,
    machine_made={"organisation": Provenance("titles-1", 0.9), "year": Provenance("titles-1")},
)


def fields(described, **options):
    found = {}
    for one in etree.fromstring(write_record(described, **options)):
        assert one.get("qualifier") in REGISTRY[one.get("element")].split()
        found.setdefault(f"{one.get('element')}.{one.get('qualifier')}", []).append(one.text)
    return found


def test_a_record_has_registered_fields_and_says_what_is_guessed_or_lacking():
    found = fields(REPORT, pages_without_image=2)
    assert found["title.none"] == ["Tides <&>\ufffd: a survey"]
    assert (found["date.issued"], found["language.iso"]) == (["1902"], ["de"])
    assert found["format.extent"] == ["9 pages", "Pages without an image: 2 of 9."]
    assert found["description.provenance"] == [
        "Machine-generated and not checked: organisation (Pressmark titles-1, confidence 0.90); "
        "year (Pressmark titles-1)."
    ]
    assert fields(replace(REPORT, language="Old Frisian"))["language.none"] == ["Old Frisian"]


def test_a_guessed_issuer_is_not_read_back_as_an_author():
    (read,) = read_xml(write_record(REPORT))
    assert (read.machine_made, "authors" in read.values) == ({"organisation", "year"}, False)


@pytest.mark.parametrize("name", ["a\tbundle:LICENSE", "a\nb.pdf", "-r -s 0 -f a", "a\u2028.pdf"])
def test_a_name_cannot_add_a_line_or_an_option(name):
    with pytest.raises(ValueError, match="cannot list"):
        write_contents([name])
