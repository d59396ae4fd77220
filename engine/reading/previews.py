import io
from pathlib import Path

from engine.reading.documents import open_file
from engine.reading.formats import format_of, read_head

JPEG_QUALITY = 85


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
