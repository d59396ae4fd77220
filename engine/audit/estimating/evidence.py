"""What speaks for and against each word of a page, whatever engine read it."""

from collections.abc import Sequence

import numpy as np

from engine.audit.estimating.hashing import SPACE, WordList, after, before
from engine.audit.estimating.lexicons import lexicon_of
from engine.audit.estimating.pages import COMMON, Page
from engine.audit.estimating.spelling import LetterModel
from engine.audit.estimating.words import DASH, QUOTE, STOP, Kind, Words

LONGEST_OWN_RUN = 4
CONFIDENCE_COLUMNS, LEXICAL_COLUMNS = 6, 25
# So many words to each side are a word's surroundings.
REACH = 5
MARGIN = np.zeros(REACH + 1)
# The Zipf value from which a word recurs in any text.
FREQUENT = 4.3
# Of the training pages, most volumes are above this, and most random handfuls below.
RELATED_TIMES_CHANCE = 4

Columns = list[np.ndarray]


class Counts:
    def __init__(self, hashes: np.ndarray, weights: np.ndarray) -> None:
        self._keys, places = np.unique(hashes, return_inverse=True)
        self._counts = np.bincount(places, weights).astype(np.float32)

    def __getitem__(self, hashes: np.ndarray) -> np.ndarray:
        places = np.minimum(np.searchsorted(self._keys, hashes), len(self._keys) - 1)
        return self._counts[places] * (self._keys[places] == hashes)


class Vocabulary:
    """The words of some pages in one language. Spellings recur more faithfully than misreadings."""

    def __init__(self, pages: Sequence[Words]) -> None:
        every = WordList(np.concatenate([[SPACE], *(page.bare.codes[1:] for page in pages)]))
        self.size = len(every)
        self._keys, firsts, counts = np.unique(every.whole, return_index=True, return_counts=True)
        is_first = np.zeros(len(every), bool)
        is_first[firsts] = True
        words = every.chosen(is_first)
        self._order = np.argsort(np.argsort(firsts))
        self.counts = Counts(self._keys, counts)
        own = self.counts[words.whole]
        blanked = Counts(words.blanked, words.letters_only(own[words.owners]))
        surprises = LetterModel(words, LONGEST_OWN_RUN).surprise(words, are_counted=True)
        self._columns = np.array(
            [
                np.log(own),
                own > 1,
                np.log1p(
                    words.most(words.letters_only(blanked[words.blanked] - own[words.owners]))
                ),
                np.log1p(words.most(blanked[words.widened])),
                np.log1p(words.most(words.letters_only(self.counts[words.shortened]))),
                words.most(surprises[0]),
                words.most(surprises[1]),
                words.most(surprises[-1]),
                words.total(surprises[-1]) / (words.lengths + 1),
            ],
            np.float32,
        )

    def columns(self, words: Words) -> Columns:
        """Of one of its pages."""
        bare = words.bare
        found = self._columns[:, self._order[np.searchsorted(self._keys, bare.whole)]]
        joined = np.log1p(self.counts[_with_next(bare)]) * _has_next(words)
        level = np.full(len(words), np.log(self.size))
        means = [_page_mean(found[row], words) for row in (1, -1)]
        return [*found, joined, before(joined), level, *means]


def vocabularies(pages: Sequence[Page], *, are_one_volume: bool = False) -> list[Vocabulary]:
    """For each page, that of all the pages in its language, or its own if they are strangers."""
    shared = {}
    for language in {page.language for page in pages}:
        group = [page for page in pages if page.language == language]
        if are_one_volume or _are_related(group):
            shared[language] = Vocabulary([page.words for page in group])
    return [shared.get(page.language) or Vocabulary([page.words]) for page in pages]


def _are_related(pages: Sequence[Page]) -> bool:
    """Whether their rarer words recur on other pages far more often than chance would have it."""
    if len(pages) == 1 or not pages[0].lexicons:
        return True
    every = [page.words for page in pages]
    distinct = [np.unique(one.bare.whole[one.is_word & (one.lengths > 3)]) for one in every]
    hashes, page_counts = np.unique(np.concatenate(distinct), return_counts=True)
    zipfs = lexicon_of(pages[0].lexicons[0]).frequency(hashes)
    other_words = sum(map(len, every)) * (1 - 1 / len(pages))
    chances = 1 - np.exp(-other_words * 10.0 ** (np.maximum(zipfs, COMMON) - 9))
    rare = page_counts * (zipfs < FREQUENT)
    return bool(rare @ (page_counts > 1) + 1 > RELATED_TIMES_CHANCE * (rare @ chances + 1))


def _with_next(bare: WordList) -> np.ndarray:
    return bare.hashes.joined(bare.whole, bare.lengths, after(bare.whole))


def _has_next(words: Words) -> np.ndarray:
    return words.is_word & after(words.is_word)


def _page_mean(values: np.ndarray, words: Words) -> np.ndarray:
    own = values[words.is_word]
    return np.full(len(words), own.sum() / (len(own) + 1))


