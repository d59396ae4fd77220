"""A library's own genre model: the shipped one, corrected by the library's labels."""

from engine.genre.adaptation.model import AdaptedModel

__all__ = ["AdaptedModel"]
