from django.db import transaction

from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.fields.tasks.training import add_model

PAGES, API = "/collections/{collection}/fields", "/api/v1/collections/{collection}"
SET, MODEL = f"{API}/fragment-sets/{{set}}", f"{API}/field-models/{{model}}"
ROUTES = {
    Role.VIEWER: [
        ("get", f"{PAGES}/"),
        *(("get", f"{PAGES}/sets/{{set}}/{end}") for end in ("", "lines/", "patterns/")),
        *(("get", f"{PAGES}/models/{{model}}/{end}") for end in ("", "score/", "try/")),
        ("get", f"{PAGES}/lines/{{line}}/"),
        ("get", f"{API}/fragment-sets/"),
        ("get", f"{API}/field-models/"),
        *(("get", f"{SET}/{end}") for end in ("", "original/")),
        *(
            ("get", f"{SET}/{part}/{end}")
            for part in ("documents", "fragments", "patterns")
            for end in ("", "export/csv/")
        ),
        *(("get", f"{MODEL}/{end}") for end in ("", "file/", "features/", "features/export/csv/")),
        ("post", f"{MODEL}/try/"),
    ],
    Role.REVIEWER: [
        ("get", "/collections/{collection}/review/fields/"),
        ("post", "/collections/{collection}/review/fields/answer/"),
    ],
    Role.EDITOR: [
        *(
            (method, f"{PAGES}/{end}/")
            for method in ("get", "post")
            for end in (
                *("upload", "from-documents"),
                *("sets/{set}/train", "sets/{set}/mine", "sets/{set}/rename"),
                *("models/{model}/apply", "models/{model}/rename"),
            )
        ),
        ("post", f"{PAGES}/sets/{{set}}/add-documents/"),
        *(("post", f"{API}/fragment-sets/{end}") for end in ("", "from-documents/")),
        *(("post", f"{SET}/{end}") for end in ("mine/", "add-documents/")),
        ("post", f"{API}/field-models/"),
        ("post", f"{MODEL}/apply/"),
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
    """The status of the response, with whatever it changed undone."""
    ids = {"set": model.fragment_set_id, "line": model.fragment_set.fragments.first().pk}
    url = route.format(collection=collection.pk, model=model.pk, **ids)
    with transaction.atomic():
        response = getattr(client, method)(url, follow=method == "get")
        response.getvalue()
        transaction.set_rollback(True)
    return response.status_code


def test_each_route_admits_its_role_but_no_lower_and_hides_from_outsiders(
    model, collection, client_of
):
    clients = {name: client_of(name) for name in [*Role.values, "outsider"]}
    for needed, routes in ROUTES.items():
        below = [role for role in ROUTES if not role.includes(needed)][-1:]
        for method, route in routes:
            admitted = {200} if method == "get" else {200, 202, 204, 302, 400}
            expected = {"outsider": {404}, needed: admitted} | dict.fromkeys(below, (403,))
            for name, statuses in expected.items():
                status = answer(clients[name], method, route, collection, model)
                assert status in statuses, (name, method, route)


def test_ids_from_another_collection_give_nothing(model, people, client_of, add_set):
    own, outsider = sharing.create_collection("Own", people["outsider"]), client_of("outsider")
    for method, route in (one for routes in ROUTES.values() for one in routes):
        if any(part in route for part in ("{set}", "{model}", "{line}")):
            assert answer(outsider, method, route, own, model) == 404, (method, route)

    own_set, line = add_set(into=own), model.fragment_set.fragments.first()
    own_model = add_model(own_set, own_set.run, "", model.settings, "")
    api, pages = API.format(collection=own.pk), PAGES.format(collection=own.pk)
    for path, given in {
        "field-models/": {"fragment_set": model.fragment_set_id},
        f"field-models/{own_model.pk}/apply/": {"fragment_set": model.fragment_set_id},
        f"field-models/{own_model.pk}/try/": {"line": line.pk},
        "fragment-sets/from-documents/": {"model": model.pk},
    }.items():
        assert outsider.post(f"{api}/{path}", given).status_code == 404, path
    assert outsider.get(f"{pages}/models/{own_model.pk}/try/?line={line.pk}").status_code == 404
    review = {"analysis": "fields", "answers": [{"subject": line.pk, "value": "x"}]}
    assert outsider.post(f"{api}/label-changes/", review, "application/json").status_code == 400
    queue = f"/collections/{own.pk}/review/fields/?all=1&subject={line.pk}"
    assert line.text not in outsider.get(f"{queue}&set={model.fragment_set_id}").text
