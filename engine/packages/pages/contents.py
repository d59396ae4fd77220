"""Tells a volume's printed pages from its blank leaves, covers and plates."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from statistics import median

from engine.packages.pages.looks import LookedPage, Picture

# A stamp, a shelfmark or a chart's scale has fewer letters. So has a plate's caption, than these.
LEAST_LETTERS, LEAST_BESIDE_A_PICTURE = 100, 300
# Of the page: less ink is dirt, and more is a picture.
LEAST_DRAWN, MUCH_DRAWN = 0.02, 0.06
# Of the volume's usual: print that shows through is paler, and a cover is darker than paper.
PALEST_PRINT, DARKEST_PAPER = 0.55, 0.6
NOT_A_PAGE = re.compile(
    r"(?i)cover|binding|spine|colou?r ?(check|chart)|target|einband|deckel|rücken|umschlag|"
    r"farb(keil|karte)|couverture|reliure"
)


class Content(Enum):
    # Also a page that has no picture.
    UNKNOWN = auto()
    BLANK = auto()
    # A plate, a cover, or a few words.
    OTHER = auto()
    PRINT = auto()


def contents_of(pages: Sequence[LookedPage]) -> list[Content]:
    pictures = [page.look.picture for page in pages]
    printed = [one for one in pictures if one and one.letters >= LEAST_LETTERS]
    # In a short volume, half of these may be blank leaves with print showing through.
    contrast = sorted(one.contrast for one in printed)[3 * len(printed) // 4] if printed else 0
    paper_tone = median(one.paper_tone for one in printed) if printed else 0
    return [
        _content(picture, page.label, contrast, paper_tone) if picture else Content.UNKNOWN
        for page, picture in zip(pages, pictures, strict=True)
    ]


def _content(picture: Picture, label: str, usual_contrast: float, usual_tone: float) -> Content:
    is_bare = picture.letters < LEAST_LETTERS and picture.drawn < LEAST_DRAWN
    if is_bare or picture.contrast < PALEST_PRINT * usual_contrast:
        return Content.BLANK
    least = LEAST_BESIDE_A_PICTURE if picture.drawn > MUCH_DRAWN else LEAST_LETTERS
    is_cover = picture.paper_tone < DARKEST_PAPER * usual_tone or NOT_A_PAGE.search(label)
    return Content.OTHER if picture.letters < least or is_cover else Content.PRINT
