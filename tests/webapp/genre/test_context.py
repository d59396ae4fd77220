"""A review carries to like documents, is taken back with its cause, and can be confirmed."""

import json
from itertools import count

import pytest

from tests.bin import delete_for_good
from tests.engine.genre.test_context import member
from tests.forms import open_form
from tests.generated import named, title_page
from webapp.collections import bin
from webapp.documents.analyses import start_analysis
from webapp.documents.models import Document
from webapp.genre.context import alike, answers, keeping_up
from webapp.genre.examples import labelled
from webapp.genre.models import DocumentGenre, DueContext, Signature
from webapp.genre.schemes import edit_own_genres, set_own_genres
from webapp.labels import changes
from webapp.labels.labellings import labelling_for
from webapp.labels.models import Change


@pytest.fixture
def add(collection):
    numbers = count(1)

    def add_result(genre, template, folder="", confidence=0.6):
        number, one = next(numbers), member(genre, template, confidence)
        name = f"{number}.pdf"
        document = collection.documents.create(
            name=name, path=folder + name, sha256=number, size_bytes=1, page_count=1
        )
        Signature.objects.create(document=document, bits=one.signature)
        answer = {
            "genre": genre,
            "predicted": genre,
            "confidence": confidence,
            "scores": one.scores,
        }
        DocumentGenre.objects.create(document=document, collection=collection, model="m", **answer)
        return document.pk

    return add_result


@pytest.fixture
def ids(add):
    """Four of one template, which the model takes for lists, and one of another."""
    return [*(add("list", 1) for _ in range(4)), add("thesis", 2)]


@pytest.fixture
def review(collection, people):
    def give(pk, genre, by="reviewer"):
        return changes.review(collection, labelling_for("genre"), {pk: genre}, by=people[by])

    return give


@pytest.fixture
def catch_up(work):
    def supervise_and_work():
        keeping_up.start_what_is_due()
        work()

    return supervise_and_work


