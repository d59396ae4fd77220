"""A page's picture, decoded and sorted into marks once for all that look at it."""

from collections.abc import Callable
from typing import Any

from engine.packages.pages.printing import Inked
from engine.reading.paged import PagedDocument
from engine.reading.preparation import PAGE_PX
from engine.text.layer import Layer


class Sight:
    """Lasts while its document is open. Raises InputError."""

    def __init__(self, document: PagedDocument, index: int) -> None:
        self.document, self.index = document, index
        # First, since a file that has been decoded must be opened again to be asked.
        self.scan = document.scan(index)
        self.grey = document.render_quickly(index, PAGE_PX)
        self.inked = Inked(self.grey)


# What an analysis takes from a page and its text, as JSON can hold it. None for nothing.
Seer = Callable[[Sight, Layer | None], Any]
