"""Finds pictures, plates, maps, charts and diagrams."""
