"""A collection as context sees it: the model's scores, the labels, and who stands with whom."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from engine.genre.context.signatures import SIGNATURE_BYTES, Signatures

Array = NDArray[Any]

# What can make documents one series.
SERIES_LINKS = ("group", "folder", "name")
MONTH = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?"
)
LETTERS = regex.compile(r"[\p{L}\p{M}]+")
LEAST_STEM = 3
# Differences among scores below this say nothing of a document.
LEAST_SCORE = 1e-4


@dataclass(frozen=True)
class Member:
    # The model's own probabilities.
    scores: Mapping[str, float]
    signature: bytes
    # The genre that people gave it, if any did.
    label: str = ""
    path: str = ""
    group: str = ""

    def series(self) -> tuple[str, str, str]:
        """By SERIES_LINKS; empty where it is in none."""
        folder, _, name = self.path.rpartition("/")
        return self.group.casefold(), f"{folder}/" if self.path else "", name_stem(name)


def name_stem(name: str) -> str:
    """What the files of a series have in common: their name without its numbers and months."""
    words = LETTERS.findall(PurePosixPath(name).stem.casefold())
    stem = " ".join(word for word in words if not MONTH.fullmatch(word))
    # Single letters between digits are those of a checksum or shelfmark.
    return stem if any(len(word) >= LEAST_STEM for word in stem.split()) else ""


class Shelf:
    """The members as arrays, in their order, so that 100,000 take little memory."""

    def __init__(self, members: Iterable[Member]) -> None:
        places: dict[str, int] = {}
        numbers = {"": -1}
        rows, labels, series, signatures = [], [], [], bytearray()
        for member in members:
            if not member.scores.keys() <= places.keys() or member.label not in places:
                for genre in filter(None, [*member.scores, member.label]):
                    places.setdefault(genre, len(places))
            rows.append(np.array([member.scores.get(one, np.nan) for one in places], np.float32))
            labels.append(places.get(member.label, -1))
            series.append([numbers.setdefault(key, len(numbers)) for key in member.series()])
            is_whole = len(member.signature) == SIGNATURE_BYTES
            signatures += member.signature if is_whole else bytes(SIGNATURE_BYTES)
        scores = np.full((len(rows), len(places)), np.nan, np.float32)
        for place, row in enumerate(rows):
            scores[place, : len(row)] = row
        self.genres = list(places)
        # Whether the model has never heard of the genre, as of a library's own.
        self.is_unknown: Array = np.isnan(scores)
        self.scores: Array = np.nan_to_num(scores)
        self.profiles = _profiles(self.scores, ~self.is_unknown)
        # Each a place in `genres`, or -1.
        self.labels: Array = np.array(labels, np.intp)
        # For each of SERIES_LINKS, a number that those of one series share, or -1.
        self.series: Array = np.array(series, np.intp).reshape(-1, len(SERIES_LINKS)).T
        self.signatures = Signatures(signatures)

    def __len__(self) -> int:
        return len(self.labels)


def _profiles(scores: Array, is_known: Array) -> Array:
    """Unit vectors, whose product says how alike the model finds two documents, right or wrong."""
    logs = np.log(scores + LEAST_SCORE) * is_known
    means = logs.sum(1, keepdims=True) / np.maximum(is_known.sum(1, keepdims=True), 1)
    centred = ((logs - means) * is_known).astype(np.float32)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-3)
