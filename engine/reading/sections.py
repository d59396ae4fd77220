"""A table of contents, whether from a package or from a PDF's bookmarks."""

from typing import NamedTuple

MOST_SECTIONS, TITLE_CHARACTERS = 5000, 300


class Section(NamedTuple):
    level: int
    title: str
    page: int | None
