"""Reads page images the way a person would see them: upright, in proportion and on white."""

import io
import math
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps, TiffImagePlugin, UnidentifiedImageError, WebPImagePlugin
from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from engine import limits
from engine.errors import InputError
from engine.geometry import STORED_AXES, Raster, Size
from engine.reading.formats import HEAD_BYTES
from engine.reading.paged import BITONAL, COLOUR, GREY, PagedDocument, Pixels, Scan

# We check the size ourselves, on every page of a TIFF, and refuse with a remedy.
Image.MAX_IMAGE_PIXELS = None

# With the plugins for these imported, Pillow does not load all its others in every process.
PILLOW_FORMATS = (TiffImagePlugin.TiffImageFile.format, "JPEG", "JPEG2000", "PNG", "BMP", "WEBP")
DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    TypeError,
    KeyError,
    struct.error,
    cv2.error,
)
QUARTER_TURNS = {5, 6, 7, 8}
THUMBNAIL_OR_MASK = 0b101
WHITE_IS_ZERO = 0
MOST_HALVINGS = 3
PROOF_PX = 64
MOST_DPI = 1_000_000
# The first byte after this says how many bits a sample has: in a JP2 header, or a bare codestream.
JPEG_2000_DEPTH = re.compile(rb"(?:ihdr.{10}|\xff\x4f\xff\x51.{38})(.)", re.DOTALL)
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
        self._stream: BinaryIO = path.open("rb")
        self._is_converted = False
        try:
            with _refusing_damage():
                self._image = self._open(path)
                # The further frames of other formats are previews or animation, not pages.
                self._frames = _tiff_pages(self._image) if format == "TIFF" else [0]
        except BaseException:
            self.close()
            raise
        self.page_count = len(self._frames)
        self._decoded_index: int | None = None

    def _open(self, path: Path) -> Image.Image:
        try:
            return Image.open(self._stream, formats=PILLOW_FORMATS)
        except UnidentifiedImageError:
            if self.format != "TIFF":
                raise
        self._stream.close()
        self._stream, self._is_converted = _from_floats(path), True
        return Image.open(self._stream, formats=PILLOW_FORMATS)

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
        return _resized(*self._at_least(index, longest_px, "RGB" if colour else "L"))

    def refuse_if_damaged(self, index: int) -> None:
        self._at_least(index, PROOF_PX, "L")

    def _at_least(self, index: int, longest_px: int, mode: str) -> tuple[Pixels, tuple[int, int]]:
        """The page as small as its decoder gives it, and the size that was asked for."""
        with self._page(index) as image:
            size = _upright_size(image)
            target = size.fitted(min(longest_px, max(size)))
            self._decoded_index = index
            if mode == "L" and _is_plain_webp(image):
                return _grey_webp(self._stream), target
            image = _as_seen(image, self._stream, mode, max(size) / max(target))
            return np.asarray(image.convert(mode)), target

    def picture(self, index: int, longest_px: int) -> Image.Image:
        with self._page(index) as image:
            self._decoded_index = index
            shrink = max(max(_upright_size(image)) / longest_px, 1)
            image = _as_seen(image, self._stream, "RGB", shrink)
            mode = "L" if image.mode in ("1", "L") else "RGB"
            return image if image.mode == mode else image.convert(mode)

    def scan(self, index: int) -> Scan:
        with self._page(index) as image:
            return Scan(_colour_mode(image), _stated_dpi(image))

    def is_ordinary(self, index: int) -> bool:
        with self._page(index) as image:
            is_turned = image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)
            is_deep = image.mode in ("F", "I") or _is_deep_jpeg_2000(image, self._stream)
        return not (is_turned or is_deep or self._is_converted)

    def png(self, index: int) -> bytes:
        """The upright page on white, at its own pixels and resolution."""
        with self._page(index) as image:
            dpi = _upright_dpi(image)
            self._decoded_index = index
            image = _as_seen(image, self._stream, image.mode, 1)
            image = image.convert(image.mode if image.mode in ("1", "L") else "RGB")
        image.save(encoded := io.BytesIO(), "PNG", dpi=dpi, icc_profile=None, compress_level=1)
        return encoded.getvalue()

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


def _from_floats(path: Path) -> io.BytesIO:
    """Pillow opens no TIFF of colours in floating point, nor of doubles. This one has 8 bits."""
    _, frames = cv2.imreadmulti(str(path), flags=cv2.IMREAD_UNCHANGED)
    if not frames or any(frame.dtype.kind != "f" for frame in frames):
        raise InputError(DAMAGED)
    first, *others = map(_from_opencv, frames)
    first.save(converted := io.BytesIO(), "TIFF", save_all=True, append_images=others)
    return converted


def _from_opencv(values: NDArray) -> Image.Image:
    pixels = _scaled_to_eight_bits(values)
    return Image.fromarray(
        pixels if pixels.ndim == 2 else pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
    )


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


