"""All that the detectors share about one page."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.reading.marks import Marks, find_glyphs_and_rules
from engine.reading.paged import Pixels
from engine.reading.preparation import PreparedPage, prepare
from engine.text.printed import PrintedLine


@dataclass(frozen=True)
class PageView:
    page: PreparedPage
    # In the pixels of `page.ink`. Rules are the level ones.
    glyphs: Marks
    rules: Marks
    # Born-digital type, in fractions of the page before it was levelled. Empty for any scan.
    text_lines: Sequence[PrintedLine]
    # The page as it was read. A leaf cut from a spread has only its ink.
    grey: Pixels | None = None


def view_page(grey: Pixels, text_lines: Sequence[PrintedLine] = ()) -> PageView:
    page = prepare(grey)
    return PageView(page, *find_glyphs_and_rules(page.ink), text_lines, grey)
