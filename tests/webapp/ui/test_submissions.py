"""A form that is sent again does nothing again, and gets the answer that it got before."""

import re
from copy import deepcopy
from datetime import timedelta

import pytest
from django import db
from django.db import transaction
from django.db.models import F
from django.test import Client

from tests.forms import form_in, open_form
from tests.generated import named
from tests.support import PASSWORD
from webapp.accounts import people as accounts
from webapp.accounts.models import ApiToken, User
from webapp.collections import sharing
from webapp.collections.models import Collection, Invitation
from webapp.ui.models import Submission
from webapp.ui.submissions import _unseal

NEW_ACCOUNT = {"username": "clerk", "password1": PASSWORD, "password2": PASSWORD}
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "another-tide-table")


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True, raise_request_exception=False)


@pytest.fixture
def owner(client, people, collection):
    client.force_login(people["owner"], "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


@pytest.fixture(params=["before the first answer", "after the first answer", "after its page"])
def double_click(request):
    """Sends a form twice, and gives the page that the second click ends on."""

    def send(client, form, **values):
        cookies = deepcopy(client.cookies)
        first = form.send(client, follow=request.param == "after its page", **values)
        assert first.status_code < 400
        if request.param == "before the first answer":
            client.cookies = cookies
        return form.send(client, follow=True, **values)

    return send


def count_of(name):
    return Collection.objects.filter(name=name).count()


def secret_in(page):
    return re.search(r'id="secret" readonly value="([^"]+)"', page.text)[1]


def test_a_double_click_makes_one_collection(owner, double_click):
    page = double_click(owner, open_form(owner, "/", "Make the collection"), name="Maps")
    assert page.wsgi_request.path == Collection.objects.get(name="Maps").get_absolute_url()


def test_a_deletion_offers_undo_and_a_restore_says_that_it_worked(owner, home, double_click):
    deleted = double_click(owner, open_form(owner, f"{home}delete/", "Delete"))
    assert (deleted.status_code, deleted.text.count("has been deleted")) == (200, 1)
    restored = double_click(owner, form_in(deleted.text, "/", "Undo"))
    assert (restored.wsgi_request.path, restored.text.count("has been restored")) == (home, 1)


def test_other_values_or_a_fresh_page_make_no_repeat(owner):
    form = open_form(owner, "/", "Make the collection")
    form.send(owner, name="Maps")
    form.send(owner, name="Charts")
    open_form(owner, "/", "Make the collection").send(owner, name="Charts")
    assert (count_of("Maps"), count_of("Charts")) == (1, 2)


def test_a_form_that_the_back_button_brings_back_works_again_after_an_undo(owner, home):
    delete = open_form(owner, f"{home}delete/", "Delete")
    form_in(delete.send(owner, follow=True).text, "/", "Undo").send(owner)
    delete.send(owner)
    assert owner.get(home).status_code == 404


def test_a_form_whose_answer_was_lost_is_a_repeat_even_after_another(owner):
    form, cookies = open_form(owner, "/", "Make the collection"), deepcopy(owner.cookies)
    form.send(owner, name="Maps")
    owner.cookies = cookies
    form.send(owner, name="Charts")
    form.send(owner, name="Maps")
    assert count_of("Maps") == 1


def test_files_are_told_apart_by_their_content(owner, collection, home):
    form = open_form(owner, f"{home}fields/upload/", "Upload and mine")
    for label in ["name", "name", "date"]:
        table = f"document,text,label\n1,Ada Quay,{label}\n".encode()
        assert form.send(owner, file=named("cards.csv", table)).status_code == 302
    assert collection.fragment_sets.count() == 2


@pytest.fixture(params=["invitation", "token", "person"])
def shows_a_secret(request, owner, home):
    """A form whose answer is a page with a secret, its values, and the rows that it makes."""
    User.objects.filter(username="owner").update(is_admin=True)
    address, button, values, rows = {
        "invitation": (f"{home}members/", "Make an invitation", {}, Invitation.objects),
        "token": ("/account/", "Make a token", {"name": "Harvest"}, ApiToken.objects),
        "person": ("/people/", "Add", {"username": "clerk"}, User.objects.filter(username="clerk")),
    }[request.param]
    return open_form(owner, address, button), values, rows


def test_a_reload_shows_the_same_secret_which_is_not_stored(owner, shows_a_secret):
    form, values, rows = shows_a_secret
    first = form.send(owner, **values)
    open_form(owner, "/", "Make the collection").send(owner, name="In another tab")
    again = form.send(owner, **values)
    assert (again.content, again.headers, rows.count()) == (first.content, first.headers, 1)
    stored = bytes(Submission.objects.get(status=200).sealed_answer)
    assert secret_in(first).encode() not in stored
    with pytest.raises(ValueError, match="MAC check failed"):
        _unseal(stored, bytes.fromhex(Submission.objects.get(status=200).key))


def test_the_next_person_at_the_computer_gets_no_secret_by_reloading(owner, shows_a_secret):
    form, values, _ = shows_a_secret
    secret = secret_in(form.send(owner, **values))
    open_form(owner, "/", "Log out").send(owner)
    again = form.send(owner, **values)
    assert (again.status_code, secret in again.text) == (409, False)


def test_an_answer_is_kept_for_an_hour_and_its_record_for_as_long_as_a_login(owner, home):
    form = open_form(owner, f"{home}members/", "Make an invitation")
    form.send(owner)

    def wait(**time):
        Submission.objects.update(sent_at=F("sent_at") - timedelta(**time))
        Submission.forget_old()

    wait(minutes=59)
    assert form.send(owner).status_code == 200
    wait(days=13)
    late = form.send(owner)
    assert (late.status_code, "can no longer be shown" in late.text) == (409, True)
    assert Invitation.objects.count() == 1
    wait(days=1)
    assert not Submission.objects.exists()


def test_logging_in_and_out(client, people, double_click):
    form = open_form(client, "/account/", "Log in")
    page = double_click(client, form, username="viewer", password=PASSWORD)
    assert page.wsgi_request.path == "/account/"
    page = double_click(client, form_in(page.text, "/account/", "Log out"))
    assert (page.status_code, client.get("/").status_code) == (200, 302)


def test_setting_up(client, double_click):
    form = open_form(client, accounts.setup_path(), "Make the account")
    assert double_click(client, form, **NEW_ACCOUNT).context["user"].is_admin


def test_joining(client, collection, people, double_click):
    _, link = sharing.invite(collection, "viewer", people["owner"])
    page = double_click(client, open_form(client, link, "Make the account and join"), **NEW_ACCOUNT)
    assert "Welcome to “Harbour papers”, clerk." in page.text


def test_choosing_a_password(client, people, double_click):
    form = open_form(client, accounts.password_path(people["viewer"]), "Save and log in")
    assert double_click(client, form, **NEW_PASSWORD).context["user"] == people["viewer"]


def test_changing_a_password(owner, double_click):
    form = open_form(owner, "/account/password/", "Change the password")
    page = double_click(owner, form, old_password=PASSWORD, **NEW_PASSWORD)
    assert "Your password has been changed." in page.text


def test_a_refused_form_is_judged_afresh(owner, collection, home):
    form = open_form(owner, f"{home}members/", "Share")
    assert "Nobody has the user name" in form.send(owner, username="clerk").text
    accounts.add_person("clerk", is_admin=False)
    assert "Shared with clerk" in form.send(owner, follow=True, username="clerk").text


def test_a_login_that_was_locked_out_works_by_a_reload_once_the_lock_is_lifted(client, people):
    form = open_form(client, "/", "Log in")
    for attempt in range(5):
        form.send(client, username="viewer", password=f"wrong {attempt}")
    assert form.send(client, username="viewer", password=PASSWORD).status_code == 429
    accounts.set_password(people["viewer"], PASSWORD)
    assert form.send(client, username="viewer", password=PASSWORD).status_code == 302


def fail_after_making(*arguments):
    sharing.create_collection(*arguments)
    raise db.OperationalError("connection lost")


@pytest.mark.parametrize(
    ("failure", "status"),
    [(transaction.atomic(fail_after_making), 302), (fail_after_making, 409)],
    ids=["rolled back", "already stored"],
)
def test_a_form_that_failed_is_tried_again_only_if_it_left_nothing(
    owner, monkeypatch, failure, status
):
    form = open_form(owner, "/", "Make the collection")
    with monkeypatch.context() as patch:
        patch.setattr("webapp.collections.views.collections.create_collection", failure)
        assert form.send(owner, name="Maps").status_code == 503
    again = form.send(owner, name="Maps")
    assert (again.status_code, count_of("Maps")) == (status, 1)
    assert ("broke off" in again.text) == (status == 409)


def test_the_api_does_what_it_is_asked_each_time(owner):
    token = open_form(owner, "/", "Make the collection").values["csrfmiddlewaretoken"]
    for _ in range(2):
        owner.post("/api/v1/collections/", {"name": "Maps", "csrfmiddlewaretoken": token})
    assert count_of("Maps") == 2
