import pytest

from tests.live_site import LiveSite


@pytest.fixture
def site(tmp_path):
    """A site on a new data folder, not yet started."""
    with LiveSite(tmp_path) as site:
        yield site
