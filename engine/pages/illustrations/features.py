"""A page's possible illustrations, each with its measures."""

from dataclasses import dataclass, replace

import numpy as np

from engine.pages.illustrations import setting, wording
from engine.pages.illustrations.looks import measure_looks
from engine.pages.illustrations.proposals import propose
from engine.pages.illustrations.sketch import CELL_PX, sketch_of
from engine.pages.view import PageView

LEAST_PAGE_PX = 8 * CELL_PX


@dataclass(frozen=True)
class Regions:
    # In fractions of the page, a row each.
    boxes: np.ndarray
    names: tuple[str, ...]
    measures: np.ndarray

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.measures[:, self.names.index(name)]

    def as_scanned(self) -> "Regions":
        """As if the page had no type to read."""
        return replace(self, measures=self.measures * ~np.isin(self.names, wording.NAMES))


NONE = Regions(np.empty((0, 4)), (), np.empty((0, 0), np.float32))


def measure(view: PageView) -> Regions:
    if view.grey is None or min(view.grey.shape) < LEAST_PAGE_PX:
        return NONE
    sketch = sketch_of(view, view.grey)
    cells = propose(sketch)
    if not len(cells):
        return NONE
    of_page = setting.measure_page(sketch, view.glyphs)
    places = cells.tolist()
    looks = [
        own | setting.measure_setting(sketch, box) | of_page
        for own, box in zip(measure_looks(view, sketch, places), places, strict=True)
    ]
    boxes = view.page.all_on_original(cells * CELL_PX)
    measures = np.c_[
        [list(one.values()) for one in looks],
        setting.measure_nesting(cells),
        wording.measure_wording(view.text_lines, boxes),
    ]
    names = *looks[0], *setting.NESTING, *wording.NAMES
    boxes = wording.without_captions(view.text_lines, boxes)
    return Regions(boxes, names, measures.astype(np.float32))
