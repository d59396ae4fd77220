import pytest

from tests.engine.genre.samples import read_examples, write_collection


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    return read_examples(write_collection(tmp_path_factory.mktemp("genres")))
