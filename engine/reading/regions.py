from collections.abc import Sequence
from pathlib import Path

from engine.geometry import Box
from engine.reading.documents import open_file


def texts_within(path: Path, index: int, boxes: Sequence[Box]) -> list[str]:
    """For each box, the lines of the page's text layer whose middles lie in it."""
    with open_file(path) as document:
        lines = document.lines(index)
    return ["\n".join(line.text for line in lines if _holds(box, line.box)) for box in boxes]


def _holds(box: Box, line: Box) -> bool:
    x, y = (line.x0 + line.x1) / 2, (line.y0 + line.y1) / 2
    return box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1
