"""A layer as a few kilobytes to store. Layers that sites have stored must always open."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, repeat
from typing import Any, Self

import numpy as np

from engine.geometry import Box
from engine.text.layer import Block, Gap, Layer, Line, Source, Span, Word

# Edges are kept to a ten-thousandth of the page.
STEPS = 10_000
NO_BOX = (-1.0,) * 4
FACTS = ("source", "producer", "language", "missing_language", "turn", "gap")


@dataclass(frozen=True)
class Packed:
    """All that a site keeps of a layer, so that it need not be unpacked to be stored."""

    content: bytes
    text: str
    source: Source
    gap: Gap
    language: str
    # The page's width and height in a file's own unit, if it says.
    size: Sequence[float] | None = None

    @classmethod
    def of(cls, layer: Layer) -> Self:
        return cls(pack(layer), layer.text, layer.source, layer.gap, layer.language, layer.size)


def pack(layer: Layer) -> bytes:
    """JSON, a newline, and then each edge of all the boxes, as steps from the box before."""
    styles: dict[tuple, int] = {}

    def packed(line: Line) -> list[Any]:
        texts = [word.text for word in line.words]
        sure = [word.confidence for word in line.words]
        return [
            line.text,
            None if texts == line.text.split() else texts,
            None if sure.count(None) == len(sure) else sure,
            [[len(span.text), styles.setdefault(span[1:], len(styles))] for span in line.spans],
        ]

    blocks = [list(map(packed, block.lines)) for block in layer.blocks]
    head = {name: getattr(layer, name) for name in FACTS} | {"blocks": blocks, "styles": [*styles]}
    if layer.size:
        head["size"] = list(layer.size)
    if layer.software:
        head["software"] = layer.software
    steps = np.diff(_edges(layer), axis=0, prepend=0).T.astype("<i2")
    written = json.dumps(head, ensure_ascii=False, separators=(",", ":")).encode()
    return zlib.compress(written + b"\n" + steps.tobytes())


def unpack(data: bytes, *, with_words: bool = True) -> Layer:
    """Words take most of the time."""
    written, _, steps = zlib.decompress(data).partition(b"\n")
    head = json.loads(written)
    edges = np.frombuffer(steps, "<i2").reshape(4, -1).cumsum(axis=1).T
    boxes = _boxes(edges if with_words else edges[_drop_words(head["blocks"])])
    if "size" in head:
        head["size"] = tuple(head["size"])
    styles, blocks = head.pop("styles"), []
    for lines in head.pop("blocks"):
        box = next(boxes)
        blocks.append(Block(tuple(_line(line, boxes, styles) for line in lines), box))
    return Layer(
        tuple(blocks), **head | {"source": Source(head["source"]), "gap": Gap(head["gap"])}
    )


def _drop_words(blocks: list[list[list[Any]]]) -> list[int]:
    """Takes them out of these packed blocks, and gives the rows of the edges that remain."""
    steps = []
    for lines in blocks:
        steps.append(1)
        for line in lines:
            text, texts = line[:2]
            steps.append(1 + len(text.split() if texts is None else texts))
            line[1] = []
    return [*accumulate(steps, initial=0)][:-1]


def rounded(layer: Layer) -> Layer:
    """With the boxes that it would have once it was stored."""
    boxes = _boxes(_edges(layer))

    def line_of(line: Line) -> Line:
        box = next(boxes)
        words = [Word(text, next(boxes), confidence) for text, _, confidence in line.words]
        return Line(line.text, box, tuple(words), line.spans)

    blocks = (Block(box=next(boxes), lines=tuple(map(line_of, one.lines))) for one in layer.blocks)
    return replace(layer, blocks=tuple(blocks), size=tuple(layer.size) if layer.size else None)


def _edges(layer: Layer) -> np.ndarray:
    """In steps: a row for each block, followed by those of its lines, each with its words'."""
    edges: list[float] = []
    for block in layer.blocks:
        edges += block.box or NO_BOX
        for line in block.lines:
            edges += line.box or NO_BOX
            for word in line.words:
                edges += word.box or NO_BOX
    return np.rint(np.fromiter(edges, float, len(edges)).reshape(-1, 4) * STEPS).astype(int)


def _boxes(edges: np.ndarray) -> Iterator[Box | None]:
    boxes: list[Box | None] = list(Box.from_rows((edges / STEPS).tolist()))
    for row in np.flatnonzero(edges[:, 0] < 0).tolist():
        boxes[row] = None
    return iter(boxes)


def _line(packed: list[Any], boxes: Iterator[Box | None], styles: list[list[Any]]) -> Line:
    text, texts, sure, spans = packed
    texts = text.split() if texts is None else texts
    box = next(boxes)
    words = tuple(map(Word, texts, boxes, sure or repeat(None))) if texts else ()
    typeset, start = [], 0
    for length, style in spans:
        typeset.append(Span(text[start : start + length], *styles[style]))
        start += length
    return Line(text, box, words, tuple(typeset))