def _upright_dpi(image: Image.Image) -> tuple[float, float] | None:
    dpi_x, dpi_y = (float(dpi) for dpi in image.info.get("dpi", (0, 0)))
    if not (0 < dpi_x < MOST_DPI and 0 < dpi_y < MOST_DPI) or dpi_x == dpi_y == 1:
        return None
    is_turned = image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
    return (dpi_y, dpi_x) if is_turned else (dpi_x, dpi_y)


def _stated_dpi(image: Image.Image) -> int | None:
    # Pillow makes up 72 dpi for a JPEG whose EXIF is silent.
    is_made_up = (
        image.format in ("JPEG", "MPO")
        and not image.info.get("jfif_unit")
        and not {ExifTags.Base.XResolution, ExifTags.Base.ResolutionUnit} <= set(image.getexif())
    )
    dpi = None if is_made_up else _upright_dpi(image)
    return round(min(dpi)) if dpi else None


def _colour_mode(image: Image.Image) -> str:
    if image.mode in ("P", "PA"):
        colours = np.reshape(image.getpalette() or [], (-1, 3))
        if (colours != colours[:, :1]).any():
            return COLOUR
        return BITONAL if len(np.unique(colours)) <= 2 else GREY
    if image.mode == "1":
        return BITONAL
    return GREY if Image.getmodebase(image.mode) == "L" else COLOUR


def _upright_size(image: Image.Image) -> Size:
    width, height = image.size
    # Pillow has already turned a TIFF's size.
    if image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS and image.format != "TIFF":
        width, height = height, width
    dpi_x, dpi_y = _upright_dpi(image) or (1, 1)
    # A fax's pixels are up to four times as tall as wide; other ratios are faulty metadata.
    stretch = dpi_x / dpi_y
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


def _is_deep_jpeg_2000(image: Image.Image, stream: BinaryIO) -> bool:
    """In colours of more than 8 bits, Pillow rounds the brightest values up, and so to black."""
    if not isinstance(image, Jpeg2KImageFile) or image.mode not in ("RGB", "RGBA"):
        return False
    stream.seek(0)
    depth = JPEG_2000_DEPTH.search(stream.read(HEAD_BYTES))
    return depth is not None and (ord(depth[1]) & 0x7F) + 1 > 8


def _by_opencv(stream: BinaryIO, flags: int) -> NDArray | None:
    stream.seek(0)
    return cv2.imdecode(np.frombuffer(stream.read(), np.uint8), flags)


def _grey_webp(stream: BinaryIO) -> Pixels:
    """OpenCV gives the same greys as Pillow in half the time."""
    grey = _by_opencv(stream, cv2.IMREAD_GRAYSCALE)
    if grey is None:
        raise InputError(DAMAGED)
    return np.asarray(grey, np.uint8)


def _as_seen(image: Image.Image, stream: BinaryIO, mode: str, shrink: float) -> Image.Image:
    image = _decoded(image, stream, mode, shrink)
    ImageOps.exif_transpose(image, in_place=True)
    return _on_white(image)


def _decoded(image: Image.Image, stream: BinaryIO, mode: str, shrink: float) -> Image.Image:
    """JPEG and JPEG 2000 can decode at a half, a quarter or an eighth of their size."""
    if (
        _is_deep_jpeg_2000(image, stream)
        and (values := _by_opencv(stream, cv2.IMREAD_UNCHANGED)) is not None
    ):
        return _from_opencv(values)
    image.draft(mode, (math.ceil(image.width / shrink), math.ceil(image.height / shrink)))
    if isinstance(image, Jpeg2KImageFile) and shrink >= 2:
        image.reduce = halvings = min(int(math.log2(shrink)), MOST_HALVINGS)
        # Pillow rounds a reduced side to the nearest pixel and its decoder up; they must agree.
        step = 2**halvings
        image._size = step * math.ceil(image.width / step), step * math.ceil(image.height / step)
        with suppress(OSError):
            image.load()
            # Until then this hides the method of the same name.
            image.reduce = 0
            return image
        # A file may hold fewer resolutions than that.
        image = Image.open(stream, formats=PILLOW_FORMATS)
    image.load()
    return image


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
    """Pillow would clip deep greys to white."""
    grey = _scaled_to_eight_bits(np.asarray(image))
    if image.getexif().get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO:
        grey = ~grey
    return Image.fromarray(grey)


def _scaled_to_eight_bits(values: NDArray) -> Pixels:
    """Scanners use 10 to 16 of the bits, and floats have no fixed range, so measure."""
    if values.dtype.kind == "f":
        # Filters leave a few values far beyond black and white.
        values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0).clip(0)
        white = max(1.0, float(np.percentile(values, 99)))
    else:
        values = values.clip(0).astype(np.float32)
        white = 2 ** max(1, int(values.max())).bit_length() - 1
    return np.asarray(cv2.convertScaleAbs(values, alpha=255 / white), np.uint8)
