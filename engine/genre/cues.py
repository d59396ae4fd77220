"""Finds what a cataloguer looks for, which the files of knowledge/ list."""

import hashlib
import math
import os
import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError, ServerError
from engine.genre.phrases import Phrases, tokens
from engine.reading.text import decode, read_bytes

KNOWLEDGE = Path(__file__).with_name("knowledge")
OWN_FOLDER = "PRESSMARK_PHRASES"
ANY_LANGUAGE = "mul"
SAME_LETTERS = "same-letters"
# "2.1 Results" and "IV. Results" are the heading "Results".
NUMBERING = re.compile(r"^(?:[^\w§]|\d|[IVXA-H]{1,4}[.)]\s)+")
# As in "U R T E I L".
LETTER_SPACED = re.compile(r"(?<!\S)(?:[^\W\d] ){3,}[^\W\d](?!\w)")
LONGEST_HEADING_WORDS = 7
# What a title's phrase counts for if it only stands near the title.
NEAR_TITLE = 0.5


@dataclass(frozen=True)
class Cue:
    key: str
    name: str
    # By genre, the cue's weight before training.
    suggests: dict[str, float]
    # Where its phrases count; or else the measure that it is, and the range in which it holds.
    place: str = ""
    measure: str = ""
    least: float = 0
    most: float = math.inf


@dataclass(frozen=True)
class Places:
    title: str
    front: str
    rest: str
    lines: Sequence[str]
    fonts: str = ""
    # Where a title stands if it is neither large nor at the top.
    near_title: str = ""


def _read(path: Path) -> dict:
    try:
        return tomllib.loads(decode(read_bytes(path)).text)
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise ServerError(f"The phrases in {path.name} cannot be read: {error}") from None


_CUE_TABLE = tomllib.loads((KNOWLEDGE / "cues.toml").read_text(encoding="utf-8"))
CUES = [Cue(key, **cue) for key, cue in _CUE_TABLE.items()]


def own_files() -> list[Path]:
    """A library's files of phrases, which add to ours."""
    if not (folder := os.environ.get(OWN_FOLDER)):
        return []
    if not Path(folder).is_dir():
        raise ServerError(f"{OWN_FOLDER} names “{folder}”, which is not a folder.")
    return sorted(path for path in Path(folder).iterdir() if path.suffix.lower() == ".toml")


@cache
def own_digest() -> str:
    """Empty without any. A fault in them is reported when a document is measured."""
    try:
        files = [(path.name, read_bytes(path)) for path in own_files()]
    except (InputError, ServerError):
        return "unreadable"
    return hashlib.sha256(repr(files).encode()).hexdigest()[:16] if files else ""


@cache
def _files_by_language() -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in [*sorted(KNOWLEDGE.glob("*.toml")), *own_files()]:
        files[path.stem.lower()].append(path)
    del files["cues"]
    return dict(files)


def languages() -> set[str]:
    return _files_by_language().keys() - {ANY_LANGUAGE}


def find_cues(places: Places, language: str) -> dict[str, dict[str, float]]:
    """For each cue that is there, how often each of its phrases occurs."""
    phrases, letters = _knowledge(language if language in languages() else "")

    def words(text: str) -> list[str]:
        return tokens(text.translate(letters) if letters else text)

    front = words(places.front)
    by_place = {
        "title": words(_closed_up(places.title)),
        "front": front,
        "text": front + words(places.rest),
        "font": tokens(places.fonts),
    }
    matches = [match for place, own in by_place.items() for match in phrases[place].find(own)]
    for line in map(_closed_up, set(places.lines)):
        if (
            line.count(" ") < LONGEST_HEADING_WORDS
            and not (bare := NUMBERING.sub("", line))[:1].islower()
        ):
            matches += phrases["heading"].find(words(bare), at_start=True)
    found: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for cue, phrase in sorted(matches):
        found[cue][phrase] = found[cue].get(phrase, 0) + 1
    for cue, phrase in phrases["title"].find(words(_closed_up(places.near_title))):
        found[cue].setdefault(phrase, NEAR_TITLE)
    return dict(found)


def cue_strengths(
    found: Mapping[str, Mapping[str, float]], marks: Mapping[str, float]
) -> NDArray[np.float64]:
    """A figure for each of CUES. Several phrases of a family say more than one that is repeated."""

    def strength(cue: Cue) -> float:
        if cue.measure:
            return cue.measure in marks and cue.least <= marks[cue.measure] <= cue.most
        counts = found.get(cue.key, {}).values()
        total = sum(count if count < 1 else 1 + math.log(count) / 2 for count in counts)
        # In running text, a single phrase turns up by chance.
        return 0.7 * math.log1p(total**2 / 2) if cue.place == "text" else math.log1p(total)

    return np.array(list(map(strength, CUES)), float)


def _closed_up(text: str) -> str:
    return LETTER_SPACED.sub(lambda spaced: spaced[0].replace(" ", ""), text)


@cache
def _knowledge(language: str) -> tuple[dict[str, Phrases], dict[int, int]]:
    """The phrases by place, and the letters that stand for others. For "", of every language."""
    # English terms are printed in every language.
    codes = dict.fromkeys([ANY_LANGUAGE, "en", *([language] if language else sorted(languages()))])
    tables = [_phrases_in(path) for code in codes for path in _files_by_language()[code]]
    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for cue in CUES:
        listed = (one for table in tables for one in table.get(cue.key, "").split(","))
        pairs[cue.place] += ((cue.key, " ".join(one.split())) for one in listed if one.strip())
    same = (pair for table in tables for pair in table.get(SAME_LETTERS, "").split())
    letters = {ord(pair[0]): ord(pair[1]) for pair in same}
    return {place: Phrases(own) for place, own in pairs.items()}, letters


def _phrases_in(path: Path) -> dict[str, str]:
    table, keys = _read(path), {cue.key for cue in CUES if cue.place}
    for key, value in table.items():
        if key not in keys | {SAME_LETTERS}:
            raise ServerError(
                f"{path.name} has “{key}”, which is no cue with phrases in cues.toml."
            )
        if not isinstance(value, str):
            raise ServerError(
                f"In {path.name}, put all the phrases of “{key}” in one pair of quotes."
            )
        if key == SAME_LETTERS and any(len(pair) != 2 for pair in value.split()):
            raise ServerError(f"In {path.name}, “{key}” must be pairs of letters.")
    return table
