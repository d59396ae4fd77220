import pytest
from django.test import Client

from tests.support import PASSWORD
from webapp.accounts import people as accounts
from webapp.accounts.models import User

NEW_ACCOUNT = {"username": "keeper", "password1": PASSWORD, "password2": PASSWORD}


def log_in(client, name, password=PASSWORD, path="/login/"):
    return client.post(path, {"username": name, "password": password})


def test_the_setup_link_makes_one_administrator_once(client):
    path = accounts.setup_path()
    assert client.post(path, NEW_ACCOUNT).url == "/"
    assert client.get("/people/").status_code == 200
    assert Client().post(path, NEW_ACCOUNT | {"username": "second"}).status_code == 404
    assert [(user.username, user.is_admin) for user in User.objects.all()] == [("keeper", True)]


def test_nobody_becomes_administrator_without_the_link(client):
    assert client.post("/setup/guess/", NEW_ACCOUNT).status_code == 404
    assert accounts.setup_path() not in client.get("/login/").text
    assert not User.objects.exists()


def test_logging_in_returns_to_the_page_asked_for(client, collection):
    asked = f"/collections/{collection.pk}/documents/?q=tide"
    assert log_in(client, "viewer", path=client.get(asked).url).url == asked


def test_logging_in_never_leads_to_another_site(client, people):
    assert log_in(client, "viewer", path="/login/?next=https://example.org/").url == "/"


def test_a_name_may_be_typed_in_any_case(client, people):
    assert log_in(client, " VIEWER ").status_code == 302


@pytest.fixture
def locked_out(client, people):
    for name in ["viewer", "Viewer", "VIEWER", "vieweR", "ｖiewer"]:
        log_in(client, name, "wrong")


def test_five_wrong_passwords_lock_that_name_only(client, locked_out):
    refused = log_in(client, "viewer")
    assert (refused.status_code, "15 minutes" in refused.text) == (429, True)
    assert log_in(client, "editor").status_code == 302


def test_only_the_right_password_learns_that_an_account_is_switched_off(client, people):
    User.objects.filter(username="viewer").update(is_active=False)
    assert "has been switched off" in log_in(client, "Viewer").text
    assert client.get("/").status_code == 302
    assert "do not match" in log_in(client, "viewer", "wrong").text


def test_a_locked_name_does_not_learn_that_it_is_switched_off(client, locked_out):
    User.objects.filter(username="viewer").update(is_active=False)
    assert log_in(client, "viewer").content == log_in(client, "viewer", "wrong").content


def test_a_new_password_lifts_the_lock(client, people, locked_out):
    accounts.set_password(people["viewer"], "another-tide-table")
    assert log_in(client, "viewer", "another-tide-table").status_code == 302


def test_pages_carry_a_strict_policy_and_are_not_cached(client):
    headers = client.get("/login/").headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "no-store" in client.get("/healthz").headers["Cache-Control"]


def test_an_unknown_host_is_refused(client):
    assert client.get("/login/", headers={"Host": "example.org"}).status_code == 400
