import pytest

from tests.engine.genre.samples import write_sample
from webapp.genre.schemes import set_own_genres
from webapp.labels.changes import review
from webapp.labels.labellings import labelling_for


@pytest.fixture
def add(collection, people, upload, tmp_path):
    """`add("Sermon", range(6))` uploads such documents and reviews them as that."""

    def add_documents(genre, seeds, *, reviewed=True):
        paths = [write_sample(tmp_path / f"{genre}-{seed}.pdf", genre, seed) for seed in seeds]
        upload({path.name: path.read_bytes() for path in paths})
        added = collection.documents.filter(path__in=[path.name for path in paths])
        if reviewed:
            answers = {document.pk: genre for document in added}
            review(collection, labelling_for("genre"), answers, by=people["reviewer"])
        return list(added)

    collection.switched_off = ["pages", "records"]
    collection.save()
    set_own_genres(collection, ["Sermon"], own_only=False)
    return add_documents


@pytest.fixture
def pages(collection):
    return f"/collections/{collection.pk}/models/genre/"


@pytest.fixture
def api(pages):
    return f"/api/v1{pages}"


@pytest.fixture
def retrain(collection, client_of, pages, work):
    def press_the_button():
        client_of("editor").post(f"{pages}retrain/")
        work()
        return collection.own_models.first()

    return press_the_button


@pytest.fixture
def model(add, retrain):
    """Trained on six sermons and six forms."""
    add("Sermon", range(6))
    add("form", range(6))
    return retrain()
