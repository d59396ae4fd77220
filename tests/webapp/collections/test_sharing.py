from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from lxml import html

from tests.bin import empty_all_bins
from tests.forms import form_in, form_of, open_form
from tests.support import PASSWORD
from webapp.accounts.models import User
from webapp.collections import sharing
from webapp.collections.models import Collection, Invitation

NEW_ACCOUNT = {"username": "clerk", "password1": PASSWORD, "password2": PASSWORD}


def role_of(collection, name):
    return dict(collection.memberships.values_list("user__username", "role")).get(name)


@pytest.fixture
def home(collection):
    return collection.get_absolute_url()


@pytest.fixture
def link(home, client_of):
    return client_of("owner").post(f"{home}invitations/", {"role": "reviewer"}).context["link"]


def test_whoever_makes_a_collection_owns_it(client_of):
    made = client_of("outsider").post("/api/v1/collections/", {"name": "Maps"})
    assert (made.status_code, made.json()["role"]) == (201, "owner")
    assert role_of(Collection.objects.get(pk=made.json()["id"]), "outsider") == "owner"


def test_an_owner_shares_by_name_and_takes_it_back(collection, home, client_of):
    client_of("owner").post(f"{home}members/", {"username": "Outsider", "role": "editor"})
    assert role_of(collection, "outsider") == "editor"
    membership = collection.memberships.get(user__username="outsider")
    client_of("owner").post(f"{home}members/{membership.pk}/remove/")
    assert client_of("outsider").get(home).status_code == 404


def test_sharing_with_a_member_never_lowers_their_role(collection, home, client_of):
    owner = client_of("owner")
    form = open_form(owner, f"{home}members/", "Share")
    assert "editor already has the role of editor" in form.send(owner, username="Editor").text
    assert role_of(collection, "editor") == "editor"
    form.send(owner, username="editor", role="owner")
    assert role_of(collection, "editor") == "owner"


def test_the_api_lowers_the_role_of_a_member_who_is_posted_again(collection, home, client_of):
    client_of("owner").post(f"/api/v1{home}members/", {"username": "editor", "role": "viewer"})
    assert role_of(collection, "editor") == "viewer"


@pytest.fixture
def row_of_editor(home, client_of):
    address = f"{home}members/"
    page = html.fromstring(client_of("owner").get(address).text)
    return form_of(page.xpath("//form[input[@name='username'][@value='editor']]")[0], address)


def test_change_beside_a_name_lowers_the_role(collection, client_of, row_of_editor):
    page = row_of_editor.send(client_of("owner"), follow=True, role="viewer")
    assert "editor now has the role of viewer" in page.text
    assert role_of(collection, "editor") == "viewer"


def test_a_stale_row_neither_undoes_a_change_nor_lets_someone_back_in(
    collection, people, client_of, row_of_editor
):
    owner = client_of("owner")
    membership = sharing.set_role(collection, people["editor"], "viewer")
    assert "the role of viewer meanwhile" in row_of_editor.send(owner, follow=True).text
    assert role_of(collection, "editor") == "viewer"
    sharing.remove_member(membership)
    assert "removed editor meanwhile" in row_of_editor.send(owner, follow=True, role="owner").text
    assert role_of(collection, "editor") is None


def test_stale_settings_change_only_what_was_touched(collection, home, client_of):
    editor = client_of("editor")
    renaming, no_pages, no_genre = (open_form(editor, f"{home}settings/", "Save") for _ in range(3))
    no_pages.send(editor, automatic=["genre", "records", "audit"])
    renaming.send(editor, name="Quays")
    no_genre.send(editor, automatic=["pages", "records", "audit"])
    collection.refresh_from_db()
    assert (collection.name, set(collection.switched_off)) == ("Quays", {"genre", "pages"})
    open_form(editor, f"{home}settings/", "Save").send(
        editor, automatic=["genre", "records", "audit"]
    )
    collection.refresh_from_db()
    assert collection.switched_off == ["pages"]


