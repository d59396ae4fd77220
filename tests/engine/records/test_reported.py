"""Each input that users reported of release 0.1.0 gets its record."""

import json

import pytest

from engine.records.suggest import suggest_record
from engine.records.suggestion import SEPARATOR
from engine.text.documents import open_text
from tests.support import CASES

EXPECTED = {
    f"{case.parent.name}/{name}": fields
    for kind in ("author", "doi", "isbn", "title", "year")
    for case in sorted(CASES.glob(f"reported/{kind}-*/expected.json"))
    for name, fields in json.loads(case.read_bytes())["expected"].items()
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_reported_document_gets_its_record(name):
    with open_text([CASES / "reported" / name]) as text:
        values = suggest_record(text, None).values
    for field, expected in EXPECTED[name].items():
        found = values[field].text if field in values else None
        assert found == (SEPARATOR.join(expected) if field == "authors" else expected)
