"""A message reaches the page that follows its form, and is never stored."""

import random
import re

import pytest
from django.contrib.sessions.models import Session

from tests.forms import form_in

REFRESH = {"HX-Request": "true"}


@pytest.fixture
def owner(client_of):
    return client_of("owner")


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


def test_a_part_that_refreshes_itself_in_another_tab_swallows_no_message(owner, home):
    owner.post(f"{home}delete/")
    assert owner.get("/status/", headers=REFRESH).status_code == 200
    assert "has been deleted" in owner.get("/").text
    assert "has been deleted" not in owner.get("/").text


def test_nor_does_a_tab_that_finds_its_subject_deleted(owner, home):
    owner.post(f"{home}delete/")
    assert owner.get(home, headers=REFRESH)["HX-Refresh"] == "true"
    assert owner.get(home).status_code == 404
    assert "has been deleted" in owner.get("/").text


def test_an_unread_message_is_not_in_the_database(owner, home):
    owner.post(f"{home}delete/")
    assert "Harbour" not in str([session.get_decoded() for session in Session.objects.all()])


def test_a_message_too_long_for_a_cookie_is_shortened_and_keeps_its_undo(owner, collection, home):
    name = "".join(map(chr, random.Random(0).sample(range(0x20000, 0x2A000), 600)))
    document = collection.documents.create(name=name, sha256="0", size_bytes=1, page_count=1)
    page = owner.post(f"{home}documents/{document.pk}/delete/", follow=True)
    assert re.search(f"“{name[:100]}\\w+…", page.text)
    form_in(page.text, home, "Undo").send(owner)
    assert collection.documents.get() == document
