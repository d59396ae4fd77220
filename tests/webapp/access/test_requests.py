"""Requests past a limit, or that hold what is not text."""

import pytest

from engine import limits
from tests.generated import named

JSON = "application/json"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda: '{"name": "' + "a" * limits.REQUEST_BYTES + '"}', "more than 16 MB"),
        (lambda: "[" * (limits.JSON_DEPTH + 1) + "]" * (limits.JSON_DEPTH + 1), "20 deep"),
        (lambda: "[" * 100_000, "20 deep"),
        (lambda: '{"name": "a", "b": {"\\u0000": 1}}', "not text"),
        (lambda: '{"name": "a", "b": ["\\ud800"]}', "not text"),
    ],
)
def test_json_is_refused_with_the_cause(client_of, body, message):
    answer = client_of("owner").post("/api/v1/collections/", body(), JSON)
    assert answer.status_code == 400
    assert message in answer.json()["detail"]


def test_json_in_a_field_of_a_form_is_refused_alike(client_of, collection):
    address = f"/api/v1/collections/{collection.pk}/test-data/"
    for recipe, message in ("[" * 100_000, "20 deep"), ('{"fonts": ["\\ud800"]}', "not text"):
        answer = client_of("editor").post(address, {"recipe": recipe})
        assert (answer.status_code, message in answer.text) == (400, True), message


@pytest.mark.parametrize("address", ["/", "/api/v1/collections/"])
def test_a_form_is_refused_with_the_cause(client_of, address):
    for message, fields in {
        "more than 16 MB": {"name": "a" * limits.REQUEST_BYTES},
        "more than 10,000 fields": {"name": ["a"] * (limits.REQUEST_FIELDS + 10)},
        "more than 100 files": {"a": [named("a", b"a") for _ in range(limits.REQUEST_FILES + 1)]},
    }.items():
        answer = client_of("owner").post(address, fields)
        assert (answer.status_code, message in answer.text) == (400, True), message
