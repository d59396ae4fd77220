"""Opens packed layers that a user sent, which may hold anything."""

import base64
import zlib
from collections.abc import Iterator, Sequence

from engine import limits
from engine.errors import InputError
from engine.text.layer import ORIENTATIONS, Layer
from engine.text.packing import Packed, unpack

UNPACKED_BYTES = 16 * limits.MIB
# As many as a site stores beside a layer.
LANGUAGE_LENGTH = 100
# Print may reach over the edge of its page, but not by the page's own size.
FARTHEST_EDGE = 2
LARGEST_SIZE = 1e9


def checked_layers(pages: Sequence[Sequence[str]]) -> list[list[Packed]]:
    """Each page's, from Base64. Raises InputError unless all could be of our own packing."""
    try:
        return [[_checked(base64.b64decode(one, validate=True)) for one in own] for own in pages]
    except (zlib.error, ValueError, TypeError, LookupError, AttributeError, RuntimeError):
        raise InputError("A layer of text in it is malformed or too large.") from None


def _checked(content: bytes) -> Packed:
    inflating = zlib.decompressobj()
    inflating.decompress(content, UNPACKED_BYTES)
    if not inflating.eof:
        raise ValueError
    try:
        layer = unpack(content)
    except StopIteration:
        # It has fewer boxes than words.
        raise ValueError from None
    if not all(_soundness(layer)):
        raise ValueError
    return Packed(content, layer.text, layer.source, layer.gap, layer.language, layer.size)


def _soundness(layer: Layer) -> Iterator[bool]:
    """A value of the wrong type may also raise an error here."""
    yield type(layer.turn) is int and layer.turn in ORIENTATIONS
    yield from map(_is_text, [layer.producer, layer.software, layer.text])
    for language in layer.language, layer.missing_language:
        yield _is_text(language) and len(language) <= LANGUAGE_LENGTH
    if layer.size is not None:
        yield len(layer.size) == 2 and all(abs(side) < LARGEST_SIZE for side in layer.size)
    for block in layer.blocks:
        boxes = [block.box]
        for line in block.lines:
            boxes += (line.box, *(word.box for word in line.words))
            yield all(_is_text(word.text) for word in line.words)
            yield all(one.confidence is None or 0 <= one.confidence <= 1 for one in line.words)
            yield all(_is_text(one.font) and abs(one.size_pt) < LARGEST_SIZE for one in line.spans)
        yield all(abs(edge) <= FARTHEST_EDGE for box in boxes if box for edge in box)


def _is_text(value: str) -> bool:
    """That every database stores."""
    return b"\0" not in value.encode()
