"""Moves a layer's boxes, and finds the box of any stretch of its text."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from engine.geometry import Box
from engine.text.bidi import runs_leftwards
from engine.text.layer import Block, Layer, Line, Word, mean_confidence, turned


def moved(layer: Layer, move: Callable[[Box], Box]) -> Layer:
    def line_moved(line: Line) -> Line:
        words = tuple(word._replace(box=word.box and move(word.box)) for word in line.words)
        return line._replace(box=line.box and move(line.box), words=words)

    blocks = (
        Block(tuple(map(line_moved, block.lines)), block.box and move(block.box))
        for block in layer.blocks
    )
    return replace(layer, blocks=tuple(blocks))


def boxes_of(layer: Layer, stretches: Sequence[tuple[int, int]]) -> list[list[Box]]:
    """For each start and end in `layer.text`, in order, a box for each line that it touches."""
    found: list[list[Box]] = [[] for _ in stretches]
    at = first = 0
    for line in (line for block in layer.blocks for line in block.lines):
        end = at + len(line.text)
        while first < len(stretches) and stretches[first][1] <= at:
            first += 1
        for place in range(first, len(stretches)):
            start, stop = stretches[place]
            if start >= end:
                break
            if box := box_in_line(line, start - at, stop - at, layer.turn):
                found[place].append(box)
        at = end + 1
    return found


def boxes_in_line(line: Line, turn: int) -> Iterator[Word]:
    """What stands between its spaces, each with what is known of its place."""
    placed = list(placed_words(line))
    for found in re.finditer(r"\S+", line.text):
        own = [word for at, word in placed if found.start() <= at < found.end()]
        boxes = list(_parts(line, *found.span(), turn, placed))
        confidence = mean_confidence(own)
        yield Word(
            found[0], Box.around(boxes) if boxes else None, confidence and round(confidence, 2)
        )


def box_in_line(line: Line, start: int, end: int, turn: int) -> Box | None:
    parts = list(_parts(line, start, end, turn, list(placed_words(line))))
    return Box.around(parts) if parts else None


def _parts(
    line: Line, start: int, end: int, turn: int, placed: list[tuple[int, Word]]
) -> Iterator[Box]:
    for at, (text, box, _) in placed or [(0, Word(line.text, line.box))]:
        if box and at < end and start < at + len(text):
            shares = max(start - at, 0) / len(text), min(end - at, len(text)) / len(text)
            yield turned(share_of(turned(box, turn), text, *shares), -turn)


def placed_words(line: Line) -> Iterator[tuple[int, Word]]:
    end = 0
    for word in line.words:
        if word.box and word.text and (at := line.text.find(word.text, end)) >= 0:
            end = at + len(word.text)
            yield at, word


def share_of(box: Box, text: str, start: float, end: float) -> Box:
    """Characters are taken to be of one width, where nothing finer is known."""
    if "\n" in text:
        return box
    if runs_leftwards(text):
        start, end = 1 - end, 1 - start
    return Box(box.x0 + start * box.width, box.y0, box.x0 + end * box.width, box.y1)
