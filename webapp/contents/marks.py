"""A page as it now reads, whose tables say which cells are a person's and which are in doubt."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from engine.pages.contents import Contents
from engine.pages.writers.wholes import MarkedCell, MarkedTable, ReadPage
from engine.text.layer import Layer
from webapp.contents.corrections import Aspect, Target, correct
from webapp.contents.labelling import corrections_of
from webapp.contents.models import PageContents
from webapp.documents.models import Page
from webapp.text.layers import layers_in_use


class ReviewedPage(ReadPage):
    """The writers know a person's cell by its changed text. One that was confirmed has none."""

    applied: Collection[Target] = ()

    def marked_table(self, index: int) -> MarkedTable:
        table = super().marked_table(index)
        own = {(one.row, one.column) for one in self.applied if one[:2] == (index, Aspect.CELL)}
        if not own:
            return table
        cells = tuple(
            replace(one, is_corrected=True, is_doubtful=False)
            if isinstance(one, MarkedCell) and (one.row, one.column) in own
            else one
            for one in table.cells
        )
        corrections = tuple(dict.fromkeys(("cells", *table.corrections)))
        return replace(table, cells=cells, corrections=corrections)

    def with_notice(self, notice: str) -> "ReviewedPage":
        page = self._replace(notice=notice)
        page.applied = self.applied
        return page


def as_they_stand(pages: Sequence[Page]) -> dict[int, ReviewedPage]:
    """By id."""
    rows, layers = PageContents.objects.in_bulk([one.pk for one in pages]), layers_in_use(pages)
    given = corrections_of([pk for pk, row in rows.items() if row.corrected])
    found = {}
    for page in pages:
        row, layer = rows.get(page.pk), layers.get(page.pk, Layer())
        as_read = row.as_read.tables if row and row.corrected else ()
        read = ReviewedPage(page.number, layer, row.current if row else Contents(), as_read)
        read.applied = correct(as_read, layer, given.get(page.pk, {})).applied
        found[page.pk] = read
    return found
