from dataclasses import replace
from datetime import date
from uuid import UUID

import pymarc

from engine.catalogue.description import Description, Provenance

BARE = Description(
    uuid=UUID("0b9f6c1e-5a52-4c0e-9d53-7f1a2c3e4d5f"),
    name="0042.pdf",
    path="box 4/0042.pdf",
    format="PDF",
    sha256="ab" * 32,
    page_count=12,
    added_on=date(2024, 3, 9),
)
FULL = replace(
    BARE,
    url="https://example.org/shared/a/documents/7/",
    url_shows_pages=True,
    organisation_code="XX-Ex",
    catalogue_id="MS 0042/b",
    group="Harbour studies",
    title="Die Gezeiten & <Häfen>",
    authors=["Jane Doe", "Roe, John"],
    year="1902",
    language="de",
    doi="10.1000/182",
    isbn="9780306406157",
    institution="Example University",
    degree="PhD",
    keywords=["tides", "ज्वार"],
    abstract="On tides.",
    genre="thesis",
    footnotes=[2, 3, 4, 9],
    tables=[5],
    machine_made={
        "authors": Provenance("title-page-1", 0.75, date(2024, 3, 10)),
        "genre": Provenance("combined-2", 0.9),
        "footnotes": Provenance("layout-3", is_partial=True),
    },
)
ARTICLE = replace(
    BARE,
    title="The tides",
    subtitle="a study",
    authors=["Jan van der Berg", "Harbour Board"],
    organisation="Ministry of Ports",
    year="1902",
    date="1902-03-24",
    publisher="Quay Press",
    place="Leith",
    journal="Harbour Review",
    language="en",
    issn="0317-8471",
    rights="CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/).",
    genre="scientific-article",
)


def marc_record(*lines):
    """Each line is a tag, two indicators and subfields, or a control field's tag and data."""
    record = pymarc.Record(leader="00000nam a2200000 a 4500")
    for line in lines:
        subfields = [pymarc.Subfield(part[0], part[1:]) for part in line.split("$")[1:]]
        record.add_field(pymarc.Field(line[:3], pymarc.Indicators(*line[3:5]), subfields, line[4:]))
    return record
