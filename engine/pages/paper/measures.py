"""All that the compared methods need of one page. This parses users' files, in sandboxes."""

import io
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from engine.pages import footnotes
from engine.pages.detection import view_of
from engine.pages.examples import index_of, turned_page
from engine.pages.findings import Example, Kind
from engine.pages.labels import LabelledPage
from engine.pages.paper.features import LayoutFeatures, measure_layout
from engine.pages.view import PageView
from engine.reading.documents import open_file


@dataclass(frozen=True)
class Measures:
    layout: LayoutFeatures | None
    # What our own detector sees.
    blocks: footnotes.Features

    def to_bytes(self) -> bytes:
        arrays = {f"blocks.{name}": array for name, array in asdict(self.blocks).items()}
        stream = io.BytesIO()
        np.savez_compressed(stream, **arrays, **(asdict(self.layout) if self.layout else {}))
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Measures":
        with np.load(io.BytesIO(data)) as stored:
            layout = LayoutFeatures(stored["boxes"], stored["rules"]) if "rules" in stored else None
            blocks = {
                name.removeprefix("blocks."): stored[name]
                for name in stored
                if name.startswith("blocks.")
            }
        return cls(layout, footnotes.Features(tuple(blocks.pop("names").tolist()), **blocks))


def measure_page(path: Path, index: int) -> Measures:
    with open_file(path) as document:
        return _measure(view_of(document, index))


def measure_labelled_page(page: LabelledPage) -> Example[Measures]:
    with open_file(page.path) as document:
        view = view_of(document, index_of(page, document))
    boxes = tuple(turned_page(page, view.turn).label[Kind.FOOTNOTE] or ())
    return Example(_measure(view), boxes, page.has(Kind.FOOTNOTE), page.book)


def _measure(view: PageView) -> Measures:
    return Measures(measure_layout(view.page.ink), footnotes.measure(view))
