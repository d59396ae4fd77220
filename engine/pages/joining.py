"""Says which notes and tables run on over pages, for the site's lists and for exports alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from engine.pages import grids, notes
from engine.pages.contents import Note, Table

Part = TypeVar("Part")
Origin = TypeVar("Origin")


@dataclass
class Joined(Generic[Part, Origin]):
    first_page: int
    # Among that page's of its kind, from 1.
    position: int
    # For each of its pages, what stands there and what the caller noted of that page.
    parts: list[Part] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)

    @property
    def last_page(self) -> int:
        return self.first_page + len(self.parts) - 1


Whole = TypeVar("Whole", bound=Joined)


class Joiner(Generic[Whole]):
    """Takes one kind of part from a document's pages, in their order."""

    def __init__(self, begin: Callable[[int, int], Whole]) -> None:
        self._begin = begin
        # That which the next page may carry on.
        self.last: Whole | None = None

    def add(
        self, parts: Sequence[object], number: int, origin: object, follows_gap: bool
    ) -> list[Whole]:
        """Those that begin on the page. They grow as later pages are added."""
        begun: list[Whole] = []
        whole, self.last = self.last, None
        for position, part in enumerate(parts, 1):
            follows = whole and whole.last_page == number - 1 and not follows_gap
            if not (whole and follows and _continues(whole.parts[-1], part)):
                whole = self._begin(number, position)
                begun.append(whole)
            whole.parts.append(part)
            whole.origins.append(origin)
            self.last = whole
        return begun


def _continues(earlier: object, later: object) -> bool:
    if isinstance(earlier, Note) and isinstance(later, Note):
        return notes.continues(earlier, later)
    if isinstance(earlier, Table) and isinstance(later, Table):
        return grids.continues(earlier, later)
    return False
