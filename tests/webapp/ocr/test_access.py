from django.urls import reverse

from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.ocr import api, urls

LEAST_ROLE = {"new": Role.EDITOR, "rename": Role.EDITOR, "delete": Role.OWNER}
API_ROLE = {"get": Role.VIEWER, "post": Role.EDITOR, "patch": Role.EDITOR, "delete": Role.OWNER}


def ids_of(test_run):
    return {
        "collection_id": test_run.test_set.collection_id,
        "test_set_id": test_run.test_set_id,
        "test_run_id": test_run.pk,
        "page_id": test_run.pages.first().pk,
        "upload_id": test_run.output_id,
        "extension": "csv",
    }


def page_addresses(ids):
    for route in urls.in_collection:
        arguments = {name: ids[name] for name in ["collection_id", *route.pattern.converters]}
        yield route.name, reverse(f"ocr:{route.name}", kwargs=arguments)


def test_each_page_needs_its_role(scored, client_of, people):
    clients = {name: client_of(name) for name in people}
    for name, address in page_addresses(ids_of(scored())):
        least = LEAST_ROLE.get(name.split("-")[0], Role.VIEWER)
        assert clients["outsider"].get(address).status_code == 404, name
        assert clients["outsider"].post(address).status_code == 404, name
        for role in Role:
            expected = 200 if role.includes(least) else 403
            assert clients[role].get(address).status_code == expected, (name, role)
            if expected == 403:
                assert clients[role].post(address).status_code == 403, (name, role)


def test_ones_own_collection_is_no_way_into_another(scored, client_of, people):
    own = sharing.create_collection("Mine", people["outsider"])
    client = client_of("outsider")
    for name, address in page_addresses(ids_of(scored()) | {"collection_id": own.pk}):
        expected = 200 if name in ("index", "new-test-set") else 404
        assert client.get(address).status_code == expected, name


def test_a_page_is_found_only_under_its_own_report(scored, client_of, collection):
    first, second = scored(), scored()
    page, client = first.pages.first(), client_of("viewer")
    assert client.get(f"{second.get_absolute_url()}pages/{page.pk}/").status_code == 404
    assert client.get(f"/api/v1/test-runs/{second.pk}/pages/{page.pk}/").status_code == 404


def test_each_api_call_needs_its_role(scored, client_of, people):
    clients = {name: client_of(name) for name in people}
    for route in api.urlpatterns:
        ids = ids_of(scored())
        own_id = {"test-set-detail": "test_set_id", "test-run-detail": "test_run_id"}
        ids["pk"] = ids[own_id.get(route.name, "page_id")]
        address = reverse(f"api:{route.name}", kwargs={n: ids[n] for n in route.pattern.converters})
        for method in (method for method in API_ROLE if method in route.callback.actions):
            assert getattr(clients["outsider"], method)(address).status_code == 404, address
            for role in Role:
                # An empty POST gets past the access check, and no further.
                allowed = {"post": 400, "delete": 204}.get(method, 200)
                expected = allowed if role.includes(API_ROLE[method]) else 403
                status = getattr(clients[role], method)(address).status_code
                assert status == expected, (method, address, role)
