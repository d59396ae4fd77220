"""Reads documents' pages for a model. This parses users' files, so it runs in sandboxes."""

import math
from collections.abc import Sequence
from pathlib import Path

from engine.pages.features import PageFeatures, measure_page
from engine.pages.model import Finding, PageModel
from engine.pages.preparation import PAGE_PX
from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument

SPAN_PAGES = 16
# Opening a TIFF walks through all its pages, so a very long one gets longer spans, not more.
MOST_SPANS = 100


def spans_of(page_count: int) -> list[range]:
    """A document's page indexes, in stretches that are each worth handing to a process."""
    length = max(SPAN_PAGES, math.ceil(page_count / MOST_SPANS))
    return [range(page_count)[start : start + length] for start in range(0, page_count, length)]


def measure(document: PagedDocument, index: int) -> PageFeatures | None:
    return measure_page(document.render(index, PAGE_PX))


def detect(paths: Sequence[Path], indexes: Sequence[int], model: PageModel) -> list[Finding]:
    """One finding for each of these pages of a file or a volume."""
    with open_document(paths) as document:
        return [model.find(measure(document, index)) for index in indexes]
