from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from tests.webapp.public.harvester import Harvester
from webapp.genre.models import DocumentGenre
from webapp.labels import changes
from webapp.labels.labellings import labelling_for
from webapp.public.harvesting import stamping


@pytest.fixture
def oai(collection):
    return Harvester(collection)


@pytest.fixture
def clock(monkeypatch):
    """A database's clock, an hour from this machine's, that need not be waited for."""
    clock = SimpleNamespace(now=timezone.now().replace(microsecond=0) + timedelta(hours=1))

    def sleep(seconds):
        clock.now += timedelta(seconds=seconds)
        return clock.now

    monkeypatch.setattr(stamping, "time", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(stamping, "_now", lambda repository: sleep(0.001))
    return clock


@pytest.fixture
def add(collection):
    def add_document(name, genre="thesis", into=collection, **given):
        document = into.documents.create(
            name=name,
            path=f"private/{name}/{name}",
            sha256=name.encode().hex(),
            size_bytes=1,
            page_count=1,
        )
        sure = {"confidence": 0.9, "needs_review": False, "is_doubtful": False} | given
        DocumentGenre.objects.create(
            document=document, collection=into, genre=genre, predicted=genre, model="m", **sure
        )
        return document

    return add_document


@pytest.fixture
def review(collection, people):
    return lambda analysis, thing, answer: changes.review(
        collection, labelling_for(analysis), {thing.pk: answer}, by=people["owner"]
    )
