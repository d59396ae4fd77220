"""Where in a page's text its doubted words stand."""

from engine.audit.estimates import Estimate
from engine.text.layer import Layer


def doubted_stretches(layer: Layer, estimate: Estimate) -> list[tuple[int, int]]:
    """The start and end of each in `layer.text`, in order."""
    stretches, at = [], 0
    for line, estimated in zip(layer.lines, estimate.lines, strict=True):
        at = layer.text.index(line.text, at)
        stretches += [(at + start, at + end) for start, end in estimated.doubts]
        at += len(line.text)
    return stretches
