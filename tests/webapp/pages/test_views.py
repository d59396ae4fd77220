import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from webapp.collections.models import Role
from webapp.collections.sharing import create_collection
from webapp.ui.listing import PER_PAGE

OUTLINE = 'data-kind="footnote" x="0.0940" y="0.7940" width="0.8120" height="0.2120"'


@pytest.fixture
def gallery(collection, client_of):
    def visit(who="viewer", **query):
        return client_of(who).get(reverse("pages:index", args=[collection.pk], query=query))

    return visit


def shown(response):
    return [str(result.page) for result in response.context["listing"].page]


@pytest.mark.parametrize("role", Role.values)
def test_every_member_sees_the_found_pages_outlined(gallery, add_document, role):
    add_document("Reid", 0.1, 0.9)
    response = gallery(role)
    assert shown(response) == ["Reid, page 2"]
    assert response.text.count(OUTLINE) == 1


def test_outsider_gets_404(gallery):
    assert gallery("outsider").status_code == 404


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["Reid, page 2", "Reid, page 3", "Pascal, page 2"]),
        ({"sort": "certainty"}, ["Reid, page 3", "Reid, page 2", "Pascal, page 2"]),
        ({"show": "table"}, []),
        ({"confidence": "0.9"}, ["Reid, page 2", "Pascal, page 2"]),
        ({"q": "pascal"}, ["Pascal, page 2"]),
        ({"show": "all", "state": "doubtful"}, ["Reid, page 3", "Pascal, page 1"]),
        ({"show": "neither", "sort": "-footnote"}, ["Pascal, page 1", "Reid, page 1"]),
        ({"show": "all", "q": "pascal"}, ["Pascal, page 1", "Pascal, page 2"]),
    ],
)
def test_gallery_filters_and_sorts_by_its_url(gallery, add_document, query, expected):
    add_document("Reid", 0.1, 0.9, 0.6)
    add_document("Pascal", 0.4, 0.99)
    assert shown(gallery(**query)) == expected


def test_gallery_narrows_to_a_document_of_its_own_collection_only(gallery, add_document, people):
    add_document("Reid", 0.9)
    pascal = add_document("Pascal", 0.9)
    secret = add_document("Secret", 0.9, into=create_collection("Other", people["outsider"]))
    assert shown(gallery(document=pascal.pk)) == ["Pascal, page 1"]
    assert "Secret" not in gallery(document=secret.pk).text + gallery().text


@pytest.mark.parametrize("document", ["x", "1.5", "9" * 30])
def test_mistyped_address_still_gives_the_gallery(gallery, add_document, document):
    add_document("Reid", 0.9)
    assert shown(gallery(document=document, page="last")) == ["Reid, page 1"]


def test_long_gallery_is_paged_at_no_cost_in_queries(collection, client_of, add_document):
    client, url = client_of("viewer"), reverse("pages:index", args=[collection.pk])
    add_document("Reid", *[0.9] * (PER_PAGE + 1))
    with CaptureQueriesContext(connection) as queries:
        assert len(shown(client.get(url))) == PER_PAGE
    assert len(queries) < 20
    assert shown(client.get(url, {"page": 2})) == [f"Reid, page {PER_PAGE + 1}"]


def test_empty_galleries_say_what_to_do(gallery, add_document):
    assert "No documents yet" in gallery().text
    add_document("Reid", None, None)
    assert "2 pages have not been analysed" in gallery().text
    assert "Analyse now" in gallery("editor").text
    assert "Analyse now" not in gallery("reviewer").text
    add_document("Pascal", 0.1)
    assert "the pages that came closest" in gallery().text
    assert "Nothing matches" in gallery(q="Hume").text


def test_names_stay_text(gallery, add_document):
    add_document('"><script>', 0.9, 0.9)
    assert '"><script>' not in gallery().text


def test_viewer_outlines_the_notes_and_leads_to_the_nearest_others(client_of, add_document):
    document = add_document("Reid", 0.9, 0.9, 0.1, 0.9, 0.1, 0.9, 0.9)
    text = client_of("viewer").get(document.get_absolute_url(), {"page": 4}).text
    # On five thumbnails and the page itself.
    assert text.count(OUTLINE) == 6
    for phrase in (
        "on 5, tables on 0 and illustrations on 0 of 7 pages",
        "Previous: page 2",
        "Next: page 6",
    ):
        assert phrase in text


def test_overview_counts_and_shows_the_found_pages(client_of, collection, add_document):
    add_document("Reid", 0.9, 0.1, 0.6, None)
    text = client_of("viewer").get(collection.get_absolute_url()).text
    assert "of 3 pages" in text
    assert text.count(OUTLINE) == 2
