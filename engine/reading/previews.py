import io
from pathlib import Path

from engine.geometry import Size
from engine.reading.documents import open_file
from engine.reading.formats import format_of, read_head

JPEG_QUALITY = 85
PLACEHOLDER_PX = 1600


def preview_jpeg(path: Path, index: int, longest_px: int) -> bytes:
    """A page as a browser can show it."""
    # The web process imports this module only to name the function.
    from PIL import Image

    with open_file(path) as document:
        pixels = document.render(index, longest_px, colour=True)
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "JPEG", quality=JPEG_QUALITY)
    return encoded.getvalue()


def page_png(path: Path, index: int) -> bytes:
    """A page of an image file at its own pixels, without loss, as any OCR engine can read it."""
    from engine.reading.images import ImageFile

    with ImageFile(path, format_of(read_head(path)) or "") as image:
        return image.png(index)


def placeholder_jpeg(size: Size, longest_px: int) -> bytes:
    """Stands for the picture of a page that has none."""
    from PIL import Image, ImageDraw

    width, height = size.fitted(min(longest_px, PLACEHOLDER_PX))
    image = Image.new("L", (width, height), 240)
    middle, type_size = (width / 2, height / 2), max(width // 9, 1)
    ImageDraw.Draw(image).text(middle, "No picture", fill=100, anchor="mm", font_size=type_size)
    image.save(encoded := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return encoded.getvalue()
