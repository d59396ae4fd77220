"""Made-up pages to learn from. Labelled sets hold too few accounts, contents pages and charts."""

from functools import cache

from engine.pages.findings import Example
from engine.pages.tables.features import Regions, measure
from engine.pages.tables.specimens import charts, others, tables
from engine.pages.tables.specimens.press import Page
from engine.pages.view import view_page

TABLES = (*(tables.account, tables.figures) * 3, tables.words, tables.words, tables.close_figures)
AMONG_PROSE = (others.formulae, others.verse, others.numbered_list, others.spaced_terms)
FIGURES = (charts.chart, charts.chart, others.diagram)
WHOLE_PAGES = (others.contents, others.contents, others.index, others.index, others.catalogue)


@cache
def specimen(number: int) -> Example[Regions]:
    """The same page each time. One in three is measured as a PDF's, and the rest as scans."""
    page = typeset(number)
    view = view_page(page.aged()) if number % 3 else view_page(~page.ink, page.lines)
    return Example(measure(view), tuple(page.tables), bool(page.tables), "")


def typeset(number: int) -> Page:
    page = Page(number)
    if number % 4 == 0:
        page.heading(sunk=page.often(0.5))
        page.chance.choice(WHOLE_PAGES)(page)
    elif number % 16 == 1:
        _table(page, page.chance.randint(20, 60))
    elif number % 32 == 2:
        others.addresses(page)
        page.prose(page.lines_left - 4)
        page.y = page.foot - 2 * page.em
        others.addresses(page)
    elif number % 16 == 3:
        sideways, page.em = page.chance.randrange(2), min(page.em, 20)
        for column in page.columns(2):
            if column == sideways:
                others.sideways_prose(page)
            elif page.often(0.7):
                page.feed(page.chance.randint(0, 10))
                _table(page, page.chance.randint(8, 30))
    else:
        for _ in page.columns(1 + (page.em < 20 and page.often(0.5))):
            _text(page, table_share=0 if number % 4 == 2 else 0.75)
    return page


def _text(page: Page, table_share: float) -> None:
    """Prose down to the foot, and what is displayed in it."""
    chance = page.chance
    page.prose(chance.randint(0, 14))
    while page.lines_left > 6:
        with page.displayed():
            if page.often(table_share):
                _table(page, chance.choice((3, 3, 4, 5, 6, 8, 12, 18)))
            elif page.often(0.5):
                chance.choice(AMONG_PROSE)(page)
            else:
                chance.choice(FIGURES)(page)
                if page.often(0.7):
                    page.caption("Figure")
        if page.often(0.2):
            page.feed(2)
        else:
            page.prose(chance.randint(2, 30))


def _table(page: Page, rows: int) -> None:
    """Its caption and its notes lie outside its box."""
    if has_caption := page.often(0.35):
        page.caption("Table")
    page.chance.choice(TABLES)(page, rows)
    if has_caption and page.often(0.5):
        page.feed(0.3)
        page.prose(page.chance.randint(1, 2))
