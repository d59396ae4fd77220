from dataclasses import replace
from datetime import date
from uuid import UUID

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
    staff_url="https://example.org/collections/1/documents/7/",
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
