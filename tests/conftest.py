import gc
import os

import pytest
from hypothesis import settings

from tests.support import CORPUS, require

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")
# At its usual pace, collecting garbage takes a sixth of the tests' time.
gc.set_threshold(100_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("corpus"):
        require(CORPUS.is_dir(), "the real data of ../shared")
    if item.get_closest_marker("sqlite") and os.environ.get("TEST_DATABASE_URL"):
        pytest.skip("it concerns SQLite alone")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests of real sites are few and long. Left to the end, they would leave a core idle."""
    items.sort(key=lambda item: item.path.parent.name not in ("live", "browser", "releases"))
