"""Tells from the order of a layer's lines which way up they stand."""

from collections import Counter
from itertools import pairwise

from engine.geometry import Box
from engine.text.layer import Layer, Line, turned
from engine.text.spacing import has_unspaced

TURNS = (0, 90, 180, 270)
# A shorter line may be taller than it is wide.
SHORTEST_LINE = 6
# So many lines must follow another in the same way, and this share of all that follow one.
FEWEST_STEPS, AGREEMENT = 3, 0.8


def turn_of(layer: Layer) -> int | None:
    """The clockwise degrees that set most of its text upright, or None if its lines do not tell.

    Scripts run leftwards or rightwards, but in all of them a line stands under the one before.
    """
    lines = [line for line in layer.lines if line.box and len(line.text) >= SHORTEST_LINE]
    down = [line for line in lines if line.box and line.box.height > line.box.width]
    if 2 * _letters(down) <= _letters(lines):
        turns = TURNS[::2]
    elif any(has_unspaced(line.text) for line in down):
        # Chinese and Japanese are also written downwards.
        return None
    else:
        turns = TURNS[1::2]
    steps = Counter(
        turn
        for block in layer.blocks
        if len(block.lines) > 1
        for turn in turns
        for earlier, later in pairwise(turned(line.box, turn) for line in block.lines if line.box)
        if _is_under(later, earlier)
    )
    turn = max(turns, key=steps.__getitem__)
    return turn if steps[turn] >= max(FEWEST_STEPS, AGREEMENT * steps.total()) else None


def _letters(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _is_under(later: Box, earlier: Box) -> bool:
    shared = min(later.x1, earlier.x1) - max(later.x0, earlier.x0)
    return shared > 2 * earlier.height and later.y0 > earlier.y0 + earlier.height / 2
