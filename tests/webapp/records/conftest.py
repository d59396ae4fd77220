import pytest

from tests.webapp.records.desk import Desk


@pytest.fixture
def desk(collection, client_of):
    return Desk(collection, client_of)
