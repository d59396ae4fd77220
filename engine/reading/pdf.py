"""Reads PDFs. PyMuPDF is not thread-safe, so this runs in sandboxes only."""

import math
import mmap
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pymupdf
from pymupdf import mupdf

from engine import limits
from engine.errors import InputError
from engine.geometry import Size
from engine.reading.archives import Member
from engine.reading.names import clean_path
from engine.reading.paged import BITONAL, COLOUR, GREY, PagedDocument, Pixels, PortfolioError, Scan
from engine.reading.pdf_navigation import bookmarks, page_labels
from engine.reading.sections import Section

# MuPDF would print each fault that it repairs on standard output.
pymupdf.TOOLS.mupdf_display_errors(False)

MUPDF_ERRORS = (RuntimeError, ValueError, IndexError, mupdf.FzErrorBase)
# About 260 dpi on A4.
LEAST_SHARP_PX = 3000
# MuPDF would keep 256 MB of images that no later page needs, but drops its fonts along with them.
MOST_KEPT_PIXELS = 8_000_000
SECTION_AFTER_MARKER = re.compile(rb"%%EOF\s*(%[^\r\n]*[\r\n]\s*)?\d+\s+\d+\s+obj")
PLAIN_COLOUR_SPACES = ("DeviceGray", "DeviceRGB", "ICCBased")
IMAGE_EFFECTS = frozenset({"Decode", "DecodeParms", "Mask", "SMask", "SMaskInData"})
XFA_NOTICE = "Please wait..."
DAMAGED = "This PDF is damaged and cannot be read. Download or export it again."
CUT_SHORT = "This PDF is cut short: its end is missing. Download or copy it again."


