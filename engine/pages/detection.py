"""Reads documents' pages for a model. This parses users' files, so it runs in sandboxes."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.errors import InputError
from engine.pages.findings import Finding
from engine.pages.model import load_model, measure
from engine.pages.view import PageView, view_page
from engine.reading.documents import open_document
from engine.reading.paged import PagedDocument
from engine.reading.preparation import PAGE_PX
from engine.text.documents import own_layers
from engine.text.layer import Layer
from engine.text.packing import unpack
from engine.text.printed import type_lines

SPAN_PAGES = 16
# Opening a TIFF walks through all its pages, so a very long one gets longer spans, not more.
MOST_SPANS = 100


def spans_of(page_count: int) -> list[range]:
    """A document's page indexes, in stretches that are each worth handing to a process."""
    length = max(SPAN_PAGES, math.ceil(page_count / MOST_SPANS))
    return [range(page_count)[start : start + length] for start in range(0, page_count, length)]


def view_of(document: PagedDocument, index: int, layers: Sequence[Layer] | None = None) -> PageView:
    """OCR has no true sizes of type, so a scan is judged by its image whatever text it has."""
    if layers is None:
        layers = own_layers(document, index, with_words=False)
    lines = [line for layer in layers for line in type_lines(layer)]
    return view_page(document.render_quickly(index, PAGE_PX), lines)


def detect(
    paths: Sequence[Path],
    indexes: Sequence[int],
    model_path: Path | None = None,
    packed: Mapping[int, bytes] | None = None,
) -> list[Finding | InputError]:
    """For each of these pages of a file or a volume, its finding or why it cannot be read.

    A site gives the `packed` layers of those that have type, by index.
    """
    model = load_model(model_path)
    findings: list[Finding | InputError] = []
    with open_document(paths) as document:
        for index in indexes:
            try:
                stored = (
                    None if packed is None else [unpack(packed[index])] if index in packed else []
                )
                findings.append(model.find(measure(view_of(document, index, stored))))
            except InputError as error:
                # Its traceback would keep the page's pixels alive.
                findings.append(InputError(str(error)))
    return findings