def nearby(values: np.ndarray) -> np.ndarray:
    """The mean of each value's surroundings, without itself."""
    sums = np.concatenate([MARGIN, values, MARGIN[1:]]).cumsum()
    return (sums[2 * REACH + 1 :] - sums[: len(values)] - values) / (2 * REACH)


def lexical(page: Page) -> Columns:
    words, bare = page.words, page.words.bare
    if not page.lexicons:
        return [np.zeros(len(words))] * LEXICAL_COLUMNS
    first, *others = map(lexicon_of, page.lexicons)
    zipf = first.frequency(bare.whole)
    surprises = first.letters.surprise(bare)
    worst, mean = bare.most(surprises[-1]), bare.total(surprises[-1]) / (bare.lengths + 1)
    for other in others:
        zipf = np.maximum(zipf, other.frequency(bare.whole))
        surprise = other.letters.surprise(bare)[-1]
        worst = np.minimum(worst, bare.most(surprise))
        mean = np.minimum(mean, bare.total(surprise) / (bare.lengths + 1))
    plain, skeleton = first.respelt(words.respelt)
    joined = first.frequency(_with_next(bare)) * _has_next(words)
    shorter_half = np.minimum(
        bare.places - bare.starts[bare.owners], bare.ends[bare.owners] - bare.places
    )
    halves = np.minimum(*map(first.frequency, bare.halves))
    is_unknown = (zipf == 0) & words.is_word
    is_strange = is_unknown & (skeleton == 0)
    return [
        np.ones(len(words)),
        np.full(len(words), first.spread),
        *(column * words.is_word for column in (zipf, np.maximum(plain - zipf, 0), skeleton)),
        is_unknown,
        *(np.maximum(near - zipf, 0) * words.is_word for near in first.nearest(bare)),
        joined,
        before(joined),
        bare.most(halves * (shorter_half > 1)),
        bare.most(halves * (shorter_half > 3)),
        *(column * words.is_word for column in (bare.most(surprises[0]), bare.most(surprises[2]))),
        worst * words.is_word,
        mean * words.is_word,
        before(zipf),
        after(zipf),
        before(is_unknown),
        after(is_unknown),
        nearby(is_unknown),
        *(_page_mean(column, words) for column in (is_unknown, is_strange, mean)),
    ]


def shapes(words: Words) -> Columns:
    kinds, lengths = words.kinds, words.bare.lengths
    capitals, digits = words.total(kinds == Kind.CAPITAL), words.total(kinds == Kind.DIGIT)
    last = words.starts + words.sizes - 1
    ends_line, is_glued = kinds[last] == Kind.NEWLINE, kinds[last] < Kind.SPACE
    is_capitalised = words.total((kinds == Kind.CAPITAL) & ~before(words.in_word)) > 0
    is_number, is_bare_mark = (digits == lengths) & (lengths > 0), lengths == 0
    line_lengths = np.bincount(words.lines)[words.lines[words.starts]]
    is_odd = words.is_misshapen
    is_scrap = is_bare_mark | (words.is_word & (lengths == 1))
    return [
        np.log1p(lengths),
        np.minimum(lengths, 20),
        lengths == 1,
        lengths == 2,
        is_bare_mark,
        is_number,
        (digits > 0) & ~is_number,
        is_capitalised,
        (capitals == lengths) & (lengths > 1),
        np.minimum(words.total((kinds == Kind.CAPITAL) & (before(kinds) == Kind.SMALL)), 2),
        np.log1p(words.total(kinds == Kind.PUNCTUATION)),
        np.log1p(words.total(kinds == Kind.SYMBOL)),
        words.total(words.codes == DASH) > 0,
        words.total(words.codes == QUOTE) > 0,
        words.total(words.codes == STOP) > 0,
        words.total(words.is_rejoined) > 0,
        words.total((kinds == Kind.MARK) & (before(kinds) > Kind.MARK)) > 0,
        is_glued,
        before(is_glued),
        ends_line,
        before(ends_line),
        np.log(np.minimum(line_lengths, 30)),
        is_odd,
        after(is_capitalised),
        before(is_capitalised),
        *map(nearby, (is_odd, is_scrap, is_number)),
        *(np.full(len(words), column.mean()) for column in (is_odd, is_scrap)),
    ]


def confidences(words: Words) -> Columns:
    """Engines' scales differ, so a word's rank on its page stands beside its value."""
    is_given = ~np.isnan(words.confidences)
    given = np.sort(words.confidences[is_given])
    # An engine that gives every word the same confidence says nothing.
    if not len(given) or given[0] == given[-1]:
        return [np.zeros(len(words))] * CONFIDENCE_COLUMNS
    doubt = np.where(is_given, 1 - np.clip(words.confidences, 0, 1), 0)
    rank = np.where(is_given, 0.5 - np.searchsorted(given, words.confidences) / len(given), 0)
    usual = np.median(doubt)
    return [is_given, doubt, rank, (doubt - usual) * is_given, nearby(doubt), usual * is_given]


def measure(page: Page, vocabulary: Vocabulary) -> np.ndarray:
    """A row for each token."""
    words = page.words
    columns = [*confidences(words), *lexical(page), *shapes(words), *vocabulary.columns(words)]
    return np.array(columns, np.float32).T
