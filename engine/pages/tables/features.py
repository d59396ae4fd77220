"""All that the table detector needs to know of a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.geometry import Box
from engine.pages.tables import lookalikes, scales, setting, tints, wording
from engine.pages.tables.cells import read_sheet
from engine.pages.tables.columns import measure_columns
from engine.pages.tables.display import measure_display
from engine.pages.tables.gutters import find_gaps, find_gutters
from engine.pages.tables.layout import may_be_tables, measure_layout
from engine.pages.tables.panels import without_panels
from engine.pages.tables.proposals import propose
from engine.pages.tables.proposed import Proposed
from engine.pages.view import PageView
from engine.text.printed import PrintedLine

# Taken only on a page with a text layer, so they cost a scan nothing.
FIRST_WITH_TEXT = (*wording.NAMES, *tints.NAMES, *setting.NAMES, lookalikes.NAME)
WITH_TEXT = (*FIRST_WITH_TEXT, *scales.NAMES)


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
        return bool(self.measures[:, np.isin(self.names, WITH_TEXT)].any())

    def without_text(self) -> "Regions":
        """As they would be measured on a scan of the page."""
        from_image = [name not in WITH_TEXT for name in self.names]
        return replace(self, measures=self.measures * np.array(from_image, np.float32))


NO_REGIONS = Regions(np.zeros((0, 4)), np.zeros((0, 0), np.float32), ())


def measure(view: PageView) -> Regions:
    view = without_panels(view)
    sheet = read_sheet(view)
    if sheet is None:
        return NO_REGIONS
    gaps = find_gaps(sheet)
    gutters = find_gutters(sheet, gaps)
    edges = tinted = None
    if view.text_lines and view.grey is not None:
        edges = tints.Edges.of(view.grey)
        level, upright = edges.as_rules()
        tinted = replace(sheet, level_rules=level, upright_rules=upright)
    if not (regions := Proposed(sheet, propose(sheet, gutters, tinted))):
        return NO_REGIONS
    if not (is_kept := may_be_tables(regions)).all():
        regions = Proposed(sheet, regions.boxes[is_kept])
    if not regions:
        return NO_REGIONS
    # A model reads as many measures as it learned from, so new ones go last.
    measured = (
        measure_layout(regions, view.page.ink)
        | dict.fromkeys(FIRST_WITH_TEXT, np.zeros(len(regions)))
        | measure_columns(regions, gaps, gutters)
        | measure_display(regions)
        | dict.fromkeys(scales.NAMES, np.zeros(len(regions)))
        | {"striped": regions.inside.mean(sheet.is_striped)}
    )
    boxes = [Box(*box) for box in view.page.all_on_original(regions.boxes).tolist()]
    names, measures = tuple(measured), np.array(list(measured.values()), float).T.copy()
    if edges:
        _add_text_measures(dict(zip(names, measures.T, strict=True)), view.text_lines, edges, boxes)
    return Regions(np.array(boxes), np.log1p(measures.clip(0), dtype=np.float32), names)


def _add_text_measures(
    measures: Mapping[str, np.ndarray],
    lines: Sequence[PrintedLine],
    edges: tints.Edges,
    boxes: Sequence[Box],
) -> None:
    for names, values in (
        (wording.NAMES, wording.measure_wording(lines, boxes)),
        (tints.NAMES, tints.measure_tints(edges, boxes)),
        (setting.NAMES, setting.measure_setting(lines, boxes)),
        (scales.NAMES, scales.measure_scales(lines, boxes)),
    ):
        for name, column in zip(names, values.T, strict=True):
            measures[name][:] = column
    measures[lookalikes.NAME][:] = lookalikes.measure_lookalike(measures)
