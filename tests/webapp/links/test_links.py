"""Owners make, list and revoke links, by the API and on pages."""

from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import IntegrityError, transaction
from lxml import html

from tests.bin import delete_for_good
from tests.forms import open_form
from tests.links import holder_of
from webapp.collections import bin, sharing
from webapp.intake.uploads import open_upload
from webapp.links.models import Link
from webapp.ocr import filing


@pytest.fixture
def owner(client_of):
    return client_of("owner")


@pytest.fixture
def api(collection):
    return f"/api/v1{collection.get_absolute_url()}links/"


@pytest.fixture
def post(owner, api):
    return lambda **body: owner.post(api, {"shows": "pages"} | body, "application/json")


@pytest.fixture
def document(collection):
    return collection.documents.create(name="Tides", sha256="0", size_bytes=1, page_count=0)


@pytest.fixture
def batch(collection, people):
    return open_upload(collection, people["editor"], name="box 4")


@pytest.fixture
def test_run(collection, people):
    truth, output = (SimpleUploadedFile("a.txt", b"at dawn") for _ in range(2))
    test_set = filing.make_test_set(collection, name="Dawn", truth=truth, by=people["editor"])
    return filing.file_test_run(
        test_set, engine="Reader", version="1", output=output, by=people["editor"]
    )


def test_each_kind_has_the_addresses_that_apply(post, owner, api, document, batch, test_run):
    for body, kind, has_oai, has_iiif in [
        ({}, "collection", True, True),
        ({"shows": "records"}, "collection", True, False),
        ({"document": document.pk}, "document", False, True),
        ({"document": document.pk, "shows": "records"}, "document", False, False),
        ({"test_run": test_run.pk}, "ocr-report", False, False),
        ({"kind": "audit-report"}, "audit-report", False, False),
        ({"kind": "audit-report", "upload": batch.pk}, "audit-report", False, False),
        ({"kind": "delivery-report", "upload": batch.pk}, "delivery-report", False, False),
    ]:
        response = post(**body)
        made = response.json()
        assert (response.status_code, made["kind"], made["state"]) == (201, kind, "live")
        assert (bool(made["oai"]), bool(made["iiif"])) == (has_oai, has_iiif), body
        assert (str(document.uuid) in str(made["iiif"])) == (has_iiif and kind == "document")
        assert owner.get(f"{api}{made['id']}/").json() == made
        secret = made["url"].split("/")[-2]
        assert len(secret) == 48
        assert secret not in owner.get(api).text + str(Link.objects.values())


def test_a_link_works_until_it_is_revoked_whoever_made_it(
    post, owner, api, client, collection, people
):
    made = post(name="Union catalogue").json()
    assert made["last_used_at"] is None
    sharing.set_role(collection, people["editor"], "owner")
    sharing.remove_member(collection.memberships.get(user=people["owner"]))
    assert client.get(made["url"]).status_code == 200
    owner.force_login(people["editor"], "django.contrib.auth.backends.ModelBackend")
    (listed,) = owner.get(api).json()["results"]
    assert (listed["name"], listed["created_by"]) == ("Union catalogue", "owner")
    assert listed["last_used_at"] > listed["created_at"]
    assert owner.delete(f"{api}{made['id']}/").status_code == 204
    assert client.get(made["url"]).status_code == 404


def test_a_date_lasts_to_its_end_on_the_sites_clock(post, settings):
    settings.TIME_ZONE = "Asia/Kolkata"
    for given, moment in {
        "2999-03-01": (18, 29, 59, 999999),
        "2999-03-01T12:00": (6, 30),
        "2999-03-01T12:00:00Z": (12,),
    }.items():
        link = Link.objects.get(pk=post(expires=given).json()["id"])
        assert link.expires_at == datetime(2999, 3, 1, *moment, tzinfo=UTC)


def test_an_expired_link_can_be_given_more_time_but_not_more_to_show(post, owner, api, client):
    made = post(shows="records", expires="2999-03-01").json()
    Link.objects.update(expires_at=datetime(2020, 1, 1, tzinfo=UTC))
    address = f"{api}{made['id']}/"
    assert owner.patch(address, {"expires": "2021-01-01"}, "application/json").status_code == 400
    assert client.get(made["url"]).status_code == 404
    changed = owner.patch(address, {"expires": None, "shows": "pages"}, "application/json").json()
    assert (changed["state"], changed["expires"], changed["shows"]) == ("live", None, "records")
    assert client.get(made["url"]).status_code == 200
    form = open_form(owner, address.removeprefix("/api/v1"), "Change the expiry")
    form.send(owner, expires="2999-04-01")
    assert owner.get(address).json()["expires"].startswith("2999-04-01T23:59")


