"""The shared review machinery, tried on genres."""

import io
import json
from datetime import timedelta

import openpyxl
import pytest
from django.utils import timezone

from engine.genre.vocabulary import GENRES
from tests.generated import named, pdf
from webapp.collections import sharing
from webapp.documents.analyses import start_analysis
from webapp.genre.examples import examples_of, labelled
from webapp.genre.models import DocumentGenre, Signature
from webapp.genre.settling import settle
from webapp.labels.keys import assign_keys
from webapp.labels.models import Change, OpenCard

PREDICTIONS = {"a.pdf": ("thesis", 0.4), "b.pdf": ("form", 0.2), "c.pdf": ("list", 0.95)}


@pytest.fixture
def ids(collection, upload):
    collection.switched_off = ["pages", "records"]
    upload({name: pdf(name) for name in PREDICTIONS})
    for name, (genre, confidence) in PREDICTIONS.items():
        DocumentGenre.objects.filter(document__name=name).update(
            predicted=genre,
            confidence=confidence,
            is_doubtful=confidence < 0.5,
            scores=dict.fromkeys(GENRES, 0.001) | {genre: confidence},
        )
    # They are to be unlike, so that no review carries.
    Signature.objects.all().delete()
    settle(collection, DocumentGenre.objects.all())
    return {document.name[0]: document.pk for document in collection.documents.all()}


@pytest.fixture
def queue(collection):
    return f"{collection.get_absolute_url()}review/genre/"


def current(pk):
    return DocumentGenre.objects.values_list("genre", "origin", "needs_review").get(pk=pk)


def undo_latest(client, collection):
    change = Change.objects.filter(is_undone=False).first()
    return client.post(f"{collection.get_absolute_url()}label-changes/{change.pk}/undo/")


def test_the_queue_goes_from_the_least_certain_and_ends_with_the_doubtful(ids, queue, client_of):
    reviewer = client_of("reviewer")
    assert reviewer.get(queue, {"skip": 1}).context["result"].pk == ids["a"]
    for name in "ba":
        assert reviewer.get(queue).context["result"].pk == ids[name]
        assert (
            reviewer.post(f"{queue}answer/", {"answer": f"{ids[name]}:form", "next": queue}).url
            == queue
        )
    assert "Nothing doubtful is left" in reviewer.get(queue).text
    assert reviewer.get(queue, {"all": 1}).context["result"].pk == ids["c"]


def test_undo_goes_back_one_answer_at_a_time(ids, queue, client_of, collection):
    reviewer = client_of("reviewer")
    for genre in ("minutes", "slides"):
        reviewer.post(f"{queue}answer/", {"answer": f"{ids['a']}:{genre}"})
    assert current(ids["a"]) == ("slides", "reviewed", False)
    undo_latest(reviewer, collection)
    assert current(ids["a"]) == ("minutes", "reviewed", False)
    undo_latest(reviewer, collection)
    assert current(ids["a"]) == ("thesis", "predicted", True)


def test_many_are_confirmed_and_undone_as_one(ids, queue, client_of, collection):
    reviewer, ticked = client_of("reviewer"), [f"{ids['a']}:thesis", f"{ids['b']}:form"]
    reviewer.post(f"{queue}answer/", {"answer": ticked, "value": ""})
    assert [current(ids[name])[:2] for name in "ab"] == [
        ("thesis", "reviewed"),
        ("form", "reviewed"),
    ]
    undo_latest(reviewer, collection)
    assert not labelled(collection).exists()
    reviewer.post(f"{queue}answer/", {"answer": ticked, "value": "slides"})
    assert [row.label for row in labelled(collection)] == ["slides", "slides"]


def test_a_review_outranks_a_later_import_and_survives_a_new_run(
    ids, queue, client_of, collection, people, work
):
    client_of("reviewer").post(f"{queue}answer/", {"answer": f"{ids['a']}:minutes"})
    table = named("genres.csv", b"file,genre\na.pdf,slides\nb.pdf,slides\n")
    client_of("editor").post(
        f"{collection.get_absolute_url()}genres/import/table/", {"file": table}
    )
    start_analysis(collection, "genre", by=people["editor"], again=True)
    work()
    assert current(ids["a"]) == ("minutes", "reviewed", False)
    assert [example.genre for example in examples_of(labelled(collection))] == ["minutes", "slides"]

    api = f"/api/v1{collection.get_absolute_url()}genres/export/"
    exported = json.loads(client_of("viewer").get(f"{api}json/").getvalue())
    assert [row["confirmed"] for row in exported] == [True, False, False]
    assert {"path", "sha256", "genre", "confidence", "model"} < exported[0].keys()
    sheet = openpyxl.load_workbook(io.BytesIO(client_of("viewer").get(f"{api}xlsx/").getvalue()))
    assert next(sheet.active.values) == tuple(exported[0])


