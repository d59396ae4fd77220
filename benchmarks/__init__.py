"""Measurements of speed and memory. They are run by hand, and are no part of the package."""
