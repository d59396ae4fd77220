"""A page as it now reads, whose tables say which cells are a person's and which are in doubt."""

from collections.abc import Sequence

from engine.pages.contents import Contents
from engine.pages.writers.wholes import ReadPage
from engine.text.layer import Layer
from webapp.contents.corrections import Aspect, correct
from webapp.contents.labelling import corrections_of
from webapp.contents.models import PageContents
from webapp.documents.models import Page
from webapp.text.layers import layers_in_use


def as_they_stand(pages: Sequence[Page]) -> dict[int, ReadPage]:
    """By id."""
    rows, layers = PageContents.objects.in_bulk([one.pk for one in pages]), layers_in_use(pages)
    given = corrections_of([pk for pk, row in rows.items() if row.corrected])
    found = {}
    for page in pages:
        row, layer = rows.get(page.pk), layers.get(page.pk, Layer())
        as_read = row.as_read.tables if row and row.corrected else ()
        applied = correct(as_read, layer, given.get(page.pk, {})).applied
        cells = [(one.table, one.row, one.column) for one in applied if one.aspect == Aspect.CELL]
        contents = row.current if row else Contents()
        found[page.pk] = ReadPage(page.number, layer, contents, as_read, confirmed=cells)
    return found
