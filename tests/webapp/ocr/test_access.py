from django.urls import reverse

from tests.webapp.ocr.conftest import TRUTH, png
from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.ocr import api, urls

LEAST_ROLE = dict.fromkeys(["new", "add", "set", "rescore", "rename"], Role.EDITOR)
LEAST_ROLE["delete"] = Role.OWNER
ONLY_POST = {"set-conditions", "rescore"}
API_ROLE = {"get": Role.VIEWER, "post": Role.EDITOR, "patch": Role.EDITOR, "delete": Role.OWNER}
ILLUSTRATED = TRUTH | {"gt/1.png": png()}


def ids_of(test_run):
    return {
        "collection_id": test_run.test_set.collection_id,
        "test_set_id": test_run.test_set_id,
        "test_run_id": test_run.pk,
        "page_id": test_run.pages.first().pk,
        "truth_page_id": test_run.test_set.pages.first().pk,
        "upload_id": test_run.output_id,
        "extension": "csv",
        "number": 1,
    }


def address_of(namespace, route, ids):
    names = [*route.pattern.converters, *(["collection_id"] if namespace == "ocr" else [])]
    query = dict.fromkeys(["a", "b", "baseline"], ids["test_run_id"]) | {
        "truth": "o",
        "output": "0",
    }
    return reverse(f"{namespace}:{route.name}", kwargs={n: ids[n] for n in names}, query=query)


def of_test_sets(routes):
    """test_synthesis.py and test_verification.py try the others."""
    return [
        route for route in routes if "synthesis" not in route.name and "verify" not in route.name
    ]


def page_addresses(ids):
    routes = of_test_sets(urls.in_collection)
    return [(route.name, address_of("ocr", route, ids)) for route in routes]


def test_each_page_needs_its_role(scored, client_of, people):
    clients = {name: client_of(name) for name in people}
    for name, address in page_addresses(ids_of(scored(ILLUSTRATED))):
        least = LEAST_ROLE.get(name.split("-")[0], Role.VIEWER)
        assert clients["outsider"].get(address).status_code == 404, name
        assert clients["outsider"].post(address).status_code == 404, name
        for role in Role:
            allowed = 405 if name in ONLY_POST else 200
            expected = allowed if role.includes(least) else 403
            assert clients[role].get(address).status_code == expected, (name, role)
            if expected == 403:
                assert clients[role].post(address).status_code == 403, (name, role)


def test_a_viewer_reads_the_truth_and_cannot_correct_it(scored, client_of):
    page, client = scored().test_set.pages.last(), client_of("viewer")
    assert "low tide" in client.get(page.get_absolute_url()).text
    assert client.post(page.get_absolute_url(), {"text": "x", "based_on": 1}).status_code == 403


def test_ones_own_collection_is_no_way_into_another(scored, client_of, people):
    own = sharing.create_collection("Mine", people["outsider"])
    client = client_of("outsider")
    for name, address in page_addresses(ids_of(scored()) | {"collection_id": own.pk}):
        expected = 200 if name in ("index", "new-test-set", "compare") else 404
        send = client.post if name in ONLY_POST else client.get
        assert send(address).status_code == expected, name


def test_a_page_is_found_only_under_its_own_report_or_set(scored, client_of):
    first, second, client = scored(ILLUSTRATED), scored(), client_of("viewer")
    result, page = first.pages.first(), first.test_set.pages.first()
    for address in (
        f"{second.get_absolute_url()}pages/{result.pk}/",
        f"/api/v1/test-runs/{second.pk}/pages/{result.pk}/",
        f"{second.test_set.get_absolute_url()}pages/{page.pk}/",
        f"{second.test_set.get_absolute_url()}uploads/{first.output_id}/",
        f"/api/v1/test-sets/{second.test_set_id}/pages/{page.pk}/image/",
    ):
        assert client.get(address).status_code == 404, address


def test_each_api_call_needs_its_role(scored, client_of, people):
    clients = {name: client_of(name) for name in people}
    own_id = {"test-set": "test_set_id", "test-page": "page_id", "truth-page": "truth_page_id"}
    ids = ids_of(scored(ILLUSTRATED))
    for route in of_test_sets(api.urlpatterns):
        ids["pk"] = next((ids[n] for k, n in own_id.items() if k in route.name), ids["test_run_id"])
        address = address_of("api", route, ids)
        for method in (method for method in API_ROLE if method in route.callback.actions):
            assert getattr(clients["outsider"], method)(address).status_code == 404, address
            least = Role.REVIEWER if route.name.endswith("corrections") else API_ROLE[method]
            # An empty POST gets past the access check, and no further.
            allowed = {"post": 202 if "rescore" in route.name else 400, "delete": 204}
            for role in Role:
                expected = allowed.get(method, 200) if role.includes(least) else 403
                status = getattr(clients[role], method)(address).status_code
                assert status == expected, (method, address, role)
        if "delete" in route.callback.actions:
            ids = ids_of(scored(ILLUSTRATED))
