import io
from pathlib import Path

from engine.reading.documents import open_file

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
