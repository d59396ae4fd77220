"""All that the detectors share about one page, which they see upright and dark on light."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.reading.marks import Marks, find_glyphs_and_rules
from engine.reading.paged import Pixels
from engine.reading.preparation import PreparedPage, prepare
from engine.text.layer import turned
from engine.text.printed import PrintedLine


@dataclass(frozen=True)
class PageView:
    page: PreparedPage
    # In the pixels of `page.ink`. Rules are the level ones.
    glyphs: Marks
    rules: Marks
    # Born-digital type, in fractions of the page before it was levelled. Empty for any scan.
    text_lines: Sequence[PrintedLine]
    # The page before it was levelled. A leaf cut from a spread has only its ink.
    grey: Pixels | None = None
    # The degrees by which all of these were turned clockwise from the page as it is shown.
    turn: int = 0
    # A further turn, for print that runs across the rest as a wide table does. 0 if there is none.
    crosswise: int = 0

    def turned(self, turn: int) -> "PageView":
        """By so many degrees more."""
        if not turn or self.grey is None:
            return self
        return replace(view_page(self.grey, self.text_lines, turn), turn=(self.turn + turn) % 360)


def view_page(grey: Pixels, text_lines: Sequence[PrintedLine] = (), turn: int = 0) -> PageView:
    if turn:
        grey = np.ascontiguousarray(np.rot90(grey, -turn // 90))
        text_lines = [line._replace(box=turned(line.box, turn)) for line in text_lines]
    page = prepare(grey)
    return PageView(page, *find_glyphs_and_rules(page.ink), text_lines, grey, turn)
