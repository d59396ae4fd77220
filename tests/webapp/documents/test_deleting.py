"""Deleting many documents at once, and undoing that."""

import pytest

from tests.forms import form_in, open_form
from tests.generated import image
from webapp.documents import deleting
from webapp.runs import leases
from webapp.runs.worker import do_item

NAMES = ["a stray.png", "b stray.png", "c stray.png", "map.png"]


@pytest.fixture
def owner(client_of, collection, upload):
    collection.switched_off = ["genre", "pages", "records", "audit"]
    collection.ocr_pages = "none"
    collection.save()
    upload({name: image(number) for number, name in enumerate(NAMES)})
    return client_of("owner")


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


@pytest.fixture
def names(collection):
    return lambda: [document.name for document in collection.documents.all()]


def test_only_what_was_counted_is_deleted_and_one_undo_restores_it(
    owner, home, names, upload, collection
):
    asking = f"{home}documents/delete/?all=1&q=stray"
    form, second = (open_form(owner, asking, "Delete 3 documents") for _ in range(2))
    upload({"late stray.png": image(9)})
    owner.delete(f"/api/v1{collection.documents.first().get_absolute_url()}")
    done = form.send(owner, follow=True)
    assert "2 documents have been deleted" in done.text
    assert "already been deleted" in second.send(owner, follow=True).text
    assert names() == ["map.png", "late stray.png"]
    form_in(done.text, home, "Undo").send(owner)
    assert names() == [*NAMES[1:], "late stray.png"]


def test_the_bin_restores_a_batch_but_for_what_has_come_again(owner, home, names, upload):
    owner.post(f"/api/v1{home}documents/delete/?q=stray", {"count": 3})
    upload({"again.png": image(0)})
    answer = open_form(owner, f"{home}bin/", "Restore all 3").send(owner, follow=True)
    assert "1 document stays in the bin. “a stray.png”: This document has been" in answer.text
    assert names() == [*NAMES[1:], "again.png"]


@pytest.mark.parametrize("body", [{}, {"count": 2}, {"count": 3, "documents": [1]}])
def test_a_call_that_does_not_say_how_many_deletes_nothing(body, owner, home, names):
    assert owner.post(f"/api/v1{home}documents/delete/?q=stray", body).status_code == 400
    assert names() == NAMES


def test_many_are_left_to_a_run_which_undo_stops_for_good(
    owner, home, names, work, worker, sandbox, monkeypatch
):
    monkeypatch.setattr(deleting, "AT_ONCE", 1)
    monkeypatch.setattr(deleting, "DOCUMENTS_AN_ITEM", 2)
    batch = owner.post(f"/api/v1{home}documents/delete/", {"count": 4}).json()
    do_item(leases.claim(batch["run"], worker), sandbox)
    in_hand = leases.claim(batch["run"], worker)
    assert names() == NAMES[2:]
    first, second = (owner.post(f"/api/v1{home}documents/restore/", batch) for _ in range(2))
    assert (first.status_code, first.json()) == (202, second.json())
    do_item(in_hand, sandbox)
    owner.post(f"/api/v1{home}runs/{batch['run']}/retry/")
    work()
    assert names() == NAMES
