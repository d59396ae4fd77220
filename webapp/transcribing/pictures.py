"""Pictures of lines, which share the renderers and the cache of the pictures of pages."""

from django.http import HttpResponse

from engine.geometry import Box
from engine.text.line_pictures import MOST_SHOWN_PX, line_jpeg
from webapp.documents.images import cached_jpeg, jpeg_response


def line_picture(
    sha256: str, index: int, box: Box, turn: int = 0, longest_px: int = MOST_SHOWN_PX
) -> bytes:
    """A JPEG of a line on that page of a stored file. `turn` is its layer's."""
    name = "-".join([f"{index}-line-{turn}-{longest_px}", *(f"{edge:.5f}" for edge in box)])
    return cached_jpeg(sha256, name, line_jpeg, index, box, turn, longest_px)


def line_response(sha256: str, index: int, box: Box, turn: int = 0) -> HttpResponse:
    """The caller has checked access."""
    return jpeg_response(line_picture(sha256, index, box, turn))
