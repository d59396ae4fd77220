from collections import defaultdict
from itertools import product

import pytest
import regex
from hypothesis import given
from hypothesis import settings as trials
from hypothesis import strategies as st

from engine.errors import InputError
from engine.patterns.elements import END, START, TOKEN, Element, Kind, elements_of, fold_case
from engine.patterns.matches import find, true_rows
from engine.patterns.mining import mine
from engine.patterns.patterns import as_regex, either, in_words, with_separators
from engine.patterns.settings import Level, Settings
from engine.text.fragments import Fragment

PIECES = [*"aAbıIİi19٣ßẞσς_ǅ.:(\\ \n\u00a0", "कि", "क्\u200dष", "e\u0301", "中", "שם", "Fax ", " "]
PIECES += ["-", "]", "Faxes", "Ⓐ"]
level_sets = st.lists(st.sampled_from(list(Level)), min_size=1, max_size=3)
separator_sets = st.sampled_from(["", "_", ".-]", "\\_:"])
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
fragment_lists = st.lists(
    st.builds(Fragment, st.sampled_from("def"), texts), min_size=1, max_size=6
)


def rows_by_pattern(mined):
    return {one: set(true_rows(mined.matched, n)) for n, one in enumerate(mined.patterns)}


def brute_force(fragments, settings):
    found = defaultdict(set)
    for row, fragment in enumerate(fragments):
        text = "".join(" " if one in settings.separators else one for one in fragment.text)
        places = [
            [START],
            *(elements_of(one, settings.levels) for one in TOKEN.findall(text)),
            [END],
        ]
        for start, length in product(range(len(places)), (1, 2, 3)):
            for pattern in product(*places[start : start + length]):
                found[with_separators(settings.separators) + pattern].add(row)
    needed = min(settings.min_support, len({one.document for one in fragments}))
    return {
        pattern: rows
        for pattern, rows in found.items()
        if len({fragments[row].document for row in rows}) >= needed
    }


@given(fragment_lists, st.integers(1, 3), level_sets, separator_sets)
def test_miner_finds_what_brute_force_finds(fragments, min_support, levels, separators):
    settings = Settings(min_support, levels=levels, separators=separators)
    assert rows_by_pattern(mine(fragments, settings)) == brute_force(fragments, settings)


@trials(max_examples=40)
@given(fragment_lists, st.lists(texts, max_size=5), level_sets, separator_sets)
def test_regex_matches_just_what_the_joins_match_in_new_text_too(
    fragments, others, levels, separators
):
    patterns = mine(fragments, Settings(1, levels=levels, separators=separators)).patterns[::-1]
    patterns.append(either(patterns[:3]))
    everything = [one.text for one in fragments] + others
    found = find(patterns, everything)
    for column, pattern in enumerate(patterns):
        shown = regex.compile(as_regex(pattern))
        assert set(true_rows(found, column)) == {
            row for row, text in enumerate(everything) if shown.search(text)
        }


def test_word_regex_and_miner_agree_on_the_case_of_every_letter():
    letters = regex.findall(r"\p{Cased}", "".join(map(chr, range(0x110000))))
    alike = defaultdict(set)
    for letter in letters:
        alike[fold_case(letter)].add(letter)
    text = " ".join(letters)
    for folded, expected in alike.items():
        assert set(regex.findall(as_regex((Element(Kind.WORD, folded),)), text)) == expected


def test_hindi_words_are_not_cut_at_vowel_signs():
    assert TOKEN.findall("किताब, हिन्दी") == ["किताब", ",", "हिन्दी"]


def test_support_counts_documents_and_rare_words_count_through_their_shape():
    lines = [("a", "Fax Fax Fax"), ("a", "Fax"), ("b", "Fox")]
    mined = mine([Fragment(*line) for line in lines], Settings(min_support=2))
    support = dict(zip(mined.patterns, mined.support, strict=True))
    assert (Element(Kind.WORD, "fax"),) not in support
    assert support[(Element(Kind.LOOSE_SHAPE, "Aa"),)] == 2


@given(fragment_lists)
def test_merging_keeps_one_pattern_for_each_set_of_fragments(fragments):
    mined = mine(fragments, Settings(min_support=1))
    kept = [frozenset(rows) for rows in rows_by_pattern(mined.distinct()).values()]
    assert len(kept) == len(set(kept))
    assert set(kept) == set(map(frozenset, rows_by_pattern(mined).values()))


def test_pattern_reads_as_a_regex_and_in_words():
    pattern = (
        START,
        Element(Kind.WORD, "tel"),
        Element(Kind.SYMBOL, "."),
        Element(Kind.EXACT_SHAPE, "A999"),
    )
    assert as_regex(pattern) == r"^\s*(?i:tel)\s*\.\s*\p{Lu}\d{3}\b"
    assert in_words(pattern) == "starts with “tel”, then “.”, then 1 capital + 3 digits"


@pytest.mark.parametrize("limit", ["growth.MAX_MATCHES", "growth.MAX_PATTERNS", "mining.MAX_CELLS"])
def test_mining_that_would_explode_names_a_length_that_works(limit, monkeypatch):
    monkeypatch.setattr(f"engine.patterns.{limit}", 1000)
    fragments = [Fragment("d", "1 2 3 4 5 6 7 8 9")]
    with pytest.raises(InputError, match="Lower the longest pattern from 6 to") as refusal:
        mine(fragments, Settings(max_tokens=6))
    advised = int(regex.search(r"from 6 to (\d)", str(refusal.value))[1])
    assert mine(fragments, Settings(max_tokens=advised)).patterns


def test_many_labels_lower_the_number_of_patterns_that_may_be_mined(monkeypatch):
    monkeypatch.setattr("engine.patterns.mining.MAX_COUNTS", 1000)
    assert mine([Fragment("d", "1 2", "one")] * 20, Settings()).patterns
    with pytest.raises(InputError, match=r"against 20 labels\. Lower the longest pattern from 3"):
        mine([Fragment("d", "1 2", str(label)) for label in range(20)], Settings())


def test_a_separator_splits_a_word_and_is_then_ignored():
    mined = mine(
        [Fragment("a", "date_due"), Fragment("b", "Date | Due")], Settings(separators="_|")
    )
    assert "has “date”, then “due”" in map(in_words, mined.patterns)


def test_a_letter_is_refused_as_a_separator():
    with pytest.raises(InputError, match="“t” is part of words"):
        Settings(separators="\\t")
