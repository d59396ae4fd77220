"""Every route and method, as nobody, an outsider, an administrator and each of the four roles."""

import re
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from lxml import html

from tests.webapp.access.routes import ALLOWED, all_calls, all_routes, attempt
from tests.webapp.cast import PEOPLE, THEIR_WORD
from webapp.collections.models import Role

# A request with no body gets past the access check, though often no further.
ADMITTED = {"GET": {200}, "POST": {200, 201, 202, 204, 302, 400}, "PATCH": {200, 400}}
ADMITTED["DELETE"] = {204, 400}
# These lead on: past the login, out of a closed study, and a reviewer to the queue.
# The cast has nothing to join.
REDIRECTING = {"accounts:login", "experiments:specimen", "fields:line", "intake:join"}
# The Image API's base URI leads on to its description.
REDIRECTING.add("api:page-iiif")
DEALING = re.compile('labels_opencard|"acceptance_drawnline" SET "dealt_to_id"')


def is_below(role, least):
    return not Role(role).includes(Role(least))


def refusal(route, least, who):
    """The status that refuses this person, if any."""
    if least == "anyone":
        return None
    if least == "secret":
        # Django's own page says that a password link is spent.
        return 200 if route.name == "accounts:choose-password" else 404
    if who == "nobody":
        return 401 if route.is_api else 302
    if least == "user":
        return None
    if least == "admin":
        return None if who == "admin" else 403
    if least == "self":
        return None if who == "owner" else 404
    if who not in Role.values:
        return 404
    return 403 if is_below(who, least) else None


def test_the_table_has_every_route_and_no_other():
    names = [route.name for route in all_routes()]
    assert sorted(names) == sorted(ALLOWED), "bring tests/webapp/access/routes.txt up to date"


def test_the_table_has_every_method_of_the_api():
    for route in all_routes():
        if route.is_api:
            offered = getattr(route.view, "actions", None) or dir(route.view.cls)
            methods = {name.upper() for name in offered} & {"PUT", *ADMITTED}
            assert methods == set(ALLOWED.get(route.name, methods)), route.name


def forms_that_would_be_refused(response, address, who):
    if not response.get("Content-Type", "").startswith("text/html") or not response.body:
        return
    page = html.fromstring(response.body)
    for target in page.xpath("//form[@method='post'][.//button[not(@disabled)]]"):
        path = urlsplit(target.get("action", "")).path or urlsplit(address).path
        least = ALLOWED[resolve(path).view_name].get("POST")
        if not least or (who in Role.values and least in Role.values and is_below(who, least)):
            yield f"offers a form for {path}"


def faults_in(response, route, method, least, who, address):
    status, refused = response.status_code, refusal(route, least, who)
    if refused is None:
        if status not in ADMITTED[method] and not (
            status in (302, 303) and route.name in REDIRECTING
        ):
            yield f"answers {status}"
        yield from forms_that_would_be_refused(response, address, who)
    elif status != refused:
        yield f"answers {status}, not {refused}"
    elif status == 302 and not response.url.startswith("/login/?next="):
        yield f"leads to {response.url}"
    # A queue notes which card or line a reviewer has open, and that alone.
    writes = [sql for sql in response.writes if refused or not DEALING.search(sql)]
    if writes and (refused or method == "GET"):
        yield f"writes: {writes[0][:60]}"
    if "Access-Control-Allow-Origin" in response:
        yield "answers scripts of other sites"
    # The outsider is a member of the other collection alone.
    if (b"harbour" if who == "outsider" else THEIR_WORD.encode()) in response.body.lower():
        yield "shows another collection's text"
    if who in ("nobody", "admin") and b"harbour" in response.body.lower():
        yield "shows the collection's text"


@pytest.mark.parametrize("who", ["nobody", *PEOPLE])
def test_each_call_admits_those_whom_the_table_names_and_no_others(cast, who):
    client, faults = cast.client(who), []
    for route, method, least in all_calls():
        if who == "admin" and least in Role.values and method != "GET":
            continue  # The same check refuses the outsider.
        address = route.address(cast.ours)
        response = attempt(client, method, address)
        found = faults_in(response, route, method, least, who, address)
        faults += [f"{method} {address} ({route.name}) {fault}" for fault in found]
    assert not faults, "\n".join(faults)


def test_a_page_that_takes_no_post_changes_nothing_when_it_gets_one(cast):
    owner = cast.client("owner")
    for route in all_routes():
        if not route.is_api and "POST" not in ALLOWED.get(route.name, {}):
            assert not attempt(owner, "POST", route.address(cast.ours)).writes, route.name


def test_a_page_that_only_takes_a_post_changes_nothing_when_it_is_opened(cast):
    owner = cast.client("owner")
    for route in all_routes():
        if not route.is_api and "GET" not in ALLOWED.get(route.name, {}):
            assert attempt(owner, "GET", route.address(cast.ours)).status_code == 405, route.name


def test_a_login_alone_changes_nothing_without_the_csrf_token(cast):
    owner = cast.client("owner", enforce_csrf_checks=True)
    for route, method, _ in all_calls():
        if method != "GET":
            response = attempt(owner, method, route.address(cast.ours))
            assert (response.status_code, response.writes) == (403, []), (method, route.name)
