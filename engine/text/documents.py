"""A document's text as analyses read it, and which of its pages they need OCR for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from engine.geometry import PDF_DPI, Raster, Size
from engine.reading.documents import open_document, open_file
from engine.reading.paged import PagedDocument
from engine.text.choice import choose, gap_of, needs_ocr
from engine.text.layer import Gap, Layer, Source
from engine.text.packing import Packed
from engine.text.scans import ScanReader, is_poor
from engine.text.sidecars import layers_beside
from engine.text.tesseract import NOT_INSTALLED, Tesseract, find_tesseract, how_to_install

# The cover, the title page and what follows them.
FRONT_PAGES = 8
# A sample has so many pages from the start, and so many spread through the rest.
FIRST_SAMPLED, LATER_SAMPLED = 3, 4
# Fewer different characters than this in the whole front are stamps or running heads.
LEAST_CHARACTERS = 150
# OCR of the front ends after this many inked pages, or sooner if two or more have said enough.
OCR_PAGES, ENOUGH_BY_OCR = 4, 1200
POORLY_READ = "OCR could read little of it, perhaps because its language is not installed"


@dataclass(frozen=True)
class PageText:
    size: Size
    layers: tuple[Layer, ...] = ()
    # The one that an editor chose.
    chosen: Layer | None = None
    has_image: bool = True
    # New OCR that was estimated to be better than the best of `layers`, and is not among them.
    better: Layer | None = None

    @cached_property
    def layer(self) -> Layer:
        """The one in use."""
        return self.chosen or self.better or choose(self.layers) or Layer()

    @property
    def gap(self) -> Gap:
        return gap_of(self.layers)

    @property
    def needs_ocr(self) -> bool:
        return self.has_image and not (self.chosen or self.better) and needs_ocr(self.layers)

    @property
    def is_usable(self) -> bool:
        """Whether the layer in use is what the page says."""
        return not self.layer.is_empty and (not self.layer.gap or self.layer is self.chosen)

    @property
    def _ocr(self) -> Layer:
        """The latest, unless the page has no need of it."""
        read = [one for one in self.layers if one.source == Source.OCR]
        return (
            read[-1]
            if read and self.gap and (self.chosen or self.better) in (None, read[-1])
            else Layer()
        )

    @property
    def missing_language(self) -> str:
        return "" if self.chosen else self._ocr.missing_language

    @property
    def trouble(self) -> str:
        """Why OCR did not make up for a gap, as a sentence without its full stop."""
        if missing := self._ocr.missing_language:
            return how_to_install(missing)
        return POORLY_READ if is_poor(self._ocr) else ""

    def as_unread(self) -> "PageText":
        return replace(self, layers=tuple(one for one in self.layers if one.source != Source.OCR))


@dataclass
class DocumentText:
    """Has at least the `key_pages`, which are all that an analysis of the whole document reads."""

    page_count: int
    pages: dict[int, PageText] = field(default_factory=dict)
    # Why pages that need OCR have not had it.
    obstacle: str = ""

    def __getitem__(self, index: int) -> PageText:
        return self.pages[index]

    def add(self, index: int, layer: Layer) -> None:
        self.pages[index] = replace(self[index], layers=(*self[index].layers, layer))

    def trouble(self, indexes: Sequence[int]) -> str:
        """Why these pages' text is lacking or in doubt. A missing language is named first."""
        pages = [self[index] for index in indexes]
        troubles = [page.trouble for page in pages if page.trouble]
        if named := next((one for one in troubles if one != POORLY_READ), ""):
            return named
        if any(page.needs_ocr for page in pages) and self.obstacle:
            return self.obstacle
        is_all_poor = all(page.trouble or page.layer.is_empty for page in pages)
        return POORLY_READ if troubles and is_all_poor else ""