def test_a_colleagues_newer_review_is_not_overwritten_unseen(ids, queue, client_of):
    client_of("editor").post(f"{queue}answer/", {"answer": f"{ids['a']}:minutes", "seen": 0})
    late = {"answer": f"{ids['a']}:slides", "seen": 0, "next": queue}
    page = client_of("reviewer").post(f"{queue}answer/", late, follow=True)
    assert "editor has just reviewed “a.pdf”: Minutes" in page.text
    assert page.context["result"].pk == ids["a"]
    assert current(ids["a"])[0] == "minutes"
    client_of("reviewer").post(f"{queue}answer/", late | {"seen": Change.objects.get().pk})
    assert current(ids["a"])[0] == "slides"


def test_a_stale_page_does_not_replace_an_import_unseen(ids, queue, client_of, collection):
    table = named("genres.csv", b"file,genre\na.pdf,slides\n")
    client_of("editor").post(
        f"{collection.get_absolute_url()}genres/import/table/", {"file": table}
    )
    late = {"answer": f"{ids['a']}:thesis", "seen": 0}
    assert "just imported" in client_of("reviewer").post(f"{queue}answer/", late, follow=True).text
    assert current(ids["a"])[0] == "slides"


def test_reviewers_get_different_cards_while_there_are_enough(ids, queue, client_of):
    def card_of(name):
        shown = client_of(name).get(queue).context
        return shown["result"].pk, str(shown["colleague"] or "")

    assert [card_of(name) for name in ("reviewer", "editor", "reviewer", "owner")] == [
        (ids["b"], ""),
        (ids["a"], ""),
        (ids["b"], ""),
        (ids["b"], "reviewer"),
    ]
    OpenCard.objects.update(opened_at=timezone.now() - timedelta(hours=1))
    assert card_of("owner") == (ids["b"], "")


def test_a_blank_document_is_named_and_does_not_hold_up_the_rest(ids, queue, client_of):
    ticked = {"answer": [f"{ids['a']}:thesis", f"{ids['b']}:"], "value": ""}
    page = client_of("reviewer").post(f"{queue}answer/", ticked, follow=True)
    assert "Confirmed 1 document, and left out “b.pdf”: A document with no genre" in page.text
    assert [current(ids[name])[1] for name in "ab"] == ["reviewed", "predicted"]


def test_viewers_cannot_review_and_reviewers_undo_only_their_own(ids, queue, client_of, collection):
    answer = {"answer": f"{ids['a']}:minutes"}
    assert client_of("viewer").get(queue).status_code == 403
    assert client_of("viewer").post(f"{queue}answer/", answer).status_code == 403
    client_of("owner").post(f"{queue}answer/", answer)
    assert "a.pdf: Minutes" in client_of("viewer").get(f"{queue}history/").text
    assert undo_latest(client_of("reviewer"), collection).status_code == 403
    assert undo_latest(client_of("editor"), collection).status_code == 302


def test_the_api_refuses_unknown_genres_and_other_collections_documents(ids, people, client_of):
    def review(client, collection_id, value):
        body = {"analysis": "genre", "answers": [{"subject": ids["a"], "value": value}]}
        path = f"/api/v1/collections/{collection_id}/label-changes/"
        return client.post(path, body, "application/json")

    own = sharing.create_collection("Own", people["outsider"])
    home = DocumentGenre.objects.first().collection_id
    assert review(client_of("outsider"), own.pk, "form").status_code == 400
    for wrong in ("sonnet", "", ["form"]):
        assert review(client_of("reviewer"), home, wrong).status_code == 400
    change = review(client_of("reviewer"), home, "form").json()
    undone = client_of("reviewer").post(
        f"/api/v1/collections/{home}/label-changes/{change['id']}/undo/"
    )
    assert (undone.json()["is_undone"], current(ids["a"])[0]) == (True, "thesis")


def test_an_answer_never_leads_to_another_site(ids, queue, client_of):
    answer = {"answer": f"{ids['a']}:form", "next": "//example.org/"}
    assert client_of("reviewer").post(f"{queue}answer/", answer).url == f"{queue}history/"


def test_keys_are_distinct_initials_where_they_can_be_and_leave_undo_alone():
    keys = assign_keys(["Form", "Fact sheet", "Fiction", "Zine", "पत्र"])
    assert list(keys.values()) == ["f", "s", "i", "n", "a"]
