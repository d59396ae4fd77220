"""What an estimate of a layer's errors can tell whoever reads or checks it."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.geometry import Box
from engine.text.layer import Layer

Slices = Sequence[tuple[int, int]]


class Hints(NamedTuple):
    # For each of the layer's `lines`, its doubted words. Empty if they were not looked for.
    doubts: Sequence[Slices] = ()
    # Rows of print that no line covers.
    lost: Sequence[Box] = ()
    language: str = ""

    def doubted_stretches(self, layer: Layer) -> list[tuple[int, int]]:
        """The start and end of each doubted word in `layer.text`, in order."""
        stretches, at = [], 0
        for line, doubts in zip(layer.lines, self.doubts, strict=bool(self.doubts)):
            at = layer.text.index(line.text, at)
            stretches += [(at + start, at + end) for start, end in doubts]
            at += len(line.text)
        return stretches
