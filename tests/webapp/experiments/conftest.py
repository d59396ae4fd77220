import pytest

from tests.engine.genre.samples import WORDS, write_sample
from webapp.genre.importing import import_folders


@pytest.fixture
def add_documents(collection, upload, tmp_path):
    """`add_documents(2)` uploads two of each made-up genre, in folders named for it."""

    def add(each):
        collection.switched_off = ["genre", "pages", "records", "audit"]
        collection.save()
        upload(
            {
                f"{genre}/shelfmark-{seed}.pdf": write_sample(
                    tmp_path / "a.pdf", genre, seed
                ).read_bytes()
                for genre in WORDS
                for seed in range(each)
            }
        )

    return add


@pytest.fixture
def labelled(collection, people, add_documents):
    add_documents(4)
    import_folders(collection, 1, WORDS, by=people["editor"])


@pytest.fixture
def post(collection, client_of):
    """`post("editor", "studies/", name=...)` calls the collection's API."""

    def call(who, path, **body):
        url = f"/api/v1/collections/{collection.pk}/{path}"
        return client_of(who).post(url, body, content_type="application/json")

    return call
