"""Every route, by each role and by an outsider."""

import pytest

from webapp.collections import sharing
from webapp.collections.models import Role
from webapp.experiments import actions, studies
from webapp.experiments.kinds import kinds_of, scheme_of

LEAST_ROLES = """
viewer GET /collections/{c}/experiments/genre/
viewer GET /collections/{c}/experiments/{e}/
viewer GET /collections/{c}/studies/{s}/
viewer GET /api/v1/collections/{c}/experiments/
viewer GET /api/v1/collections/{c}/experiments/{e}/
viewer GET /api/v1/collections/{c}/experiments/{e}/export/csv/
viewer GET /api/v1/collections/{c}/studies/
viewer GET /api/v1/collections/{c}/studies/{s}/
reviewer GET /collections/{c}/studies/{s}/documents/1/
reviewer POST /collections/{c}/studies/{s}/documents/1/
reviewer POST /collections/{c}/studies/{s}/finish/
reviewer GET /api/v1/collections/{c}/studies/{s}/documents/
reviewer GET /api/v1/collections/{c}/studies/{s}/documents/1/pages/1/image/
reviewer PATCH /api/v1/collections/{c}/studies/{s}/documents/1/
reviewer POST /api/v1/collections/{c}/studies/{s}/finish/
editor POST /collections/{c}/experiments/genre/new/comparison/
editor POST /collections/{c}/experiments/genre/new-study/
editor POST /collections/{c}/experiments/{e}/rename/
editor GET /collections/{c}/studies/{s}/close/
editor POST /api/v1/collections/{c}/experiments/
editor PATCH /api/v1/collections/{c}/experiments/{e}/
editor POST /api/v1/collections/{c}/studies/
editor POST /api/v1/collections/{c}/studies/{s}/close/
viewer GET /api/v1/collections/{c}/studies/{s}/agreement/
viewer GET /api/v1/collections/{c}/studies/{s}/answers/
viewer GET /api/v1/collections/{c}/studies/{s}/answers/export/csv/
owner GET /collections/{c}/experiments/{e}/delete/
owner GET /collections/{c}/studies/{s}/delete/
owner DELETE /api/v1/collections/{c}/experiments/{e}/
owner DELETE /api/v1/collections/{c}/studies/{s}/
"""
CALLS = [line.split() for line in LEAST_ROLES.strip().splitlines()]


@pytest.fixture
def ids(collection, people, add_documents):
    add_documents(1)
    kind = kinds_of("genre")["clusters"]
    experiment = actions.start_experiment(collection, kind, {"seed": 0}, people["editor"])
    study = studies.start_study(collection, scheme_of("genre"), "Autumn", 2)
    return {"c": collection.pk, "e": experiment.pk, "s": study.pk}


def test_each_call_needs_its_role_and_no_more(client_of, ids):
    clients = {role: client_of(role) for role in Role.values}
    for least, method, path in CALLS:
        for role in Role.values[: Role.values.index(least) + 1]:
            status = clients[role].generic(method, path.format(**ids)).status_code
            allowed = (200, 204, 302, 400) if role == least else (403,)
            assert status in allowed, (role, method, path)


def test_an_outsider_finds_nothing_by_either_collections_address(client_of, people, ids):
    own = sharing.create_collection("Own", people["outsider"])
    outsider = client_of("outsider")
    for _, method, path in CALLS:
        assert outsider.generic(method, path.format(**ids)).status_code == 404, (method, path)
        if "{e}" in path or "{s}" in path:
            answer = outsider.generic(method, path.format(**ids | {"c": own.pk}))
            assert answer.status_code == 404, (method, path)
    for listed in "experiments", "studies":
        assert outsider.get(f"/api/v1/collections/{own.pk}/{listed}/").json()["count"] == 0
