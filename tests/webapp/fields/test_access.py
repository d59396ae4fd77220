from django.db import transaction

from webapp.collections import sharing
from webapp.collections.models import Role

PAGES, API = "/collections/{collection}/fields", "/api/v1/collections/{collection}"
SET, MODEL = f"{API}/fragment-sets/{{set}}", f"{API}/field-models/{{model}}"
ROUTES = {
    Role.VIEWER: [
        ("get", f"{PAGES}/"),
        ("get", f"{PAGES}/sets/{{set}}/"),
        ("get", f"{PAGES}/models/{{model}}/"),
        ("get", f"{API}/fragment-sets/"),
        ("get", f"{API}/field-models/"),
        *(
            ("get", f"{SET}/{end}")
            for end in ("", "original/", "fragments/", "fragments/export/csv/")
        ),
        *(("get", f"{MODEL}/{end}") for end in ("", "file/", "features/", "features/export/xlsx/")),
    ],
    Role.EDITOR: [
        *(
            (method, f"{PAGES}/{end}/")
            for method in ("get", "post")
            for end in ("upload", "sets/{set}/train", "sets/{set}/rename", "models/{model}/rename")
        ),
        ("post", f"{API}/fragment-sets/"),
        ("post", f"{API}/field-models/"),
        ("patch", f"{SET}/"),
        ("patch", f"{MODEL}/"),
    ],
    Role.OWNER: [
        *(
            (method, f"{PAGES}/{end}/delete/")
            for method in ("get", "post")
            for end in ("sets/{set}", "models/{model}")
        ),
        ("delete", f"{SET}/"),
        ("delete", f"{MODEL}/"),
    ],
}


def answer(client, method, route, collection, model):
    """The response, with whatever it changed undone."""
    url = route.format(collection=collection.pk, set=model.fragment_set_id, model=model.pk)
    with transaction.atomic():
        response = getattr(client, method)(url)
        content = response.getvalue()
        transaction.set_rollback(True)
    return response.status_code, content


def test_each_route_admits_its_role_and_above_and_hides_from_outsiders(
    model, collection, client_of
):
    clients = {name: client_of(name) for name in [*Role.values, "outsider"]}
    for needed, routes in ROUTES.items():
        for method, route in routes:
            for name, client in clients.items():
                status, _ = answer(client, method, route, collection, model)
                if name == "outsider":
                    expected = {404}
                elif not Role(name).includes(needed):
                    expected = {403}
                else:
                    expected = {200} if method == "get" else {200, 204, 302, 400}
                assert status in expected, (name, method, route)


def test_ids_from_another_collection_give_nothing(model, people, client_of):
    own, outsider = sharing.create_collection("Own", people["outsider"]), client_of("outsider")
    for method, route in (one for routes in ROUTES.values() for one in routes):
        if "{set}" in route or "{model}" in route:
            status, content = answer(outsider, method, route, own, model)
            is_list = "fragments/" in route or "features/" in route
            assert (b"firm0" not in content) if is_list else status == 404, (method, route)
    given = {"fragment_set": model.fragment_set_id}
    url = f"{API}/field-models/".format(collection=own.pk)
    assert outsider.post(url, given).status_code == 404
