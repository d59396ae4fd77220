"""Finds footnotes by scoring each line of each column as the top of the notes."""

from engine.pages.footnotes.detector import Detector
from engine.pages.footnotes.features import Features, measure

__all__ = ["Detector", "Features", "measure"]
