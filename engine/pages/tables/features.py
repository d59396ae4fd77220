"""All that the table detector needs to know of a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.geometry import Box
from engine.pages.tables import lookalikes, setting, tints, wording
from engine.pages.tables.cells import read_sheet
from engine.pages.tables.layout import measure_layout
from engine.pages.tables.proposals import propose
from engine.pages.view import PageView
from engine.reading.paged import Pixels
from engine.text.printed import PrintedLine

# Taken only on a page with a text layer, so they cost a scan nothing.
WITH_TEXT = (*wording.NAMES, *tints.NAMES, *setting.NAMES, lookalikes.NAME)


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
        return bool(self.measures[:, -len(WITH_TEXT) :].any())

    def without_text(self) -> "Regions":
        """As they would be measured on a scan of the page."""
        from_image = [name not in WITH_TEXT for name in self.names]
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
    names = (*layouts[0], *WITH_TEXT)
    measures = np.zeros((len(boxes), len(names)))
    measures[:, : -len(WITH_TEXT)] = from_image
    if view.text_lines and view.grey is not None:
        measures[:, -len(WITH_TEXT) : -1] = _measure_with_text(view.text_lines, view.grey, boxes)
        measures[:, -1] = lookalikes.measure_lookalike(dict(zip(names, measures.T, strict=True)))
    return Regions(np.array(boxes), np.log1p(measures.clip(0), dtype=np.float32), names)


def _measure_with_text(
    lines: Sequence[PrintedLine], grey: Pixels, boxes: Sequence[Box]
) -> np.ndarray:
    return np.hstack(
        [
            wording.measure_wording(lines, boxes),
            tints.measure_tints(grey, boxes),
            setting.measure_setting(lines, boxes),
        ]
    )