def sample_pages(page_count: int) -> list[int]:
    """The first three pages, three spread through the document, and the last."""
    if page_count <= FIRST_SAMPLED + LATER_SAMPLED:
        return list(range(page_count))
    start = FIRST_SAMPLED - 1
    steps = range(1, LATER_SAMPLED + 1)
    later = (start + step * (page_count - 1 - start) // LATER_SAMPLED for step in steps)
    return [*range(FIRST_SAMPLED), *later]


def middle_page(page_count: int) -> int:
    sample = sample_pages(page_count)
    return sample[FIRST_SAMPLED + 1] if len(sample) < page_count else page_count // 2


def front_pages(page_count: int) -> range:
    return range(min(FRONT_PAGES, page_count))


def key_pages(page_count: int) -> list[int]:
    return sorted({*front_pages(page_count), *sample_pages(page_count)})


def is_scanned(text: DocumentText) -> bool:
    """Whether, but for our OCR, its front has too little text to judge it by."""
    # A repository often puts a cover sheet with text in front of a bare scan.
    inside = front_pages(text.page_count)[text.page_count > 2 :]
    lines: set[str] = set()
    for page in (text[index] for index in inside):
        if not page.gap:
            lines.update(line.text.strip() for line in page.layer.lines)
        if sum(map(len, lines)) >= LEAST_CHARACTERS:
            return False
    return any(text[index].gap for index in front_pages(text.page_count))


def read_opening(
    text: DocumentText, document: PagedDocument, reader: ScanReader
) -> dict[int, Layer]:
    """Read by OCR the pages that analyses need. The new layers are also added to `text`."""
    if not is_scanned(text):
        return {}
    read: dict[int, Layer] = {}
    too_early = []

    def layer_of(index: int) -> Layer:
        if text[index].needs_ocr and index not in read:
            read[index] = reader.read(document, index)
            if not reader.language:
                too_early.append(index)
        return read.get(index) or text[index].layer

    # First, because it shows the language better than a title page does.
    layer_of(middle_page(text.page_count))
    said: list[int] = []
    for index in front_pages(text.page_count):
        if not (layer := layer_of(index)).is_empty or layer.missing_language:
            said.append(len(layer.text))
        if len(said) == OCR_PAGES or (len(said) > 1 and sum(said) > ENOUGH_BY_OCR):
            break
    for index in too_early:
        if reader.language and not read[index].is_empty and read[index].language != reader.language:
            read[index] = reader.read(document, index)
    for index, layer in read.items():
        text.add(index, layer)
    return read


def own_layers(
    document: PagedDocument, index: int, *, with_words: bool = True
) -> tuple[Layer, ...]:
    """A PDF's page has one, and an image none."""
    if document.format != "PDF":
        return ()
    from engine.reading.pdf import Pdf
    from engine.text.formats.pdf import read_page

    assert isinstance(document, Pdf)
    return (read_page(document, index, with_words=with_words),)


def raster_of(document: PagedDocument, index: int) -> Raster:
    """A PDF has no pixels, so it is taken as drawn at PDF_DPI."""
    width, height = (round(side * PDF_DPI / 72) for side in document.size(index))
    return document.raster(index) or Raster(width, height)


class FileText(DocumentText):
    """The layers that a site would store, made when they are asked for."""

    def __init__(
        self,
        document: PagedDocument,
        paths: Sequence[Path],
        language: str,
        *,
        with_words: bool = False,
    ) -> None:
        super().__init__(document.page_count)
        self.document, self._paths, self._language = document, paths, language
        self._with_words = with_words

    def __getitem__(self, index: int) -> PageText:
        if index not in self.pages:
            layers = own_layers(self.document, index, with_words=self._with_words)
            if not layers or layers[0].gap or layers[0].source != Source.PDF:
                layers += self._beside(index)
            self.pages[index] = PageText(self.document.size(index), layers)
        return self.pages[index]

    def whole(self, index: int) -> PageText:
        """The page, read by OCR if it needs that."""
        if self[index].needs_ocr and self.reader:
            self.add(index, self.reader.read(self.document, index))
        return self[index]

    @cached_property
    def reader(self) -> ScanReader | None:
        if tesseract := usable_tesseract():
            return ScanReader(tesseract, self._language, is_set=bool(self._language))
        self.obstacle = NOT_INSTALLED
        return None

    def _beside(self, index: int) -> tuple[Layer, ...]:
        if len(self._paths) == 1:
            return tuple(pages[index] for pages in self._of_whole_file)
        found = layers_beside(self._paths[index], lambda: [raster_of(self.document, index)])
        return tuple(layer for (layer,) in found)

    @cached_property
    def _of_whole_file(self) -> list[list[Layer]]:
        pages = range(self.page_count)
        return layers_beside(self._paths[0], lambda: [raster_of(self.document, i) for i in pages])


def usable_tesseract() -> Tesseract | None:
    tesseract = find_tesseract()
    return tesseract if tesseract and tesseract.languages else None


@contextmanager
def open_text(paths: Sequence[Path], language: str = "") -> Iterator[FileText]:
    """Of one file, or of several page images as a volume, with its opening read if it is a scan."""
    with open_document(paths) as document:
        text = FileText(document, paths, language)
        if is_scanned(text) and text.reader:
            read_opening(text, document, text.reader)
        yield text


def pack_own_layers(path: Path) -> list[Packed]:
    """Of every page of a PDF."""
    with open_file(path) as pdf:
        return [Packed.of(*own_layers(pdf, index)) for index in range(pdf.page_count)]


def pack_opening(
    paths: Sequence[Path | None], text: DocumentText, reader: ScanReader
) -> dict[int, Packed]:
    with open_document(paths) as document:
        read = read_opening(text, document, reader)
    return {index: Packed.of(layer) for index, layer in read.items()}


def pack_page(path: Path, index: int, reader: ScanReader) -> Packed:
    with open_file(path) as document:
        return Packed.of(reader.read(document, index))
