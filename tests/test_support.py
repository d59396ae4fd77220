from types import SimpleNamespace

import pytest

from tests import conftest


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_without_the_real_data_a_test_of_it_fails_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(conftest, "CORPUS", tmp_path / "missing")
    test = SimpleNamespace(get_closest_marker=lambda name: name == "corpus")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        conftest.pytest_runtest_setup(test)
    assert raised.type is outcome.Exception
