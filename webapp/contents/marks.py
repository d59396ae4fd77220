"""A page as it now reads, whose tables say which cells are a person's and which are in doubt."""

from collections.abc import Sequence
from typing import Any

from engine.pages.contents import Contents
from engine.pages.writers.wholes import ReadPage
from engine.text.layer import Layer
from webapp.contents.corrections import Aspect, Corrected, Field, correct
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
        found[page.pk], _ = _standing(page, row, layer, given.get(page.pk, {}))
    return found


def as_it_stands(
    page: Page, row: PageContents | None, given: dict[Field, Any]
) -> tuple[ReadPage, Corrected]:
    """With what became of each of the corrections that were given."""
    return _standing(page, row, layers_in_use([page]).get(page.pk, Layer()), given)


def _standing(
    page: Page, row: PageContents | None, layer: Layer, given: dict[Field, Any]
) -> tuple[ReadPage, Corrected]:
    if row is None:
        return ReadPage(page.number, layer, Contents(), ()), Corrected((), {}, {})
    as_read = row.as_read.tables if given else ()
    outcome = correct(as_read, layer, given)
    applied = outcome.applied
    cells = [(one.table, one.row, one.column) for one in applied if one.aspect == Aspect.CELL]
    return ReadPage(page.number, layer, row.current, as_read, confirmed=cells), outcome
