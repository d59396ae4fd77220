"""Where in a page's text its doubted words stand."""

from engine.audit.estimates import Estimate
from engine.text.hints import Hints
from engine.text.layer import Layer


def doubted_stretches(layer: Layer, estimate: Estimate) -> list[tuple[int, int]]:
    return Hints([line.doubts for line in estimate.lines]).doubted_stretches(layer)
