"""A page's ground truth line by line, with where each line is printed."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple, Self

from rapidfuzz.distance import Levenshtein

from engine.geometry import Box
from engine.text.layer import Layer, separate_lines
from engine.text.spacing import join_lines

# A line that a correction leaves less like itself may be another line, so it loses its box.
LEAST_LIKENESS = 0.7
# No page has more, but a file that holds a whole book may.
MOST_LINES = 2000


class PlacedLine(NamedTuple):
    text: str
    # None if it is not known, or is not this line's alone.
    box: Box | None = None
    # The same for the lines of one paragraph or column.
    block: int = 0


@dataclass(frozen=True)
class PageLines:
    lines: tuple[PlacedLine, ...] = ()
    # As a layer has them. With no size, the boxes were found on the page's own image.
    size: tuple[float, ...] | None = None
    turn: int = 0

    @classmethod
    def of(cls, layer: Layer) -> Self:
        """One for each of the layer's `lines`."""
        found = [(n, one) for n, block in enumerate(layer.blocks) for one in separate_lines(block)]
        uses = Counter(line.box for _, line in found)
        own = {box for box, n in uses.items() if box and n == 1 and min(box.width, box.height) > 0}
        lines = (PlacedLine(one.text, one.box if one.box in own else None, n) for n, one in found)
        return cls(tuple(lines), tuple(layer.size) if layer.size else None, layer.turn)

    @classmethod
    def from_record(cls, record: Mapping[str, Any] | None) -> Self:
        if not record:
            return cls()
        lines = (PlacedLine(text, box and Box(*box), n) for text, box, n in record["lines"])
        return cls(tuple(lines), record["size"] and tuple(record["size"]), record["turn"])

    def as_record(self) -> dict[str, Any] | None:
        return {"lines": self.lines, "size": self.size, "turn": self.turn} if self.lines else None

    @property
    def text(self) -> str:
        return join_lines([line.text for line in self.lines])

    @property
    def has_boxes(self) -> bool:
        return any(line.box for line in self.lines)

    def fitted(self, text: str) -> Self:
        """The lines of a corrected text. Those that are plainly the same keep their boxes."""
        if text == self.text:
            return self
        old, new = [line.text for line in self.lines], text.splitlines()
        same: dict[int, PlacedLine] = {}
        if max(len(old), len(new)) <= MOST_LINES:
            for _, i0, i1, j0, j1 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
                if i1 - i0 == j1 - j0:
                    same |= dict(zip(range(j0, j1), self.lines[i0:i1], strict=True))
        lines, block = [], 0
        for index, wording in enumerate(new):
            was = same.get(index, PlacedLine("", None, block))
            is_alike = Levenshtein.normalized_similarity(was.text, wording) >= LEAST_LIKENESS
            lines.append(PlacedLine(wording, was.box if is_alike else None, block := was.block))
        return replace(self, lines=tuple(lines))

    def on_image(self, width: float, height: float) -> Self:
        """Without its boxes if they were drawn on a picture of other proportions."""
        if not Layer(size=self.size).is_of_another_shape(width, height):
            return self
        return replace(self, lines=tuple(line._replace(box=None) for line in self.lines), size=None)
