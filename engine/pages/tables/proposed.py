"""A page's proposed regions with what lies in each, so that all are measured in one go."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.pages.tables.cells import Sheet
from engine.reading.marks import Marks, project, run_starts

# One value for each region, by name.
Measures = dict[str, np.ndarray]


class Chosen:
    """Some things for each region. Values are given for each thing, or each region and thing."""

    def __init__(self, mask: np.ndarray) -> None:
        # A row for each region and a column for each thing.
        self.mask = mask
        self.count = np.add.reduce(mask, axis=1, dtype=np.intp)

    def __and__(self, flags: np.ndarray) -> "Chosen":
        return Chosen(self.mask & flags)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.vecdot(self.mask, values, dtype=float)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """0 where there are none."""
        return self.sum(values) / np.maximum(self.count, 1)

    def least(self, values: np.ndarray, at_most: float) -> np.ndarray:
        return np.minimum.reduce(np.where(self.mask, values, at_most), axis=1, initial=at_most)

    def most(self, values: np.ndarray) -> np.ndarray:
        """Of values that are not negative."""
        return np.maximum.reduce(self.mask * values, axis=1, initial=0)

    def ranked(self, values: np.ndarray, share: float = 0.5) -> np.ndarray:
        return self.in_order(values, np.rint(share * (self.count - 1)).astype(int))

    def quartiles(self, values: np.ndarray) -> np.ndarray:
        return self.in_order(values, np.multiply.outer((1, 2, 3), self.count) // 4)

    def in_order(self, values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """The value at each region's rank from its lowest, or infinity where there are none."""
        ordered = np.where(self.mask, values, np.inf)
        ordered.sort(axis=1)
        return ordered[np.arange(len(ordered)), ranks]


class Owned:
    """Things that belong to one region each, and are listed region by region."""

    def __init__(self, owners: np.ndarray, region_count: int) -> None:
        self.owners = owners
        self.count = np.bincount(owners, minlength=region_count)
        self.is_first = run_starts(owners)
        # The index of each region's first thing, and of its last.
        self.last = self.count.cumsum() - 1
        self.first = self.last + 1 - self.count

    def chosen(self, flags: np.ndarray | bool = True) -> Chosen:
        return Chosen((self.owners == np.arange(len(self.count))[:, None]) & flags)

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.owners, values, len(self.count))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """This, `least` and `most` need each region to own something."""
        return self.sum(values) / self.count

    def least(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self.first)

    def most(self, values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, self.first)


@dataclass(frozen=True)
class Proposed:
    sheet: Sheet
    # Left, top, right and bottom, a row for each region.
    boxes: np.ndarray

    def __len__(self) -> int:
        return len(self.boxes)

    @cached_property
    def edges(self) -> tuple[np.ndarray, ...]:
        """Left, top, right and bottom, as columns that compare with a row of marks."""
        return tuple(self.boxes.T[:, :, None])

    @cached_property
    def width(self) -> np.ndarray:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @cached_property
    def height(self) -> np.ndarray:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def inside(self) -> Chosen:
        """Of the sheet's cells."""
        return Chosen(self.sheet.inside(self.edges))

    @cached_property
    def own(self) -> tuple[Marks, Owned]:
        """Each region's cells from the top down, one region after another."""
        owners, indexes = self.inside.mask.nonzero()
        return self.sheet.cells[indexes], Owned(owners, len(self))

    def cover(self, starts: np.ndarray, ends: np.ndarray, length: int) -> np.ndarray:
        """How many of each region's `own` cells cover each pixel along one axis."""
        offsets = self.own[1].owners * length
        cover = project(starts + offsets, ends + offsets, np.ones(len(starts)), len(self) * length)
        return cover.reshape(len(self), length)
