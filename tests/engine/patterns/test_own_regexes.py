import pytest

from engine.errors import InputError
from engine.limits import MIB
from engine.patterns import own_regexes
from engine.patterns.own_regexes import read_regexes, search_all
from engine.sandbox import Limits


def test_regexes_are_read_one_a_line_and_searched_in_any_script():
    sources = read_regexes("\\d{4} \r\n\r\n^\\p{Devanagari}+$\n\\d{4}")
    assert search_all(sources, ["May 1970", "किताब"]).toarray().tolist() == [[1, 0], [0, 1]]


def test_a_broken_regex_is_named():
    with pytest.raises(InputError, match=r"The regex \(a is not valid: missing \)"):
        search_all(["a", "(a"], ["a"])


def test_a_regex_that_would_run_for_ages_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(own_regexes, "TIME_LIMIT_S", 0.05)
    with pytest.raises(InputError, match=r"The regex \(a\|aa\)\+\$ passed the time limit"):
        search_all(["b", "(a|aa)+$"], ["a" * 80 + "!"])


def test_a_regex_that_would_fill_the_memory_is_refused(monkeypatch):
    monkeypatch.setattr(own_regexes, "COMPILE_LIMITS", Limits(20, 100 * MIB))
    with pytest.raises(InputError, match="Lower its repeat counts"):
        read_regexes("((a{1000}){1000}){20}")