@pytest.fixture(params=["small", "large"])
def _either_size(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(answers, "MOST_AT_ONCE", 2)


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


def genres():
    return list(DocumentGenre.objects.values_list("genre", flat=True))


def everything():
    fields = "genre origin needs_review predicted confidence is_doubtful follows link"
    return list(DocumentGenre.objects.values_list(*fields.split()))


def test_a_carried_answer_is_a_suggestion_that_names_its_review(
    ids, review, home, collection, client_of
):
    review(ids[0], "minutes")
    assert genres() == ["minutes"] * 4 + ["thesis"]
    assert [row.pk for row in labelled(collection)] == ids[:1]
    viewer = client_of("viewer")
    result = viewer.get(f"/api/v1{home}genres/{ids[1]}/").json()
    assert (result["origin"], result["confirmed"], result["follows"]) == (
        "predicted",
        False,
        ids[0],
    )
    assert result["reasons"][0]["text"].startswith("Follows “1.pdf”")
    assert max(result["scores"], key=result["scores"].get) == "list"
    exported = viewer.get(f"/api/v1{home}genres/export/csv/").getvalue()
    table = {"file": named("genres.csv", exported)}
    assert (
        client_of("editor").post(f"/api/v1{home}genres/import/table/", table).json()["taken"] == 0
    )


@pytest.mark.usefixtures("_either_size")
def test_the_next_card_follows_at_once_and_undo_takes_it_back_at_once(
    ids, review, collection, people, catch_up
):
    before, change = everything(), review(ids[0], "minutes")
    assert genres() == ["minutes"] * 4 + ["thesis"]
    catch_up()
    assert DocumentGenre.objects.filter(follows=ids[0], needs_review=False).count() == 3
    changes.undo(collection, change, by=people["reviewer"])
    assert everything() == before
    catch_up()
    assert everything() == before


@pytest.mark.usefixtures("_either_size")
def test_it_goes_with_the_reviewed_document_and_comes_back_with_it(ids, review, catch_up):
    before = everything()
    review(ids[0], "minutes")
    binned_follower = bin.delete(Document.objects.get(pk=ids[1]), by=None)
    deletion = bin.delete(Document.objects.get(pk=ids[0]), by=None)
    assert everything()[1:] == before[1:]
    leader = bin.restore(deletion)
    catch_up()
    assert genres() == ["minutes", "list", "minutes", "minutes", "thesis"]
    delete_for_good(leader)
    bin.restore(binned_follower)
    catch_up()
    assert everything() == before[1:]


def test_a_worker_stores_nothing_from_a_label_that_was_undone_meanwhile(
    ids, review, collection, people, monkeypatch
):
    monkeypatch.setattr(answers, "MOST_AT_ONCE", 2)
    before, change, carry = everything(), review(ids[0], "minutes"), answers.carry

    def carry_and_undo(*given):
        monkeypatch.setattr(answers, "carry", carry)
        changes.undo(collection, change, by=people["reviewer"])
        return carry(*given)

    monkeypatch.setattr(answers, "carry", carry_and_undo)
    answers.carry_through(collection)
    assert everything() == before


def test_a_label_is_never_touched_and_a_second_one_does_not_leave_its_mark(ids, review):
    review(ids[1], "form")
    review(ids[0], "minutes")
    result = DocumentGenre.objects.get(pk=ids[1])
    assert (result.genre, result.predicted, result.follows) == ("form", "list", None)
    assert DocumentGenre.objects.get(pk=ids[2]).needs_review


def test_groups_that_are_given_later_carry_it(add, review, catch_up):
    ids = [add(("list", "thesis", "slides", "form")[n // 4], n, "", 0.8) for n in range(16)]
    review(ids[0], "minutes")
    assert genres().count("minutes") == 1
    Document.objects.write({pk: {"group": f"Series {n // 4}"} for n, pk in enumerate(ids)})
    catch_up()
    carried = DocumentGenre.objects.filter(link="group", genre="minutes")
    assert [row.pk for row in carried] == ids[1:4]


def test_it_follows_an_own_genre_through_renaming_and_removal(ids, review, collection):
    set_own_genres(collection, ["Sermon"], own_only=False)
    review(ids[0], "Sermon")
    edit_own_genres(collection, {"Sermon": "Homily"}, [], None)
    assert genres()[:4] == ["Homily"] * 4
    set_own_genres(collection, [], own_only=False)
    assert genres()[:4] == ["Homily", "list", "list", "list"]


def test_it_reaches_a_later_upload_and_outlives_another_analysis(
    collection, upload, review, people, work
):
    collection.switched_off = ["pages", "records"]
    upload({"1.pdf": title_page("Tides of 1901", "Ada Quay")})
    leader = collection.documents.get().pk
    review(leader, "minutes")
    upload({"2.pdf": title_page("Tides of 1902", "Ada Quay")})
    work()
    before = everything()
    assert DocumentGenre.objects.get(follows=leader).genre == "minutes"
    start_analysis(collection, "genre", by=people["editor"], again=True)
    work()
    assert not DocumentGenre.objects.filter(follows=leader).exists()
    work()
    assert (everything(), DueContext.objects.count()) == (before, 0)


def test_the_queue_offers_the_like_ones_and_only_the_ticked_are_confirmed(
    ids, review, home, client_of, collection, people
):
    review(ids[0], "minutes")
    reviewer, page = client_of("reviewer"), f"{home}genres/{ids[0]}/alike/"
    queue = reviewer.get(f"{home}review/genre/").text
    assert ("Confirm these 3 like it" in queue, page in queue) == (True, True)
    form = open_form(reviewer, page, "Confirm the ticked as Minutes")
    review(ids[2], "form", by="editor")
    for _ in range(2):
        form.send(reviewer, documents=ids[1:3])
    labels = [row.label for row in DocumentGenre.objects.all()]
    assert (labels, Change.objects.count()) == (["minutes", "minutes", "form", "", ""], 3)
    changes.undo(collection, Change.objects.first(), by=people["reviewer"])
    assert not DocumentGenre.objects.get(pk=ids[1]).label


def test_the_like_ones_are_confirmed_through_the_api_once(ids, review, home, client_of):
    reviewer, address = client_of("reviewer"), f"/api/v1{home}genres/{ids[0]}/alike/"

    def confirm(genre, documents):
        body = json.dumps({"genre": genre, "documents": documents})
        return reviewer.post(address, body, "application/json")

    assert reviewer.get(address).json()["count"] == 0
    review(ids[0], "minutes")
    assert [one["document"] for one in reviewer.get(address).json()["results"]] == ids[1:4]
    review(ids[3], "form", by="editor")
    assert confirm("list", ids[1:4]).status_code == 400
    done = confirm("minutes", ids[1:4]).json()
    assert (done["confirmed"], done["left_out"]) == (ids[1:3], ids[3:4])
    assert (confirm("minutes", ids[1:4]).status_code, Change.objects.count()) == (400, 3)


def test_no_document_of_another_collection_is_confirmed(ids, review, home, client_of):
    review(ids[0], "minutes")
    bin.delete(Document.objects.get(pk=ids[1]), by=None)
    body = {"genre": "minutes", "documents": ids[1:3]}
    for address in (f"/api/v1{home}", home):
        client_of("reviewer").post(f"{address}genres/{ids[0]}/alike/", body)
    assert Change.objects.count() == 1


def test_a_series_with_two_reviews_is_offered_whole_but_not_its_subfolder(add, review, monkeypatch):
    monkeypatch.setattr(alike, "MOST_SHOWN", 1)
    ids = [add("list", n, "a/", 0.8) for n in range(8)]
    below = [add("thesis", n, "a/b/", 0.8) for n in range(8, 16)]
    for pk in (ids[0], ids[1], below[0]):
        review(pk, "minutes")
    assert genres() == ["minutes"] * 16
    like = alike.like(DocumentGenre.objects.get(pk=ids[1]))
    assert sorted(row.pk for row in like) == ids[2:]
