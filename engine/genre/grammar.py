"""An English text's parts of speech and its subjectivity, by TextBlob's tagger and lexicon."""

import zlib
from functools import lru_cache
from itertools import pairwise

import numpy as np

from engine.genre.lexicon import Array

LONGEST_NGRAM = 3
# N-grams of tags are counted in so many bins, which is more than occur often.
BINS = 8192
# The lexicon rates a word from 0, for objective, to 1.
SUBJECTIVE, STRONG = 0.5, 0.8
FIRST_PERSON = frozenset(["i", "me", "my", "we", "us", "our"])
SECOND_PERSON = frozenset(["you", "your"])
COMPARED = ("JJR", "JJS", "RBR", "RBS")


@lru_cache(maxsize=2048)
def _tagged(text: str) -> list[tuple[str, str]]:
    from textblob.en import tag  # It takes a second to load, and only experiments need it.

    return [(word.lower(), its_tag) for word, its_tag in tag(text)]


@lru_cache(maxsize=2048)
def tag_ngrams(text: str) -> Array:
    tags = [tag for _, tag in _tagged(text)]
    ngrams = (
        " ".join(tags[start : start + length])
        for length in range(1, LONGEST_NGRAM + 1)
        for start in range(len(tags) - length + 1)
    )
    bins = np.array([zlib.crc32(ngram.encode()) % BINS for ngram in ngrams], int)
    return np.bincount(bins, minlength=BINS).astype(np.float32)


@lru_cache(maxsize=2048)
def subjectivity(text: str) -> Array:
    """Rates of what marks an opinion. Their roots are nearer to a normal distribution."""
    from textblob.en import sentiment

    tagged = _tagged(text)
    rated = {word: sentiment[word][None][:2] for word, _ in tagged if word in sentiment}
    ratings = [rated[word] for word, _ in tagged if word in rated]
    # A noun phrase counts by the adjective before its noun.
    phrases = [
        rated.get(word, (0, 0))[1]
        for (word, tag), (_, following) in pairwise(tagged)
        if tag.startswith("JJ") and following.startswith("NN")
    ]
    counts = [
        sum(one >= SUBJECTIVE for one in phrases),
        sum(one < SUBJECTIVE for one in phrases),
        sum(one >= STRONG for _, one in ratings),
        sum(max(polarity, 0) for polarity, _ in ratings),
        sum(max(-polarity, 0) for polarity, _ in ratings),
        sum(word in FIRST_PERSON for word, _ in tagged),
        sum(word in SECOND_PERSON for word, _ in tagged),
        sum(word in "!?" for word, _ in tagged),
        sum(tag in COMPARED for _, tag in tagged),
        sum(tag == "MD" for _, tag in tagged),
        sum(tag == "RB" for _, tag in tagged),
    ]
    return np.sqrt(np.array(counts) / (len(tagged) or 1))
