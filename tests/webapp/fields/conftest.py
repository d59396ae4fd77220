import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.engine.fields.cards import as_csv, cards
from webapp.fields import actions
from webapp.fields.models import FieldModel
from webapp.fields.tasks.training import CrossValidate, ScoreModel


@pytest.fixture
def api(collection):
    return f"/api/v1/collections/{collection.pk}"


@pytest.fixture
def add_set(collection, people):
    """Uploads a table, and leaves its run queued."""

    def add(data=None, name="cards.csv", into=collection, **options):
        file = SimpleUploadedFile(name, data or as_csv(cards(8)))
        return actions.add_file(into, people["editor"], file, **options)

    return add


@pytest.fixture
def unscored(monkeypatch):
    """Leaves out cross-validation, which takes most of a run's time."""
    stages = [one for one in actions.TRAINING if one not in (CrossValidate, ScoreModel)]
    monkeypatch.setattr(actions, "TRAINING", stages)


@pytest.fixture
def model(unscored, add_set, work):
    add_set()
    work()
    return FieldModel.objects.get()
