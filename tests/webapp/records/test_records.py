import csv
import io

import pytest

from engine.records.suggestion import FIELD_LABELS
from tests.generated import pdf, title_page
from webapp.labels.changes import latest_change_id

TITLE = "Tides and Moorings of the Northern Harbours"


@pytest.fixture
def document(collection, upload):
    collection.switched_off = ["pages"]
    upload({"0042.pdf": title_page(TITLE, "Jane Doe and John Roe")})
    return collection.documents.get()


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


@pytest.fixture
def address(home, document):
    return f"/api/v1{home}records/{document.pk}/"


def patch(client, address, **values):
    return client.patch(address, values, content_type="application/json")


def test_an_upload_gets_a_record_that_says_where_it_was_read(document, address, client_of):
    viewer = client_of("viewer")
    record = viewer.get(address).json()
    assert (record["title"], record["authors"]) == (TITLE, "Jane Doe | John Roe")
    assert {"title", "authors"} <= set(record["machine_made"].split())
    assert record["suggested"]["title"]["page"] == 1
    assert 'data-kind="record-title"' in viewer.get(document.get_absolute_url()).text


def test_lists_show_the_title_beside_the_file_name(document, home, client_of):
    viewer = client_of("viewer")
    for listed in ["documents/", "genres/", "genres/?view=list", "records/?q=roe"]:
        shown = viewer.get(home + listed).text
        assert TITLE in shown, listed
        assert "0042.pdf" in shown, listed


def test_the_overview_counts_documents_without_a_record(collection, upload, home, client_of):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    upload({"0042.pdf": title_page(TITLE, "Jane Doe")})
    collection.documents.update(catalogue_id="MS 42")
    viewer = client_of("viewer")
    assert f'href="{home}records/">1 document not analysed yet' in viewer.get(home).text
    assert "Catalogue id <bdi>MS 42</bdi>" in viewer.get(f"{home}documents/").text


def test_a_correction_outlives_a_new_suggestion_and_can_be_undone(
    collection, document, address, home, client_of, work
):
    reviewer = client_of("reviewer")
    patch(reviewer, address, title="Harbour tides")
    first = latest_change_id(collection)
    patch(reviewer, address, authors="")
    client_of("editor").post(f"{home}analyse/records/", {"again": ""})
    work()
    record = reviewer.get(address).json()
    assert (record["title"], record["authors"], record["confirmed"]) == ("Harbour tides", "", False)
    assert "title" not in record["machine_made"]
    for change in (latest_change_id(collection), first):
        reviewer.post(f"{home}label-changes/{change}/undo/")
    document.refresh_from_db()
    assert document.title == TITLE
    assert reviewer.get(address).json()["authors"] == "Jane Doe | John Roe"


def test_the_form_takes_values_as_people_type_them(document, address, home, client_of):
    typed = dict.fromkeys(FIELD_LABELS, "") | {
        "title": "=Tides,\r\n  and moorings",
        "authors": "Doe, Jane\r\n\r\nRoe, John; Poe, Mary",
        "language": "EN",
        "doi": "https://doi.org/10.1000/182",
        "isbn": "ISBN 0-8044-2957-x",
    }
    reviewer = client_of("reviewer")
    assert (
        reviewer.post(f"{home}records/{document.pk}/", typed | {"confirm": ""}).status_code == 302
    )
    exported = reviewer.get(f"/api/v1{home}records/export/csv/").getvalue().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(exported))
    assert row["title"] == "'=Tides, and moorings"
    assert row["authors"] == "Doe, Jane | Roe, John | Poe, Mary"
    assert (row["language"], row["doi"], row["isbn"]) == ("en", "10.1000/182", "080442957X")
    assert reviewer.get(address).json()["confirmed"]


def test_a_language_is_read_and_typed_by_name(document, address, home, client_of):
    reviewer = client_of("reviewer")
    for typed, code in {"swahili": "sw", "german": "de", "Awadhi": "awa", "DEU": "deu"}.items():
        assert patch(reviewer, address, language=typed).json()["language"] == code
    assert "<bdi>German</bdi>" in reviewer.get(document.get_absolute_url()).text
    assert 'value="German"' in reviewer.get(f"{home}records/{document.pk}/").text
    assert "Language: Give its" in patch(reviewer, address, language="zz").json()["detail"]


def test_a_wrong_value_is_named_and_nothing_typed_is_lost(document, address, home, client_of):
    reviewer = client_of("reviewer")
    answer = reviewer.post(f"{home}records/{document.pk}/", {"title": "Kept", "year": "18--"})
    assert "gives no year" in answer.text
    assert "Kept</textarea>" in answer.text
    assert "ISBN: An ISBN has" in patch(reviewer, address, isbn="12").json()["detail"]
    assert patch(client_of("viewer"), address, title="No").status_code == 403
    assert reviewer.get(address).json()["title"] == TITLE


def test_the_later_of_two_reviewers_is_told(collection, address, client_of):
    seen = latest_change_id(collection)
    patch(client_of("editor"), address, title="First", seen=seen)
    answer = patch(client_of("reviewer"), address, title="Second", seen=seen)
    assert "editor has just reviewed" in answer.json()["detail"]


def test_an_imported_year_outranks_the_suggestion(document, address, client_of):
    patch(client_of("editor"), address.replace("records", "documents"), year=1850)
    record = client_of("viewer").get(address).json()
    assert record["year"] == "1850"
    assert "year" not in record["machine_made"]


def test_a_document_with_no_title_awaits_review(collection, upload, home, client_of):
    collection.switched_off = ["genre", "pages"]
    upload({"blank.pdf": pdf("")})
    reviewer = client_of("reviewer")
    assert "1 document to review" in reviewer.get(f"{home}review/records/").text
    reviewer.post(f"{home}records/{collection.documents.get().pk}/", {"title": "A blank leaf"})
    assert "Nothing doubtful is left" in reviewer.get(f"{home}review/records/").text
