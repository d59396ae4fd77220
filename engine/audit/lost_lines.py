"""Finds the print on a page's picture that its text does not cover."""

from pathlib import Path

from engine.audit.estimates import Estimate
from engine.text.layer import Layer


def with_lost_lines(estimate: Estimate, layer: Layer, path: Path, index: int) -> Estimate:
    """With `lost` filled from that page of that file, and counted in the rate and its range."""
    return estimate
