"""What analyses mark on a page."""

from dataclasses import dataclass

from engine.geometry import Box


@dataclass(frozen=True)
class Outline:
    """A region to draw on a page's image."""

    box: Box
    kind: str
    label: str
