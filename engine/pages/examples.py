"""Labelled pages, measured for training and evaluation."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from engine.errors import InputError
from engine.pages.detection import ruled_out_on, view_of
from engine.pages.findings import Example, Kind
from engine.pages.labels import LabelledPage
from engine.pages.model import Measures, measure, page_checksum
from engine.reading.documents import open_file
from engine.reading.paged import PagedDocument
from engine.text.layer import turned


@dataclass(frozen=True)
class MeasuredPage:
    # With its boxes on the upright page, as those of the measures are.
    page: LabelledPage
    measures: Measures
    checksum: str
    # Detectors learn from these kinds too, but are not asked about them on this page.
    ruled_out: Set[Kind] = frozenset()

    @property
    def sought(self) -> Measures:
        return {kind: one for kind, one in self.measures.items() if kind not in self.ruled_out}

    def example(self, kind: Kind) -> Example:
        boxes = tuple(self.page.label[kind] or ())
        return Example(self.measures[kind], boxes, self.page.has(kind), self.page.book)


def by_page(labelled: Iterable[LabelledPage]) -> list[list[LabelledPage]]:
    """Several tables may label one page, each for its own kinds."""
    pages = defaultdict(list)
    for one in labelled:
        pages[one.path.resolve(), one.number or 1].append(one)
    return list(pages.values())


def measure_labelled_page(labels: Sequence[LabelledPage]) -> list[MeasuredPage]:
    """One for each of a page's labels, from a single reading of it."""
    with open_file(labels[0].path) as document:
        (index,) = {index_of(one, document) for one in labels}
        view = view_of(document, index)
        ruled_out = ruled_out_on(document, index, view)
    checksum = page_checksum(_sha256(labels[0].path), index)
    measures = measure(view, {kind for one in labels for kind in one.label})
    return [
        MeasuredPage(
            turned_page(one, view.turn), {k: measures[k] for k in one.label}, checksum, ruled_out
        )
        for one in labels
    ]


def turned_page(page: LabelledPage, turn: int) -> LabelledPage:
    label = {
        kind: boxes and [turned(box, turn) for box in boxes] for kind, boxes in page.label.items()
    }
    return replace(page, label=label)


def index_of(page: LabelledPage, document: PagedDocument) -> int:
    if page.number is None and document.page_count > 1:
        raise InputError("This file has several pages. Say which in a “page” column.")
    number = page.number or 1
    if number > document.page_count:
        raise InputError(f"This file has no page {number}. Correct the “page” column.")
    return number - 1


def labelled_for(kind: Kind, pages: Sequence[MeasuredPage]) -> list[MeasuredPage]:
    return [one for one in pages if kind in one.page.label]


# A long PDF's labelled pages come one after another.
@lru_cache(maxsize=8)
def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