class Pdf(PagedDocument):
    format = "PDF"

    def __init__(self, path: Path) -> None:
        # The last one asked for, since a page's text, picture and size are asked for in turn.
        self._loaded: dict[int, pymupdf.Page] = {}
        # By xref, of the images that MuPDF may have kept.
        self._kept_pixels: dict[int, int] = {}
        try:
            self._pdf = pymupdf.open(path, filetype="pdf")
        except MUPDF_ERRORS:
            raise InputError(CUT_SHORT if _ends_early(path) else DAMAGED) from None
        try:
            self.page_count = self._count_whole_pages(path)
        except InputError:
            self.close()
            raise

    @property
    def makers(self) -> list[str]:
        """The programs that it says made it."""
        return [(self._pdf.metadata or {}).get(key) or "" for key in ("producer", "creator")]

    def close(self) -> None:
        self._loaded = {}
        self._pdf.close()
        # MuPDF keeps every warning, and decoded images up to 256 MB, for the process's life.
        pymupdf.TOOLS.reset_mupdf_warnings()
        pymupdf.TOOLS.store_shrink(100)

    def size(self, index: int) -> Size:
        with self.page(index) as page:
            return Size(page.rect.width, page.rect.height)

    def render(self, index: int, longest_px: int, *, colour: bool = False) -> Pixels:
        with self.page(index, manages_colour=colour) as page:
            scale = longest_px / max(page.rect.width, page.rect.height)
            pixmap = page.get_pixmap(
                matrix=pymupdf.Matrix(scale, scale),
                colorspace=pymupdf.csRGB if colour else pymupdf.csGRAY,
            )
        shape = (pixmap.height, pixmap.width, 3) if colour else (pixmap.height, pixmap.width)
        return np.frombuffer(pixmap.samples, np.uint8).reshape(shape)

    def render_quickly(self, index: int, longest_px: int) -> Pixels:
        with self.page(index) as page:
            images = page.get_images()
            scan = _bare_scan(page, images, 2 * longest_px)
        if scan:
            from engine.reading.images import decode_grey

            return decode_grey(scan, self.size(index).fitted(longest_px))
        grey = self.render(index, longest_px)
        self._kept_pixels |= {xref: width * height for xref, _, width, height, *_ in images}
        if sum(self._kept_pixels.values()) > MOST_KEPT_PIXELS:
            pymupdf.TOOLS.store_shrink(100)
            self._kept_pixels = {}
        return grey

    def scan(self, index: int) -> Scan | None:
        """Of the images that cover most of the page: some programs keep print and paper apart."""
        with self.page(index) as page:
            least_area = page.rect.get_area() / 2
            shown = [(one, pymupdf.Rect(one["bbox"]).get_area()) for one in page.get_image_info()]
        scans = [(one, area) for one, area in shown if area > least_area]
        if not scans:
            return None
        dpi = max(72 * math.sqrt(one["width"] * one["height"] / area) for one, area in scans)
        if any(one["colorspace"] > 1 for one, _ in scans):
            return Scan(COLOUR, round(dpi))
        return Scan(GREY if any(one["bpc"] > 1 for one, _ in scans) else BITONAL, round(dpi))

    def sharp_px(self, index: int) -> int:
        """That of a scan. The size of a page that was made from one often means nothing."""
        with self.page(index) as page:
            scans = [max(width, height) for _, _, width, height, *_ in page.get_images()]
        return max([LEAST_SHARP_PX, *scans])

    def labels(self) -> list[str]:
        with suppress(*MUPDF_ERRORS):
            if mupdf.pdf_is_dict(ranges := self._catalogue("PageLabels")):
                return page_labels(ranges, self.page_count)
        return []

    def sections(self) -> list[Section]:
        with suppress(*MUPDF_ERRORS):
            return list(bookmarks(self._pdf))
        return []

    def refuse_if_placeholder(self) -> None:
        if mupdf.pdf_is_dict(self._catalogue("Collection")) and self._embedded_files():
            raise PortfolioError(
                "This is a PDF portfolio, which only wraps other files. Save those from it, "
                "and give them instead."
            )
        # Such a form has one page for other viewers. A static one has its real pages.
        if (
            self.page_count == 1
            and not mupdf.pdf_is_null(self._catalogue("AcroForm/XFA"))
            and (
                mupdf.pdf_to_bool(self._catalogue("NeedsRendering")) or self._opens_with(XFA_NOTICE)
            )
        ):
            raise InputError(
                "This is a dynamic XFA form, whose pages only Adobe's programs can draw. "
                "Open it in Adobe Reader, print it to PDF, and use that file."
            )

    def _opens_with(self, text: str) -> bool:
        with self.page(0) as page:
            return page.get_text().lstrip().startswith(text)

    def unpack(self, folder: Path) -> list[Member]:
        """A portfolio's files, as numbered files in `folder`. A bad one fails alone."""
        members, total_bytes = [], 0
        for number, (name, read) in enumerate(self._portfolio_parts()):
            try:
                data = read()
            except MUPDF_ERRORS:
                error = "This file is damaged inside the PDF portfolio. Download that again."
                members.append(Member(clean_path(name), 0, error=error))
                continue
            total_bytes += len(data)
            if total_bytes > limits.FILE_BYTES or number == limits.ZIP_MEMBERS:
                raise InputError(
                    f"This PDF portfolio holds more than {limits.ZIP_MEMBERS:,} files or "
                    f"{limits.FILE_BYTES // limits.GIB} GB. Save them from it, and upload those."
                )
            (file := folder / str(number)).write_bytes(data)
            members.append(Member(clean_path(name), len(data), file))
        return members

    def _portfolio_parts(self) -> Iterator[tuple[str, Callable[[], bytes]]]:
        # One page is the notice for viewers that show no portfolios. More are a document.
        if self.page_count > 1:
            yield "Cover.pdf", self._pages_alone
        for file in self._embedded_files():
            names = (
                mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(file, key)) for key in ("UF", "F")
            )
            yield next(filter(None, names), ""), partial(_embedded_bytes, file)

    def _pages_alone(self) -> bytes:
        with pymupdf.open() as copy:
            copy.insert_pdf(self._pdf)
            # The same bytes each time, so that a second upload is known for a duplicate.
            return copy.tobytes(no_new_id=True)

    def _embedded_files(self) -> list[mupdf.PdfObj]:
        """PyMuPDF's own list misses those in the branches of a long name tree."""
        tree = mupdf.pdf_load_name_tree(
            mupdf.pdf_specifics(self._pdf.this), mupdf.pdf_new_name("EmbeddedFiles")
        )
        return [mupdf.pdf_dict_get_val(tree, n) for n in range(mupdf.pdf_dict_len(tree))]

    def _catalogue(self, path: str) -> mupdf.PdfObj:
        trailer = mupdf.pdf_trailer(mupdf.pdf_specifics(self._pdf.this))
        return mupdf.pdf_dict_getp(trailer, f"Root/{path}")

    @contextmanager
    def page(self, index: int, *, manages_colour: bool = False) -> Iterator[pymupdf.Page]:
        # That doubles the cost of drawing, slows reading the text too, and only people need it.
        pymupdf.TOOLS.set_icc(manages_colour)
        try:
            if index not in self._loaded:
                self._loaded = {index: self._pdf[index]}
            yield self._loaded[index]
        except MUPDF_ERRORS:
            raise InputError(
                f"Page {index + 1} of this PDF is damaged. Download or export the file again."
            ) from None

    def _count_whole_pages(self, path: Path) -> int:
        if not self._pdf.is_pdf:
            raise InputError(DAMAGED)
        if self._pdf.needs_pass:
            raise InputError("This PDF needs a password. Upload an unlocked copy.")
        # Many sound files need repair, but one that was cut short opens with blank pages.
        if self._pdf.is_repaired and _ends_early(path):
            raise InputError(CUT_SHORT)
        try:
            page_count = self._pdf.page_count
            limits.check_page_count(page_count)
            if not page_count or (self._pdf.is_repaired and self._has_lost_pages()):
                raise InputError(DAMAGED)
        except MUPDF_ERRORS:
            raise InputError(DAMAGED) from None
        return page_count

    def _has_lost_pages(self) -> bool:
        return not all(
            self._pdf.xref_get_keys(page.xref)
            and all(map(self._pdf.xref_is_stream, page.get_contents()))
            for page in self._pdf
        )


