"""Every route that takes a form is sent one twice."""

from copy import deepcopy
from urllib.parse import urlsplit

import pytest
from django.core.handlers.base import BaseHandler
from django.db import connection, transaction
from django.http import HttpResponse
from django.test.utils import CaptureQueriesContext
from django.urls import resolve
from lxml import html

from tests.forms import Form, form_of, open_form
from tests.generated import named
from tests.webapp.access.routes import WRITE, all_calls, attempt
from tests.webapp.cast import cast
from webapp.accounts.models import User
from webapp.collections.models import Collection

__all__ = ["cast"]


def routes_taking(method):
    return [route for route, taken, _ in all_calls() if taken == method and not route.is_api]


@pytest.fixture
def owner(cast):
    User.objects.filter(username="owner").update(is_admin=True)
    client = cast.client("owner", enforce_csrf_checks=True)
    client.get("/")
    return client


def test_no_route_lies_outside_the_mechanism(cast, owner, monkeypatch):
    """The views are replaced, so that this also holds those whose forms are hard to fill in."""

    def make_a_collection(request, **_):
        return HttpResponse(str(Collection.objects.create(name="Made").pk))

    token = open_form(owner, "/", "Log out").values
    monkeypatch.setattr(BaseHandler, "make_view_atomic", lambda *_: make_a_collection)
    for route in routes_taking("POST"):
        first, again = (owner.post(route.path(cast.ours), token) for _ in range(2))
        assert (first.status_code, again.text) == (200, first.text), route.name
    assert Collection.objects.filter(name="Made").count() == len(routes_taking("POST"))


def forms_on(client, address):
    """Each form with its first button and its blanks filled in, and the names of its files."""
    page = html.fromstring(attempt(client, "GET", address).body or "<p>")
    for element in page.xpath("//form[@method='post'][.//button[not(@type='button')]]"):
        form = form_of(element, address, element.xpath(".//button[not(@type='button')]")[0])
        blanks = element.xpath(".//*[@required][not(@value)][not(node())]/@name")
        files = element.xpath(".//*[@required][@type='file']/@name")
        yield Form(form.action, form.values | dict.fromkeys(blanks, "1")), files


def outcome_of(client, form, files):
    tables = {name: named("1.csv", b"file,year\n0.pdf,1900\n") for name in files}
    with CaptureQueriesContext(connection) as queries:
        answer = form.send(client, **tables)
    has_written = any(WRITE.match(query["sql"]) for query in queries)
    return has_written, (answer.status_code, answer.headers, answer.content, answer.cookies)


def test_each_form_that_a_page_offers_acts_once_and_answers_alike(cast, owner):
    acted = set()
    for route in routes_taking("GET"):
        for form, files in forms_on(owner, route.address(cast.ours)):
            name, cookies = resolve(urlsplit(form.action).path).view_name, deepcopy(owner.cookies)
            if name in acted:
                continue
            with transaction.atomic():
                has_written, answer = outcome_of(owner, form, files)
                if has_written:
                    acted.add(name)
                    assert outcome_of(owner, form, files) == (False, answer), name
                transaction.set_rollback(True)
            owner.cookies = cookies
    # Or the walk would pass for lack of any form that it could fill in.
    assert acted >= {"collections:restore", "documents:delete", "labels:undo", "ocr:new-test-run"}
    assert len(acted) > len(routes_taking("POST")) / 2
