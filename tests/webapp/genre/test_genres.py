import json

import pytest

from engine.genre.predict import predict_document
from tests.generated import image, pdf
from tests.support import AWKWARD
from webapp.genre.models import DocumentGenre


@pytest.fixture(autouse=True)
def _genre_only(collection):
    collection.switched_off = ["pages", "records"]


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


def test_an_upload_gets_the_answer_that_the_command_gives(upload, home, client_of):
    upload("clean.pdf")
    expected, viewer = predict_document([AWKWARD / "clean.pdf"]), client_of("viewer")
    (document,) = viewer.get(f"/api/v1{home}documents/").json()["results"]
    result = viewer.get(f"/api/v1{home}genres/{document['id']}/").json()
    assert document["genre"] == result["genre"] == expected.genre
    assert result["scores"] == pytest.approx(expected.scores)


def test_a_blank_document_has_no_genre(upload, home, client_of):
    upload({"blank.pdf": pdf("")})
    viewer = client_of("viewer")
    assert viewer.get(f"/api/v1{home}documents/").json()["results"][0]["genre"] is None
    assert "Unknown" in viewer.get(f"{home}genres/").text


def test_a_collection_that_switched_genres_off_can_ask_for_them(
    upload, collection, home, client_of, work
):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    upload("clean.pdf")
    assert "1 document has not been analysed" in client_of("editor").get(f"{home}genres/").text
    client_of("editor").post(f"{home}analyse/genre/")
    work()
    assert DocumentGenre.objects.count() == 1


def test_analysing_again_replaces_each_result(upload, home, client_of, work):
    upload("clean.pdf")
    fields = {"analysis": "genre", "again": True}
    run = client_of("editor").post(f"/api/v1{home}documents/analyse/", fields).json()
    work()
    assert DocumentGenre.objects.get().run_id == run["id"]


def test_a_volume_that_gains_pages_is_judged_again(upload):
    pages = {f"b/{n}.png": image(n) for n in (1, 2, 3)}
    upload({path: pages[path] for path in ["b/2.png", "b/3.png"]})
    assert upload(pages).run == DocumentGenre.objects.get().run


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("genre=thesis", ["a.pdf", "c.pdf"]),
        ("state=doubtful", ["c.pdf"]),
        ("confidence=70-90", ["a.pdf"]),
        ("sort=-confidence", ["b.pdf", "a.pdf", "c.pdf"]),
        ("q=B.PDF", ["b.pdf"]),
    ],
)
def test_grid_list_and_export_filter_alike(upload, home, client_of, query, names):
    upload({f"{letter}.pdf": pdf(letter) for letter in "abc"})
    for letter, genre, confidence in [
        ("a", "thesis", 0.8),
        ("b", "form", 0.9),
        ("c", "thesis", 0.2),
    ]:
        DocumentGenre.objects.filter(document__name=f"{letter}.pdf").update(
            genre=genre, confidence=confidence, needs_review=confidence < 0.5
        )
    viewer = client_of("viewer")
    for view in ("grid", "list"):
        page = viewer.get(f"{home}genres/?{query}&view={view}").context["listing"].page
        assert [result.document.name for result in page] == names
    exported = json.loads(viewer.get(f"/api/v1{home}genres/export/json/?{query}").getvalue())
    assert [row["name"] for row in exported] == names


def test_the_list_says_which_genres_are_doubtful(upload, home, client_of):
    upload("clean.pdf")
    for needs_review in (True, False):
        DocumentGenre.objects.update(genre="slides", needs_review=needs_review)
        page = client_of("viewer").get(f"{home}documents/").text
        assert ('Slides <span class="badge warning">Doubtful' in page) == needs_review