def _embedded_bytes(file: mupdf.PdfObj) -> bytes:
    streams = mupdf.pdf_dict_gets(file, "EF")
    return mupdf.pdf_load_stream(mupdf.pdf_dict_getsa(streams, "UF", "F")).fz_buffer_extract()


def _bare_scan(page: pymupdf.Page, images: list[tuple], least_px: int) -> bytes | None:
    """The JPEG or JPEG 2000 file of a large upright scan, if the page shows nothing else."""
    if len(images) != 1 or page.rotation:
        return None
    xref, _, width, height, _, space, _, _, codec = images[0]
    if (
        not least_px <= max(width, height) <= math.isqrt(limits.PAGE_PIXELS)
        or codec not in ("DCTDecode", "JPXDecode")
        or space not in PLAIN_COLOUR_SPACES
        or IMAGE_EFFECTS.intersection(page.parent.xref_get_keys(xref))
        or [kind for kind, _ in page.get_bboxlog() if kind != "ignore-text"] != ["fill-image"]
    ):
        return None
    whole_page = (page.rect.width, 0, 0, page.rect.height, 0, 0)
    fills_page = [
        shown["colorspace"] in (1, 3) and np.allclose(shown["transform"], whole_page, atol=1)
        for shown in page.get_image_info()
    ]
    return page.parent.xref_stream_raw(xref) if fills_page == [True] else None


def _ends_early(path: Path) -> bool:
    """Whether the last end-of-file marker is missing, or a new section starts after it."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        marker = data.rfind(b"%%EOF")
        return marker < 0 or bool(SECTION_AFTER_MARKER.match(data[marker : marker + 256]))


def to_fractions(page: pymupdf.Page) -> tuple[float, ...]:
    """Text coordinates ignore the page's rotation, and `rotation_matrix` its /UserUnit."""
    across, down = 1 / page.rect.width, 1 / page.rect.height
    return {
        90: (0, down, -across, 0, 1, 0),
        180: (-across, 0, 0, -down, 1, 1),
        270: (0, -down, across, 0, 0, 1),
    }.get(page.rotation, (across, 0, 0, down, 0, 0))
