"""Finds the print on a page's picture that its text does not cover."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from engine.audit.cover import Cover
from engine.audit.estimates import Estimate, Losses, LostLine
from engine.audit.print_rows import PrintedPage, printed_page
from engine.geometry import Box
from engine.packages.pages.sight import Sight
from engine.reading.documents import open_file
from engine.reading.marks import Marks
from engine.text.layer import Layer, turned

# With spaces and points, where the page's own text does not tell.
CHARACTERS_A_LETTER = 1.2
# The least and the most that its own text is believed to tell. Indian scripts have the most.
LETTER_CHARACTERS = (0.7, 2.2)
# The count of lost characters is good to about this share.
COUNT_ERROR = 0.25
# In letters: a row that is believed by itself.
SURE_ROW = 12
# With no text to go by, fewer letters are a stamp, a shelfmark or a label.
LEAST_ON_A_BARE_PAGE = 100
# Print that shows through is paler: than the print that was read, or than any print.
PALER, PALEST = 0.7, 0.3
# Of the page. The facing page shows within the first, and scanners sign within the second.
SIDE, FOOT = 0.04, 0.06
# Of a text's characters: with no more than these in boxes, it counts as having none.
PLACED = 0.95
# Of the text: boxes that were made for a picture of another shape may miss so much print.
ANOTHER_SHAPE = 0.1
# Of the print: a text without boxes that is shorter has lost some, or as good as all.
FAR_LESS, NEXT_TO_NONE = 0.6, 0.05


def with_lost_lines(estimate: Estimate, layer: Layer, path: Path, index: int) -> Estimate:
    """From that page of that file. Raises InputError."""
    with open_file(path) as document:
        return with_losses(estimate, _losses(Sight(document, index), layer))


def see_losses(sight: Sight, layer: Layer | None) -> Losses | None:
    return _losses(sight, layer) if layer else None


def _losses(sight: Sight, layer: Layer) -> Losses:
    return find_lost(layer, printed_page(sight, layer.turn or (90 if _runs_down(layer) else 0)))


def with_losses(estimate: Estimate, losses: Losses) -> Estimate:
    """With `lost` filled, and counted in the rate and its range.

    Where the text has no boxes that fit, nobody can say which rows it lacks. If it is far
    shorter than the print, the rate then rises while `lost` stays empty.
    """
    return _counted(replace(estimate, lost=tuple(losses.lines)), losses.unplaced)


def find_lost(layer: Layer, page: PrintedPage) -> Losses:
    written = sum(len(line.text) for line in layer.lines)
    if (lost := _beside_boxes(page, layer)) is None:
        lost = _all_print(page)
        printed = sum(line.characters for line in lost)
        if written > NEXT_TO_NONE * printed:
            return Losses([], printed - written if written < FAR_LESS * printed else 0)
    lost.sort(key=lambda line: (line.box.y0, line.box.x0))
    return Losses([line._replace(box=turned(line.box, -page.turn)) for line in lost])


def _counted(estimate: Estimate, unplaced: int) -> Estimate:
    read = sum(line.characters for line in estimate.lines)
    lost = unplaced + sum(line.characters for line in estimate.lost)
    if not lost:
        return estimate

    def rate(of_lines: float, lost: float) -> float:
        return min(1, (of_lines * read + lost) / (read + lost))

    cer, low, high = estimate.cer, estimate.low, estimate.high
    if cer is None or low is None or high is None:
        if lost < read:
            return estimate
        # Most of the page is missing, however well the rest was read.
        cer, low, high = 0, 0, 1
    return replace(
        estimate,
        cer=rate(cer, lost),
        low=rate(low, lost * (1 - COUNT_ERROR)),
        high=rate(high, lost * (1 + COUNT_ERROR)),
        reason="",
    )


def _runs_down(layer: Layer) -> bool:
    boxes = [line.box for line in layer.lines if line.box and len(line.text) > 5]
    return 2 * sum(box.height > 2 * box.width for box in boxes) > len(boxes)


def _all_print(page: PrintedPage) -> list[LostLine]:
    rows = _believed(page, page.rows, PALEST)
    if sum(page.letters(row).sum() for row in rows) < LEAST_ON_A_BARE_PAGE:
        return []
    return [_lost_line(page, row, CHARACTERS_A_LETTER) for row in rows]


def _beside_boxes(page: PrintedPage, layer: Layer) -> list[LostLine] | None:
    """None unless the text has boxes, and they lie on the print."""
    lengths = np.array([len(line.text) for line in layer.lines if line.box])
    if not page.rows or lengths.sum() <= PLACED * sum(len(line.text) for line in layer.lines):
        return None
    boxes = np.array([turned(line.box, page.turn) for line in layer.lines if line.box])
    cover = Cover(page, boxes, lengths)
    if not cover.fits:
        return None
    if not (parts := list(cover.uncovered())):
        return []
    contrast = median(page.contrast(page.box(row)) for row in cover.read[:: 1 + len(boxes) // 10])
    a_letter = float(np.clip(cover.characters_a_letter, *LETTER_CHARACTERS))
    lost = [_lost_line(page, row, a_letter) for row in _believed(page, parts, PALER * contrast)]
    # Boxes that have slipped by a line leave about as much text on bare paper as print bare.
    doubted = 2.0 * cover.on_paper(PALER * contrast / 2)
    if layer.is_of_another_shape(*page.shown_size):
        doubted += ANOTHER_SHAPE * lengths.sum()
    return lost if sum(line.characters for line in lost) > doubted else []


def _believed(page: PrintedPage, rows: Sequence[Marks], least_contrast: float) -> list[Marks]:
    """Long rows of lettering, and the short ones that stand close to one of those."""
    rows = [
        row
        for row in rows
        if not _is_at_an_edge(box := page.box(row))
        and page.contrast(box) >= least_contrast
        and page.is_lettering(row)
    ]
    sure = [row for row in rows if page.letters(row).sum() >= SURE_ROW]
    left, right, middle = np.reshape([_extent(row) for row in sure], (-1, 3)).T
    reach = 4 * page.found.glyph_px

    def is_close(start: int, end: int, level: int) -> bool:
        is_beside = (left - reach < end) & (start < right + reach)
        return bool((is_beside & (abs(middle - level) < reach)).any())

    return [row for row in rows if is_close(*_extent(row))]


def _extent(row: Marks) -> tuple[int, int, int]:
    return row.left.min(), row.right.max(), int(row.middle.mean())


def _is_at_an_edge(box: Box) -> bool:
    is_cut_off = min(box.x0, 1 - box.x1) < SIDE and box.width < 0.2
    return is_cut_off or (box.y0 > 1 - FOOT and box.width < 0.4)


def _lost_line(page: PrintedPage, row: Marks, characters_a_letter: float) -> LostLine:
    """With room for the accents and points that are too small to count as glyphs."""
    across, down = (np.divide((0.7, 0.25), page.grey.shape[::-1]) * page.found.glyph_px).tolist()
    edges = np.add(page.box(row), (-across, -down, across, down)).clip(0, 1).round(4)
    return LostLine(Box(*edges.tolist()), round(page.letters(row).sum() * characters_a_letter))
