"""Reads tables as cells. docs/methods/tables.md describes the steps."""

from engine.pages.grids.filling import refill
from engine.pages.grids.joining import continues, join
from engine.pages.grids.reading import read_table, read_tables

__all__ = ["continues", "join", "read_table", "read_tables", "refill"]
