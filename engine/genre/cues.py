"""Finds the phrases that a cataloguer looks for, which cues.toml lists."""

import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TOKEN = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|0")
NUMBER = re.compile(r"\d+")
# "2.1 Results" and "IV. Results" are the heading "Results".
NUMBERING = re.compile(r"^(?:[\W\d]|[IVXA-H]{1,4}[.)]\s)+")
LONGEST_HEADING_WORDS = 7

Phrase = tuple[str, ...]


@dataclass(frozen=True)
class Cue:
    name: str
    place: str
    # By genre, the cue's weight before training.
    suggests: dict[str, float]
    phrases: list[Phrase]


def tokens(text: str) -> Phrase:
    return tuple(TOKEN.findall(NUMBER.sub("0", text.lower().replace("’", "'"))))


def _read_cues() -> list[Cue]:
    table = tomllib.loads(Path(__file__).with_name("cues.toml").read_text(encoding="utf-8"))
    return [
        Cue(name, cue["place"], cue["suggests"], list(map(tokens, cue["phrases"].split(","))))
        for name, cue in table.items()
    ]


CUES = _read_cues()


def find_cues(title: str, front: str, rest: str, lines: Sequence[str]) -> dict[str, dict[str, int]]:
    """For each cue that is there, how often each of its phrases occurs."""
    front_words = tokens(front)
    places: Mapping[str, Phrase] = {
        "title": tokens(title),
        "front": front_words,
        "text": front_words + tokens(rest),
    }
    matches = [match for place, words in places.items() for match in _matches(place, words)]
    for line in set(lines):
        if (
            line.count(" ") < LONGEST_HEADING_WORDS
            and (bare := NUMBERING.sub("", line))[:1].isupper()
        ):
            matches += _matches("heading", tokens(bare), starts=1)
    found: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for cue, phrase in sorted(matches):
        text = " ".join(phrase)
        found[cue][text] = found[cue].get(text, 0) + 1
    return dict(found)


def cue_strengths(found: Mapping[str, Mapping[str, int]]) -> NDArray[np.float64]:
    """A figure for each of CUES. Several phrases of a family say more than one that is repeated."""
    counts = (found.get(cue.name, {}).values() for cue in CUES)
    return np.log1p([sum(1 + math.log(count) / 2 for count in family) for family in counts])


def _matches(place: str, words: Phrase, starts: int | None = None) -> Iterator[tuple[str, Phrase]]:
    index = _by_first_word(place)
    for start, word in enumerate(words[:starts]):
        for length, phrases in index.get(word, {}).items():
            if (phrase := words[start : start + length]) in phrases:
                yield from ((cue, phrase) for cue in phrases[phrase])


@cache
def _by_first_word(place: str) -> dict[str, dict[int, dict[Phrase, list[str]]]]:
    """The names of the cues, by a phrase's first word, its length and the phrase."""
    index: dict[str, dict[int, dict[Phrase, list[str]]]] = {}
    for cue in CUES:
        for phrase in cue.phrases if cue.place == place else ():
            alike = index.setdefault(phrase[0], {}).setdefault(len(phrase), {})
            alike.setdefault(phrase, []).append(cue.name)
    return index
