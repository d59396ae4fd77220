import pytest
from django.test import Client

from tests.forms import open_form
from tests.support import PASSWORD
from webapp.accounts.models import ApiToken, User

NEW_PASSWORD = {"new_password1": "another-tide-table", "new_password2": "another-tide-table"}


@pytest.fixture
def administrator(people, client_of):
    User.objects.filter(username="owner").update(is_admin=True)
    return client_of("owner")


def with_token(secret):
    return Client(headers={"Authorization": f"Token {secret}"})


def test_an_added_person_chooses_their_password_by_a_link_that_works_once(administrator, client):
    link = administrator.post("/people/", {"username": "clerk"}).context["link"]
    assert client.post(client.get(link).url, NEW_PASSWORD).url == "/"
    assert User.objects.get(username="clerk").check_password("another-tide-table")
    assert "no longer works" in Client().get(link).text


def test_a_name_cannot_be_taken_again_in_another_case(administrator):
    assert "already has" in administrator.post("/people/", {"username": "Viewer"}).text
    assert administrator.post("/api/v1/people/", {"username": "Viewer"}).status_code == 400


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
def test_only_administrators_manage_people(client_of, people, prefix):
    editor, someone = client_of("editor"), people["viewer"].pk
    assert editor.get(f"{prefix}/people/").status_code == 403
    assert editor.post(f"{prefix}/people/", {"username": "clerk"}).status_code == 403
    assert editor.get(f"{prefix}/people/{someone}/").status_code == 403
    assert editor.post(f"{prefix}/people/{someone}/password-link/").status_code == 403


def test_switching_someone_off_ends_their_session_and_tokens(administrator, people, client_of):
    session, program = client_of("viewer"), with_token(ApiToken.issue(people["viewer"], "a")[1])
    assert program.get("/api/v1/collections/").status_code == 200
    administrator.post(f"/people/{people['viewer'].pk}/", {})
    assert session.get("/").status_code == 302
    assert program.get("/api/v1/collections/").status_code == 401


def test_a_stale_page_does_not_switch_someone_on_again(administrator, people):
    stale = open_form(administrator, f"/people/{people['viewer'].pk}/", "Save")
    User.objects.filter(username="viewer").update(is_active=False)
    stale.send(administrator, is_admin="on")
    person = User.objects.get(username="viewer")
    assert (person.is_admin, person.is_active) == (True, False)


def test_administrators_cannot_lock_themselves_out(administrator, people):
    path = f"/people/{people['owner'].pk}/"
    assert "your own access" in administrator.post(path, {"is_active": "on"}).text
    changed = administrator.patch(f"/api/v1{path}", {"is_active": False}, "application/json")
    assert changed.status_code == 400


def test_changing_a_password_needs_the_old_one(client_of, people):
    client = client_of("viewer")
    assert (
        client.post("/account/password/", NEW_PASSWORD | {"old_password": "x"}).status_code == 200
    )
    assert client.post("/account/password/", NEW_PASSWORD | {"old_password": PASSWORD}).url
    assert User.objects.get(username="viewer").check_password("another-tide-table")


def test_the_api_changes_a_password_by_the_same_rules(client_of):
    def change(old, new):
        fields = {"old_password": old, "new_password": new}
        return client_of("viewer").post("/api/v1/account/password/", fields).status_code

    assert [change("x", "long-enough"), change(PASSWORD, "short")] == [400, 400]
    assert change(PASSWORD, "another-tide-table") == 204


def test_a_token_is_shown_once_and_works_until_it_is_revoked(client_of):
    client = client_of("viewer")
    secret = client.post("/account/", {"name": "Nightly export"}).context["secret"]
    token = ApiToken.objects.get()
    assert secret not in client.get("/account/").text + client.get("/api/v1/tokens/").text
    assert secret not in str(vars(token))
    assert client_of("editor").post(f"/account/tokens/{token.pk}/revoke/").status_code == 404
    assert client_of("editor").delete(f"/api/v1/tokens/{token.pk}/").status_code == 404
    assert with_token(secret).get("/api/v1/collections/").status_code == 200
    client.post(f"/account/tokens/{token.pk}/revoke/")
    assert with_token(secret).get("/api/v1/collections/").status_code == 401


def test_the_api_makes_tokens(client_of):
    secret = client_of("viewer").post("/api/v1/tokens/", {"name": "Build"}).json()["token"]
    assert with_token(secret).get("/api/v1/tokens/").json()["results"][0]["name"] == "Build"
