"""Pages with known error rates, and the places of their errors."""

import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.fuzz import partial_ratio_alignment

from engine.audit.counting import count_errors, fold
from engine.audit.estimating.words import Words
from engine.errors import InputError
from engine.text.alignment import align
from engine.text.layer import Block, Layer, Line, Word

# Its licence allows no derivatives, so it is scored and never learned from.
NO_DERIVATIVES = {("icdar2019", "bg")}


@dataclass(frozen=True)
class Example:
    id: str
    source: str
    book: str
    language: str
    engine: str
    # A truth that serves as its own output.
    clean: bool
    output: str
    confidences: Sequence[float] | None
    truth: str
    cer: float

    @property
    def volume(self) -> tuple[str, str]:
        return self.book, "" if self.clean else self.engine

    @property
    def may_be_learned(self) -> bool:
        return (self.source, self.language) not in NO_DERIVATIVES

    @property
    def layer(self) -> Layer:
        plain = Layer.of_text(self.output)
        if not self.confidences:
            return plain
        words = (
            Word(text, None, sure)
            for text, sure in zip(self.output.split(), self.confidences, strict=True)
        )
        lines = [
            Line(line.text, None, tuple(islice(words, len(line.text.split()))))
            for line in plain.lines
        ]
        return Layer((Block(tuple(lines)),))


def read_examples(path: Path) -> list[Example]:
    try:
        with gzip.open(path) as stream:
            rows = [json.loads(line) for line in stream]
        return [Example(*(row[name] for name in Example.__annotations__)) for row in rows]
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{path} is not a file of pages with known error rates: {error}") from None


def groups_of(examples: Iterable[Example], attribute: str) -> dict[Any, list[Example]]:
    groups = defaultdict(list)
    for example in examples:
        groups[getattr(example, attribute)].append(example)
    return groups


def mended(example: Example, share: float, random: np.random.Generator) -> Example:
    """With about this share of its wrong words put right, as a better engine might have read it."""
    read, right = regex.findall(r"\S+\s*", example.output), example.truth.split()
    differences = align([fold(word) for word in right], [fold(word) for word in read]).differences
    for start, end, first, last in reversed(differences):
        if end - start == last - first:
            for at, word in enumerate(right[start:end], first):
                if random.random() < share:
                    read[at] = word + read[at][len(read[at].rstrip()) :]
        elif random.random() < share:
            read[first:last] = [f"{word} " for word in right[start:end]]
    output = "".join(read)
    count = count_errors(example.truth, output)
    return replace(example, output=output, confidences=None, cer=count.errors / count.characters)


def _text(words: Words, places: np.ndarray) -> str:
    return "".join(map(chr, words.codes[places].tolist()))


def errors_by_character(words: Words, example: Example) -> np.ndarray:
    errors = np.zeros(len(words.codes), np.float32)
    if example.clean:
        return errors
    right = Words(Layer.of_text(example.truth).lines)
    truth, places = _text(right, right.is_compared), np.flatnonzero(words.is_compared)
    known = example.cer * right.is_counted.sum()
    if Levenshtein.distance(_text(words, places), truth) > 1.15 * known + 30:
        orders = (places, _in_order_of(truth, words, places))
        places = min(orders, key=lambda order: Levenshtein.distance(_text(words, order), truth))
    at = [
        min(edit.src_pos, len(places) - 1)
        for edit in Levenshtein.editops(_text(words, places), truth)
    ]
    np.add.at(errors, places[at], 1)
    # A running head that the truth omits is no error.
    head = words.lines == 0
    if errors.sum() - known > errors[head].sum() / 2:
        errors[head] = 0
    return errors


def _in_order_of(truth: str, words: Words, places: np.ndarray) -> np.ndarray:
    """The order of lines is no error either. One too short to be found follows its neighbour."""
    lines = np.split(places, np.flatnonzero(np.diff(words.lines[places])) + 1)
    starts = [0]
    for line in lines:
        found = len(line) > 12 and partial_ratio_alignment(
            _text(words, line), truth, score_cutoff=60
        )
        starts.append(found.dest_start if found else starts[-1])
    return np.concatenate([lines[at] for at in np.argsort(starts[1:], kind="stable")])
