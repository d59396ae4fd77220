import csv
import io
import json

import pytest

from webapp.collections.models import Role
from webapp.collections.sharing import create_collection


@pytest.fixture
def url(collection):
    return f"/api/v1/collections/{collection.pk}/page-results/"


@pytest.mark.parametrize("route", ["", "export/csv/", "export/xlsx/", "export/json/"])
def test_members_read_and_an_outsider_gets_404(client, client_of, url, route):
    statuses = {who: client_of(who).get(url + route).status_code for who in Role.values}
    assert statuses == dict.fromkeys(Role.values, 200)
    assert client_of("outsider").get(url + route).status_code == 404
    assert client.get(url + route).status_code == 401


def test_list_gives_this_collections_found_pages(client_of, url, add_document, people):
    document = add_document("Reid", 0.1, 0.9)
    add_document("Other", 0.9, into=create_collection("Other", people["viewer"]))
    [result] = client_of("viewer").get(url).json()["results"]
    assert (result["document"], result["page"], result["footnote"]) == (document.pk, 2, True)
    assert result["regions"] == [{"kind": "footnote", "confidence": 0.9, "box": [0.1, 0.8, 0.9, 1]}]


def test_unknown_filter_value_is_refused(client_of, url):
    assert client_of("viewer").get(url, {"show": "tables"}).status_code == 400


def test_export_follows_the_filters_and_keeps_names_as_text(client_of, url, add_document):
    add_document("=Résumé", 0.1, 0.9)
    body = client_of("viewer").get(url + "export/csv/", {"show": "all"}).getvalue()
    rows = list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))
    assert [(row["name"], row["page"], row["footnote"]) for row in rows] == [
        ("'=Résumé", "1", "False"),
        ("'=Résumé", "2", "True"),
    ]
    assert json.loads(rows[1]["regions"])[0]["box"] == [0.1, 0.8, 0.9, 1]


def test_documents_carry_their_count_or_null_before_analysis(client_of, collection, add_document):
    add_document("Reid", 0.9, 0.1, 0.9)
    add_document("Pascal", 0.1)
    add_document("Hume", None)
    listed = client_of("viewer").get(f"/api/v1/collections/{collection.pk}/documents/").json()
    assert [document["footnote_pages"] for document in listed["results"]] == [2, 0, None]
