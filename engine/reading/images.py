"""Reads page images the way a person would see them: upright, in proportion and on white."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, WebPImagePlugin
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from engine import limits
from engine.errors import InputError
from engine.geometry import STORED_AXES, Raster
from engine.reading.paged import PagedDocument, Pixels, Size

# We check the size ourselves, on every page of a TIFF, and refuse with a remedy.
Image.MAX_IMAGE_PIXELS = None

# With the plugins for these imported, Pillow does not load all its others in every process.
PILLOW_FORMATS = (TiffImagePlugin.TiffImageFile.format, "JPEG", "JPEG2000", "PNG", "BMP", "WEBP")
DECODER_ERRORS = (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError, struct.error)
QUARTER_TURNS = {5, 6, 7, 8}
THUMBNAIL_OR_MASK = 0b101
WHITE_IS_ZERO = 0
MOST_HALVINGS = 3
DAMAGED = "This image is damaged or cut short. Copy or scan it again."


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except DECODER_ERRORS:
        raise InputError(DAMAGED) from None


class ImageFile(PagedDocument):
    def __init__(self, path: Path, format: str) -> None:
        self.format = format
        # Given a path, Pillow maps an uncompressed TIFF into memory and garbles a turned one.
        self._stream = path.open("rb")
        try:
            with _refusing_damage():
                self._image = Image.open(self._stream, formats=PILLOW_FORMATS)
                # The further frames of other formats are previews or animation, not pages.
                self._frames = _tiff_pages(self._image) if format == "TIFF" else [0]
        except BaseException:
            self.close()
            raise
        self.page_count = len(self._frames)
        self._decoded_index: int | None = None

    def close(self) -> None:
        self._stream.close()

    def size(self, index: int) -> Size:
        with self._page(index) as image:
            return _upright_size(image)

    def raster(self, index: int) -> Raster:
        with self._page(index) as image:
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            width, height = image.size
        # Pillow has already turned a TIFF's size.
        if orientation in QUARTER_TURNS and self.format == "TIFF":
            width, height = height, width
        return Raster(width, height, int(orientation) if orientation in STORED_AXES else 1)

    def render(self, index: int, longest_px: int, *, colour: bool = False) -> Pixels:
        mode = "RGB" if colour else "L"
        with self._page(index) as image:
            size = _upright_size(image)
            target = size.fitted(min(longest_px, max(size)))
            self._decoded_index = index
            if not colour and _is_plain_webp(image):
                pixels = _grey_webp(self._stream)
            else:
                image = _decoded(image, self._stream, mode, max(size) / max(target))
                ImageOps.exif_transpose(image, in_place=True)
                pixels = np.asarray(_on_white(image).convert(mode))
        return _resized(pixels, target)

    @contextmanager
    def _page(self, index: int) -> Iterator[Image.Image]:
        with _refusing_damage():
            # Decoding shrinks and turns the page in place, so the same page is opened afresh.
            # Otherwise the file stays open, which keeps a walk through a long TIFF linear.
            if index == self._decoded_index:
                self._image = Image.open(self._stream, formats=PILLOW_FORMATS)
            self._decoded_index = None
            self._image.seek(self._frames[index])
            yield _within_limit(self._image)


def decode_grey(data: bytes, target: tuple[int, int]) -> Pixels:
    """An image that a PDF holds, as it is stored: there, its own orientation does not count."""
    stream = io.BytesIO(data)
    with _refusing_damage():
        image = _within_limit(Image.open(stream, formats=PILLOW_FORMATS))
        shrink = min(image.width / target[0], image.height / target[1])
        grey = _on_white(_decoded(image, stream, "L", shrink)).convert("L")
    return _resized(np.asarray(grey), target)


def _tiff_pages(image: Image.Image) -> list[int]:
    frames = []
    with warnings.catch_warnings():
        # Pillow only warns when a TIFF ends in mid-directory, and drops the later pages.
        warnings.filterwarnings("error", "Corrupt EXIF data|Truncated File Read")
        for frame in range(2 * limits.PAGES + 1):
            try:
                image.seek(frame)
                kind = image.getexif().get(ExifTags.Base.NewSubfileType, 0)
            except EOFError:
                break
            except UserWarning:
                raise InputError(DAMAGED) from None
            if not kind & THUMBNAIL_OR_MASK:
                frames.append(frame)
                limits.check_page_count(len(frames))
    return frames or [0]


def _within_limit(image: Image.Image) -> Image.Image:
    if image.width * image.height > limits.PAGE_PIXELS:
        raise InputError(
            f"This image has {image.width:,} × {image.height:,} pixels, more than the limit of "
            f"{limits.PAGE_PIXELS // 10**6} million. Save it at a lower resolution."
        )
    return image


def _upright_size(image: Image.Image) -> Size:
    width, height = image.size
    dpi_x, dpi_y = (float(dpi) for dpi in image.info.get("dpi", (1, 1)))
    if image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS:
        dpi_x, dpi_y = dpi_y, dpi_x
        # Pillow has already turned a TIFF's size.
        if image.format != "TIFF":
            width, height = height, width
    # A fax's pixels are up to four times as tall as wide; other ratios are faulty metadata.
    stretch = dpi_x / dpi_y if dpi_x > 0 and dpi_y > 0 else 1
    if 1.05 < stretch < 4.5:
        return Size(width, round(height * stretch))
    if 1 / 4.5 < stretch < 0.95:
        return Size(round(width / stretch), height)
    return Size(width, height)


def _is_plain_webp(image: Image.Image) -> bool:
    return (
        isinstance(image, WebPImagePlugin.WebPImageFile)
        and image.mode == "RGB"
        and not image.is_animated
        and ExifTags.Base.Orientation not in image.getexif()
    )


def _grey_webp(stream: BinaryIO) -> Pixels:
    """OpenCV gives the same greys as Pillow in half the time."""
    stream.seek(0)
    grey = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_GRAYSCALE)
    if grey is None:
        raise InputError(DAMAGED)
    return np.asarray(grey, np.uint8)


def _decoded(image: Image.Image, stream: BinaryIO, mode: str, shrink: float) -> Image.Image:
    """JPEG and JPEG 2000 can decode at a half, a quarter or an eighth of their size."""
    image.draft(mode, (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
    if isinstance(image, Jpeg2KImageFile) and (halvings := _halvings(image.size, shrink)):
        image.reduce = halvings
        with suppress(OSError):
            image.load()
            return image
        # A file may hold fewer resolutions than that.
        image = Image.open(stream, formats=PILLOW_FORMATS)
    image.load()
    return image


def _halvings(size: tuple[int, int], shrink: float) -> int:
    """Pillow rounds a reduced side to the nearest pixel and its decoder up; they must agree."""
    return max(
        count
        for count in range(MOST_HALVINGS + 1)
        if 2**count <= max(shrink, 1) and not any(0 < side / 2**count % 1 < 0.5 for side in size)
    )


def _resized(pixels: Pixels, target: tuple[int, int]) -> Pixels:
    if pixels.shape[1::-1] == target:
        return pixels
    return cv2.resize(pixels, target, interpolation=cv2.INTER_AREA).astype(np.uint8, copy=False)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode == "LAB":
        return image.getchannel("L")
    if image.mode[0] in "IF":
        return _eight_bit(image)
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA"))
    return image


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip deep greys to white. Scanners use 10 to 16 of the bits, so measure."""
    values = np.asarray(image)
    white = 2 ** max(1, math.ceil(values.max())).bit_length() - 1
    grey = cv2.convertScaleAbs(values.astype(np.float32), alpha=255 / white)
    if image.getexif().get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO:
        grey = cv2.bitwise_not(grey)
    return Image.fromarray(grey)