def test_a_refusal_names_its_cause(post, owner, api, collection, document, batch):
    assert "Give an id" in owner.post(api, {"shows": "pages", "document": ""}).text
    bin.delete(document, by=None)
    theirs = open_upload(sharing.create_collection("Other", None), None)
    for body, cause in [
        ({"shows": "all"}, "not a valid choice"),
        ({"expires": "2020-01-01"}, "has passed"),
        ({"expires": "0001-01-01T00:00+14:00"}, "has passed"),
        ({"expires": "9999-12-31"}, "too far off"),
        *(({"expires": bad}, "Give a date") for bad in ("2999-02-30", "soon", 7, [])),
        ({"document": document.pk}, "no such document"),
        ({"document": document.pk + 1}, "no such document"),
        ({"kind": "audit-report", "upload": theirs.pk}, "no such upload"),
        ({"upload": batch.pk}, "audit-report or delivery-report"),
        ({"kind": "delivery-report"}, "takes an upload"),
        ({"kind": "collection", "upload": batch.pk}, "takes no id"),
        ({"document": 1, "test_run": 1}, "opens one thing"),
        ({"document": None}, "Give an id"),
        ({"documents": document.pk}, "has no “documents”"),
    ]:
        response = post(**body)
        assert (response.status_code, cause in response.text) == (400, True), response.text
    assert not Link.objects.exists()
    with pytest.raises(IntegrityError), transaction.atomic():
        collection.links.create(kind="document", shows="pages")


def test_a_link_follows_its_target_through_the_bin(collection, owner, api, document, test_run):
    def states():
        return [one["state"] for one in owner.get(api).json()["results"]]

    whole = holder_of(collection).link
    for thing, target in [
        (document, {"document": document}),
        (test_run, {"test_run": test_run}),
    ]:
        holder = holder_of(collection, **target)
        deletion = bin.delete(thing, by=None)
        assert owner.get(holder.path("index")).status_code == 404
        assert states() == ["in-bin", "live"]
        assert "In the bin" in owner.get(f"{collection.get_absolute_url()}members/").text
        bin.restore(deletion)
        assert states() == ["live", "live"]
        if thing == test_run:
            deletion = bin.delete(test_run.test_set, by=None)
            assert states() == ["in-bin", "live"]
            bin.restore(deletion)
        delete_for_good(thing)
        assert list(Link.objects.all()) == [whole]
    bin.delete(collection, by=None)
    assert not Link.objects.live()


def test_an_owner_finds_the_way_from_each_page(collection, owner, client_of, batch, test_run):
    def way_from(address, client=owner):
        page = html.fromstring(client.get(address).text)
        return page.xpath("//a[. = 'Share by link']/@href")

    for thing, kind in (batch, "delivery-report"), (test_run, "ocr-report"):
        assert way_from(thing.get_absolute_url(), client_of("editor")) == []
        (address,) = way_from(thing.get_absolute_url())
        open_form(owner, address, "Make the link").send(owner)
        link = Link.objects.first()
        assert (link.kind, link.target, link.shows) == (kind, thing, "records")


def test_a_links_page_gives_its_addresses_or_says_why_not(collection, owner, document, settings):
    def shown():
        page = html.fromstring(owner.get(address).text)
        return page.xpath("//input[@readonly]/@value"), page.xpath("string(//main)"), page

    home = collection.get_absolute_url()
    form = open_form(owner, f"{home}links/new/?document={document.pk}", "Make the link")
    assert "has passed" in form.send(owner, expires="2020-01-01").text
    address = form.send(owner, shows="pages", name="Ada").url
    made = owner.get(f"/api/v1{address}").json()
    values, text, page = shown()
    assert values == [made["url"], made["iiif"]]
    assert "no public address" in text
    assert page.xpath("//a[@download]") == []

    settings.PUBLIC_URL = "https://pressmark.example.org"
    values, text, page = shown()
    assert "no public address" not in text
    assert len(exports := page.xpath("//a[@download]/@href")) == 3
    assert all(values[0].encode() in owner.get(one).getvalue() for one in exports)

    for change, cause in [
        ({"seed": "of another key"}, "secret key has changed"),
        ({"expires_at": document.created_at}, "has expired"),
    ]:
        Link.objects.update(**change)
        values, text, _ = shown()
        assert (values, cause in text) == ([], True)
    done = open_form(owner, f"{address}revoke/", "Revoke the link").send(owner, follow=True)
    assert "“Ada” has been revoked" in done.text
    assert not Link.objects.exists()
