"""Every route, as people who should not get in."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from webapp.collections import sharing
from webapp.collections.models import Role

OPEN_TO_ALL = {"health", "accounts:login", "accounts:logout", "accounts:choose-password"}
OPEN_BY_SECRET = {"accounts:setup", "collections:join"}
METHODS = ["get", "post", "patch", "delete"]
PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")


def routes(resolver=None, prefix="/", namespace=""):
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from routes(entry, pattern, inner)
        else:
            yield namespace + entry.name, pattern


def filled(pattern, **values):
    defaults = {"table_format": "csv", "report_format": "csv", "slug": "genre"}
    return PARAMETER.sub(lambda m: str(values.get(m[2]) or defaults.get(m[1], 1)), pattern)


def collection_paths(collection):
    for _, pattern in routes():
        if re.match(r"(/api/v1)?/collections/<", pattern):
            pattern = pattern.replace("/collections/<int:pk>", "/collections/<int:collection_id>")
            yield filled(pattern, collection_id=collection.pk)


def test_nobody_gets_anything_without_logging_in(client, collection):
    for name, pattern in routes():
        for method in METHODS if name not in OPEN_TO_ALL else []:
            answer = getattr(client, method)(filled(pattern, collection_id=collection.pk))
            if name in OPEN_BY_SECRET:
                assert answer.status_code == 404, (method, name)
            elif name.startswith("api:"):
                assert answer.status_code == 401, (method, name)
            else:
                assert answer.url.startswith("/login/?next="), (method, name)


def test_an_outsider_gets_404_on_every_route_of_a_collection(client_of, collection, upload):
    upload("clean.pdf")
    outsider, paths = client_of("outsider"), list(collection_paths(collection))
    assert len(paths) > 40
    for path in paths:
        for method in METHODS:
            assert getattr(outsider, method)(path).status_code == 404, (method, path)
        assert collection.name not in outsider.get(path).text


def test_an_id_too_large_for_the_database_is_no_server_error(client_of, collection):
    owner, huge = client_of("owner"), str(10**30)
    for _, pattern in routes():
        path = re.sub(r"<int:(?!collection_id)\w+>", huge, pattern)
        query = {"upload": huge, "document": huge, "page": huge}
        assert owner.get(filled(path, collection_id=collection.pk), query).status_code < 500


@pytest.fixture
def addresses(collection, upload):
    batch = upload("clean.pdf")
    return {
        "c": collection.pk,
        "d": collection.documents.get().pk,
        "r": batch.run_id,
        "u": batch.pk,
    }


LEAST_ROLES = """
viewer GET /collections/{c}/
viewer GET /collections/{c}/documents/
viewer GET /collections/{c}/documents/{d}/
viewer GET /collections/{c}/files/
viewer GET /collections/{c}/genres/
viewer GET /collections/{c}/runs/
viewer GET /collections/{c}/runs/{r}/
viewer GET /collections/{c}/uploads/{u}/
viewer GET /api/v1/collections/{c}/
viewer GET /api/v1/collections/{c}/documents/export/csv/
viewer GET /api/v1/collections/{c}/documents/{d}/
viewer GET /api/v1/collections/{c}/documents/{d}/original/
viewer GET /api/v1/collections/{c}/documents/{d}/pages/1/image/
viewer GET /api/v1/collections/{c}/genres/{d}/
viewer GET /api/v1/collections/{c}/runs/{r}/
editor GET /collections/{c}/upload/
editor POST /collections/{c}/settings/
editor POST /collections/{c}/analyse/genre/
editor POST /collections/{c}/documents/{d}/rename/
editor POST /collections/{c}/runs/{r}/cancel/
editor POST /collections/{c}/runs/{r}/retry/
editor POST /collections/{c}/uploads/{u}/close/
editor PATCH /api/v1/collections/{c}/
editor PATCH /api/v1/collections/{c}/documents/{d}/
editor POST /api/v1/collections/{c}/documents/analyse/
editor POST /api/v1/collections/{c}/files/
editor POST /api/v1/collections/{c}/runs/{r}/cancel/
editor POST /api/v1/collections/{c}/uploads/
editor POST /api/v1/collections/{c}/uploads/{u}/close/
owner GET /collections/{c}/members/
owner GET /collections/{c}/delete/
owner GET /collections/{c}/documents/{d}/delete/
owner POST /collections/{c}/invitations/
owner GET /api/v1/collections/{c}/members/
owner GET /api/v1/collections/{c}/invitations/
owner DELETE /api/v1/collections/{c}/documents/{d}/
owner DELETE /api/v1/collections/{c}/
"""
CALLS = [line.split() for line in LEAST_ROLES.strip().splitlines()]


def test_each_call_needs_its_role_and_no_more(client_of, addresses):
    clients = {role: client_of(role) for role in Role.values}
    for least, method, path in CALLS:
        for role in Role.values[: Role.values.index(least) + 1]:
            status = clients[role].generic(method, path.format(**addresses)).status_code
            allowed = (200, 201, 202, 204, 302, 400) if role == least else (403,)
            assert status in allowed, (role, method, path)


def test_ids_from_another_collection_lead_nowhere(client_of, people, addresses):
    own = sharing.create_collection("Own", people["outsider"])
    outsider = client_of("outsider")
    for _, method, path in CALLS:
        if re.search(r"\{[^c]\}", path):
            answer = outsider.generic(method, path.format(**addresses | {"c": own.pk}))
            assert answer.status_code == 404, (method, path)
    for listed in ["documents/{d}/pages", "runs/{r}/items", "documents", "files", "genres"]:
        answer = outsider.get(f"/api/v1/collections/{own.pk}/{listed.format(**addresses)}/")
        assert answer.status_code == 404 or answer.json()["count"] == 0
