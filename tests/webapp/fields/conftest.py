import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.engine.fields.cards import as_csv, cards
from webapp.fields import actions
from webapp.fields.models import FieldModel


@pytest.fixture
def add_set(collection, people):
    """Uploads a table, and leaves its run queued."""

    def add(data=None, name="cards.csv", into=collection, **options):
        file = SimpleUploadedFile(name, data or as_csv(cards(8)))
        return actions.add_set(into, people["editor"], file, **options)

    return add


@pytest.fixture
def model(add_set, work):
    add_set()
    work()
    return FieldModel.objects.get()
