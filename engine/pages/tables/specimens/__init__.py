"""Made-up pages to learn from. Labelled sets hold too few accounts, contents pages and charts."""

from functools import cache

from engine.pages.findings import Example
from engine.pages.tables.features import Regions, measure
from engine.pages.tables.specimens import others, tables
from engine.pages.tables.specimens.press import Page
from engine.pages.view import view_page

TABLES = (tables.account, tables.account, tables.figures, tables.figures, tables.words)
AMONG_PROSE = (others.formulae, others.verse, others.numbered_list, others.chart, others.diagram)
WHOLE_PAGES = (others.contents, others.contents, others.index, others.index, others.catalogue)


@cache
def specimen(number: int) -> Example[Regions]:
    """The same page each time, measured as a scan of it would be."""
    page = typeset(number)
    return Example(measure(view_page(page.aged())), tuple(page.tables), bool(page.tables), "")


def typeset(number: int) -> Page:
    page = Page(number)
    chance = page.chance
    if number % 4 == 0:
        page.heading(sunk=page.often(0.5))
        chance.choice(WHOLE_PAGES)(page)
    elif number % 16 == 1:
        chance.choice(TABLES)(page, chance.randint(20, 60))
    else:
        while page.lines_left > 6:
            page.prose(chance.randint(0, 14))
            with page.displayed():
                if number % 4 != 2 and page.often(0.75):
                    chance.choice(TABLES)(page, chance.choice((3, 3, 4, 5, 6, 8, 12, 18)))
                else:
                    chance.choice(AMONG_PROSE)(page)
            page.prose(chance.randint(2, 20))
    return page