def test_the_second_of_two_renamers_is_told_and_may_insist(collection, home, client_of):
    document = collection.documents.create(name="a.pdf", sha256="0", size_bytes=1, page_count=1)
    editor, address = client_of("editor"), f"{home}documents/{document.pk}/rename/"
    first, second = (open_form(editor, address, "Rename") for _ in range(2))
    first.send(editor, name="Tides")
    refused = second.send(editor, name="Quays")
    assert "changed this to “Tides” meanwhile" in refused.text
    assert collection.documents.get().name == "Tides"
    form_in(refused.text, address, "Rename").send(editor)
    assert collection.documents.get().name == "Quays"


def test_an_unknown_name_is_said_to_be_unknown(home, client_of):
    answer = client_of("owner").post(f"{home}members/", {"username": "nobody", "role": "editor"})
    assert "Nobody has the user name" in answer.text


def test_the_last_owner_can_neither_leave_nor_step_down(collection, home, client_of):
    owner, membership = client_of("owner"), collection.memberships.get(role="owner")
    fields = {"username": "owner", "role": "viewer"}
    assert "needs an owner" in owner.post(f"{home}members/", fields).text
    assert owner.delete(f"/api/v1{home}members/{membership.pk}/").status_code == 400
    assert role_of(collection, "owner") == "owner"


def test_an_invitation_makes_an_account_and_works_once(collection, home, link, client):
    assert client.post(link, NEW_ACCOUNT).url == home
    assert (client.get(home).status_code, role_of(collection, "clerk")) == (200, "reviewer")
    assert Client().post(link, NEW_ACCOUNT | {"username": "second"}).status_code == 404
    assert not User.objects.get(username="clerk").is_admin


def test_merely_opening_an_invitation_does_not_use_it(collection, link, client_of):
    assert client_of("outsider").get(link).status_code == 200
    assert role_of(collection, "outsider") is None
    client_of("outsider").post(link)
    assert role_of(collection, "outsider") == "reviewer"


def test_an_invitation_never_lowers_a_role(collection, link, client_of):
    client_of("editor").post(link)
    assert (role_of(collection, "editor"), Invitation.objects.count()) == ("editor", 1)


def test_an_expired_or_withdrawn_invitation_is_dead(home, link, client, client_of):
    Invitation.objects.update(expires_at=timezone.now())
    assert client.get(link).status_code == 404
    Invitation.objects.update(expires_at=timezone.now() + timedelta(days=1))
    client_of("owner").post(f"{home}invitations/{Invitation.objects.get().pk}/withdraw/")
    assert client.get(link).status_code == 404


def test_a_former_owner_cannot_return_by_their_own_invitation(collection, people, link, client_of):
    sharing.set_role(collection, people["editor"], "owner")
    sharing.remove_member(collection.memberships.get(user=people["owner"]))
    assert client_of("owner").post(link).status_code == 404


def test_the_api_invites_and_joins(home, client_of):
    link = client_of("owner").post(f"/api/v1{home}invitations/", {"role": "viewer"}).json()["link"]
    assert client_of("owner").get(f"/api/v1{home}invitations/").json()["count"] == 1
    joined = client_of("outsider").post(
        "/api/v1/collections/join/", {"secret": link.split("/")[-2]}
    )
    assert joined.json()["role"] == "viewer"


def test_administrators_see_only_collections_that_have_no_owner(home, client_of):
    User.objects.filter(username="outsider").update(is_admin=True)
    assert client_of("outsider").get(home).status_code == 404
    User.objects.filter(username="owner").update(is_active=False)
    assert client_of("outsider").get(f"{home}members/").status_code == 200


def test_a_collection_is_renamed_and_deleted_with_all_it_holds(collection, home, client_of, upload):
    upload("clean.pdf", "volume.zip")
    client_of("editor").post(
        f"{home}settings/",
        {"name": "Quays", "automatic": ["genre", "records", "audit"], "ocr_pages": "all"},
    )
    collection.refresh_from_db()
    assert (collection.name, collection.switched_off) == ("Quays", ["pages"])
    assert "for 30 days" in client_of("owner").get(f"{home}delete/").text
    assert Collection.objects.exists()
    assert client_of("owner").post(f"{home}delete/").url == "/"
    empty_all_bins()
    assert not Collection.objects.exists()
