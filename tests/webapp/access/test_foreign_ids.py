"""Ids of one collection in another's addresses, forms and bodies. Even an owner of both fails."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.webapp.access.routes import all_calls, all_routes, attempt
from tests.webapp.cast import ONE_SMALL_PAGE, THEIR_WORD
from webapp.collections import sharing
from webapp.collections.models import Collection, Role
from webapp.documents.models import Document
from webapp.runs.models import Run, RunState

TOO_LARGE = 10**30


@pytest.fixture
def owner_of_both(cast):
    theirs = Collection.objects.get(pk=cast.theirs["collections"])
    sharing.set_role(theirs, cast.people["owner"], Role.OWNER)
    return cast.client("owner")


def is_nothing(response):
    """A list under something that is not there may be empty instead."""
    is_empty = response.status_code == 200 and response.body.startswith(b'{"count":0,')
    return (response.status_code == 404 or is_empty) and not response.writes


def test_an_address_that_mixes_two_collections_leads_nowhere(cast, owner_of_both):
    faults = []
    for route, method, _ in all_calls():
        for name in list(route.things)[1:]:
            address = route.address(cast.ours, **{name: route.values(cast.theirs)[name]})
            response = attempt(owner_of_both, method, address)
            if not is_nothing(response):
                faults.append(f"{method} {address} ({route.name}) answers {response.status_code}")
    assert not faults, "\n".join(faults)


def test_an_id_too_large_for_the_database_leads_nowhere(cast):
    clients = {"owner": cast.client("owner"), "admin": cast.client("admin")}
    for route, method, least in all_calls():
        for name in {
            *list(route.things)[-1:],
            *{"number", "position"} & {*route.values(cast.ours)},
        }:
            address = route.address(cast.ours, **{name: TOO_LARGE})
            response = attempt(clients.get(least, clients["owner"]), method, address)
            assert response.status_code == 404, (method, address)


def answer(analysis, subject, value):
    return {"analysis": analysis, "answers": [{"subject": subject, "value": value}]}


def bodies(ids):
    """Each route that takes an id in its body, with a body that is good but for whose id it is."""
    fragment_set, model = {"fragment_set": ids["fragment-sets"]}, {"model": ids["field-models"]}
    pages = {"pages": [ids["test-sets/pages"]]}
    recipe = {"preset": "clean", "recipe": ONE_SMALL_PAGE}
    return [
        ("api:own-model-switch", {"model": ids["models"]}),
        ("api:field-model-list", fragment_set),
        ("api:field-model-apply", fragment_set),
        ("api:field-model-trial", {"line": ids["lines"]}),
        ("api:fragment-set-from-documents", model),
        ("api:label-change-list", answer("genre", ids["documents"], "form")),
        ("api:label-change-list", answer("records", ids["documents"], {"title": "Tides"})),
        ("api:label-change-list", answer("pages", ids["page-results"], {"table": []})),
        ("api:label-change-list", answer("fields", ids["lines"], "rest")),
        ("api:page-sample-list", {"count": 1, "test_set": ids["test-sets"]}),
        ("api:page-sample-list", {"count": 1, "name": "Tides", "documents": [ids["documents"]]}),
        ("api:page-sample-list", {"count": 1, "name": "Tides", "delivery": ids["uploads"]}),
        ("api:draft-add-line", {"after": ids["test-sets/draft-lines"]}),
        ("ocr:new-sample", {"count": 1, "test_set": ids["test-sets"]}),
        ("api:truth-page-conditions", pages | {"conditions": {"paper": "damp"}}),
        ("api:collection-synthesis-list", recipe | {"kept_files": [ids["test-data/files"]]}),
        ("api:file-list", {"upload": ids["uploads"], "file": SimpleUploadedFile("a.pdf", b"?")}),
        (
            "api:file-list",
            {"document": ids["documents"], "file": SimpleUploadedFile("a.txt", b"?")},
        ),
        ("api:finding-accept", {"findings": [ids["findings"]], "note": "As agreed"}),
        ("api:finding-reopen", {"findings": [ids["accepted-findings"]]}),
        ("findings:accept", {"findings": ids["findings"], "note": "As agreed"}),
        ("findings:reopen", {"findings": ids["accepted-findings"]}),
        ("api:document-delete-many", {"documents": [ids["documents"]]}),
        ("documents:delete-many", {"documents": ids["documents"]}),
        ("intake:dismiss-files", {"file": ids["files"]}),
        ("api:acceptance-check-list", {"required": "98", "document": ids["scan"]}),
        ("acceptance:new", {"required": "98", "rule": "exact", "scope": f"document-{ids['scan']}"}),
        ("api:link-list", {"shows": "pages", "document": ids["documents"]}),
        ("api:link-list", {"shows": "pages", "test_run": ids["test-runs"]}),
        ("api:link-list", {"shows": "pages", "kind": "audit-report", "upload": ids["uploads"]}),
        ("fields:apply", fragment_set),
        ("fields:from-documents", model | {"first_pages": 1}),
        ("labels:answer", {"answer": f"{ids['documents']}:form"}),
        ("ocr:set-conditions", pages | {"condition": "paper", "value": "damp"}),
    ]


def post(client, route, address, body):
    as_json = route.is_api and "file" not in body
    options = {"content_type": "application/json"} if as_json else {}
    return attempt(client, "POST", address, body, **options)


def test_a_body_with_another_collections_id_is_refused(cast, owner_of_both):
    routes = {route.name: route for route in all_routes()}
    batches = [cast.ours["runs"], cast.theirs["runs"]]
    Run.objects.filter(pk__in=batches).update(is_open=True, state=RunState.RUNNING)
    huge = dict.fromkeys(cast.ours, TOO_LARGE)
    for (name, own), *others in zip(*map(bodies, [cast.ours, cast.theirs, huge]), strict=True):
        route, address = routes[name], routes[name].path(cast.ours)
        taken = post(owner_of_both, route, address, own)
        assert taken.status_code < 400, (name, taken.body)
        assert taken.writes or name == "api:field-model-trial", name
        for _, foreign in others:
            refused = post(owner_of_both, route, address, foreign)
            assert refused.status_code in ({400, 404} if route.is_api else {200, 302}), name
            assert not refused.writes, name
            assert THEIR_WORD.encode() not in refused.body, name


def test_no_document_of_another_collection_is_joined(cast, owner_of_both):
    Document.objects.update(format="PNG")
    home, first = f"/collections/{cast.ours['collections']}/", cast.ours["documents"]
    for other in first + 1, cast.theirs["documents"], TOO_LARGE:
        for address, documents in [
            (f"/api/v1{home}documents/join/", [first, other]),
            (f"{home}documents/join/", f"{first},{other}"),
        ]:
            response = attempt(
                owner_of_both, "POST", address, {"documents": documents, "name": "V", "keep": first}
            )
            assert bool(response.writes) == (other == first + 1), address
            assert THEIR_WORD.encode() not in response.body


def test_a_form_keeps_no_file_of_another_collections_test_data(cast, owner_of_both):
    address = "/collections/{collections}/ocr/test-data/{test-data}/change/".format_map(cast.ours)
    for ids, is_refused in (cast.ours, False), (cast.theirs, True):
        response = attempt(owner_of_both, "POST", address, {"kept_files": ids["test-data/files"]})
        assert ("kept_files" in response.context["form"].errors) == is_refused


QUERIES = [
    "/api/v1/test-runs/{own_run}/comparison/?baseline={test-runs}",
    "/api/v1/test-runs/{own_run}/comparison/export/csv/?baseline={test-runs}",
    "{api}/files/?upload={uploads}",
    "{api}/findings/?upload={uploads}",
    "{pages}/findings/?upload={uploads}&document={documents}",
    "{pages}/findings/accept/?id={findings}",
    "{api}/quality/report/?delivery={uploads}",
    "{pages}/audit/volumes/?delivery={uploads}",
    "{pages}/audit/pages/?document={documents}",
    "{pages}/acceptance-checks/new/?scope=upload-{uploads}",
    "{pages}/acceptance-checks/new/?scope=document-{documents}",
    "{api}/page-results/?document={documents}",
    "{api}/page-results/regions/export/csv/?document={documents}",
    "{pages}/documents/delete/?document={documents}",
    "{pages}/links/new/?document={documents}",
    "{pages}/links/new/?test_run={test-runs}",
    "{pages}/links/new/?kind=delivery-report&upload={uploads}",
    "{api}/documents/catalogue/mods/?document={documents}",
    "{pages}/footnotes/?document={documents}",
    "{pages}/ocr/compare/?a={own_run}&b={test-runs}",
    "{pages}/fields/from-documents/?model={field-models}",
    "{pages}/fields/models/{own_model}/try/?line={lines}",
    "{pages}/review/genre/?subject={documents}",
    "{pages}/review/records/?subject={documents}",
    "{pages}/review/pages/?subject={page-results}&document={documents}",
    "{pages}/review/fields/?all=1&subject={lines}&set={fragment-sets}",
]


def test_a_query_with_another_collections_id_shows_nothing_of_it(cast, owner_of_both):
    def shown(query, within, ids):
        pages = f"/collections/{within['collections']}"
        own = {"own_run": within["test-runs"], "own_model": within["field-models"]}
        address = query.format_map(ids | own | {"pages": pages, "api": f"/api/v1{pages}"})
        return attempt(owner_of_both, "GET", address).body

    for query in QUERIES:
        assert THEIR_WORD.encode() in shown(query, cast.theirs, cast.theirs), query
        for ids in cast.theirs, dict.fromkeys(cast.ours, TOO_LARGE):
            assert THEIR_WORD.encode() not in shown(query, cast.ours, ids), query
