"""All that the table detector needs to know of a page."""

from dataclasses import dataclass, replace

import numpy as np

from engine.pages.tables import wording
from engine.pages.tables.cells import read_sheet
from engine.pages.tables.layout import measure_layout
from engine.pages.tables.proposals import propose
from engine.pages.view import PageView


@dataclass(frozen=True)
class Regions:
    """A page's proposed regions, one to a row of each array."""

    # In fractions of the page as it was scanned.
    boxes: np.ndarray
    # Each is log(1 + measure), which brings counts, lengths and shares to one scale.
    measures: np.ndarray
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def has_text(self) -> bool:
        return bool(self.measures[:, -len(wording.NAMES) :].any())

    def without_text(self) -> "Regions":
        """As they would be measured on a scan of the page."""
        from_image = [name not in wording.NAMES for name in self.names]
        return replace(self, measures=self.measures * np.array(from_image, np.float32))


NO_REGIONS = Regions(np.zeros((0, 4)), np.zeros((0, 0), np.float32), ())


def measure(view: PageView) -> Regions:
    sheet = read_sheet(view)
    if sheet is None:
        return NO_REGIONS
    boxes, layouts = [], []
    for region in propose(sheet).tolist():
        if layout := measure_layout(sheet, view.page.ink, region):
            boxes.append(view.page.on_original(*region))
            layouts.append(layout)
    if not boxes:
        return NO_REGIONS
    from_image = [list(layout.values()) for layout in layouts]
    measures = np.hstack([from_image, wording.measure_wording(view.text_lines, boxes)])
    return Regions(
        np.array(boxes), np.log1p(measures.clip(0), dtype=np.float32), (*layouts[0], *wording.NAMES)
    )
