"""Small pictures of where a page's ink lies, or its text's boxes, and how alike two of them are."""

import zlib
from collections import Counter
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from engine.geometry import Box
from engine.packages.pages.spaces import spaces_by_letters
from engine.packages.pages.vectors import in_bytes
from engine.reading.paged import Pixels
from engine.text.layer import Layer, Line

Sketch = NDArray[np.float32]

# A word is a few cells long, and a row of print one or two tall.
WIDTH, HEIGHT = 144, 180
SHADES = 3
# Boxes are drawn this many times as large, for their edges to come out as shades.
FINER = 4
LEAST_BOXES = 8
OUTLINE_SIDE = 16
TILES = 6
WORTH_ALIGNING = 0.14
ALIGNING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.002)


class Words(NamedTuple):
    sketch: Sketch
    # See `_spread`.
    spread: NDArray


def sketch_of_ink(ink: Pixels) -> bytes:
    return _packed(ink * 255)


def sketch_of_boxes(layer: Layer) -> bytes:
    """Empty unless the words or lines have places of their own."""
    # Lines that have only their region's box share it.
    uses = Counter(line.box for line in layer.lines)
    boxes = {box for line in layer.lines for box in _words_boxes(line, uses[line.box] == 1)}
    if len(boxes) < LEAST_BOXES:
        return b""
    drawn = np.zeros((FINER * HEIGHT, FINER * WIDTH), np.uint8)
    places = np.fromiter(chain.from_iterable(boxes), float).reshape(-1, 4)
    edges = np.rint(places.clip(0, 1) * (drawn.shape[::-1] * 2)).astype(int)
    # OCR gives a picture or a rule as one large word.
    tallest = 4 * np.median(edges[:, 3] - edges[:, 1])
    for x0, y0, x1, y1 in edges.tolist():
        if y1 - y0 <= tallest:
            inset = (y1 - y0) // 6
            drawn[y0 + inset : y1 - inset, x0:x1] = 255
    return _packed(drawn)


def _words_boxes(line: Line, is_box_its_own: bool) -> list[Box]:
    if own := [word.box for word in line.words if word.box]:
        return own
    if not (line.box and is_box_its_own):
        return []
    left, top, _, bottom = line.box
    edges = left + line.box.width * np.array([0, *spaces_by_letters(line.text), 1])
    gap = 0.4 * line.box.width / len(line.text)
    return [Box(start + gap, top, end - gap, bottom) for start, end in pairwise(edges.tolist())]


def _packed(drawn: Pixels) -> bytes:
    small = cv2.resize(drawn, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    if not small.any():
        return b""
    darkest = np.percentile(small[small > 0].astype(np.int32), 90)
    shades = np.rint(SHADES * (np.arange(256) / darkest).clip(0, 1)).astype(np.uint8)
    # Runs are all that repeats in it, and a search for more takes ten times as long.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return packer.compress(shades.take(small).tobytes()) + packer.flush()


def unpacked(packed: bytes) -> Sketch:
    shades = np.frombuffer(zlib.decompress(packed), np.uint8)
    return shades.reshape(HEIGHT, WIDTH).astype(np.float32)


def _blurred(sketch: Sketch, across: float, down: float) -> Sketch:
    return np.asarray(cv2.GaussianBlur(sketch, (0, 0), across, sigmaY=down), np.float32)


def words_of(sketch: Sketch) -> Words:
    """Leaves what changes along a row. All pages of a book have the same rows and margins."""
    return Words(_blurred(sketch, 0.7, 0.6) - _blurred(sketch, 2.5, 0.6), _spread(sketch))


def tilted(sketch: Sketch, degrees: float, aspect: float) -> Sketch:
    """Turned as its page, of this width over height, was in order to level it."""
    turn = cv2.getRotationMatrix2D((aspect / 2, 0.5), -degrees, 1)
    cells = np.diag([WIDTH / aspect, HEIGHT, 1])
    return _warped(sketch, cells @ np.vstack([turn, [0, 0, 1]]) @ np.linalg.inv(cells))


def correlation(one: NDArray, other: NDArray) -> float:
    return float(np.vdot(one, other) / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-6))


def _spread(sketch: Sketch) -> NDArray:
    """The map from the square of -1 to 1 to the middle of the ink, whatever its place and size."""
    spread = np.eye(3)
    for axis in (0, 1):
        shares = np.cumsum(sketch.sum(axis=axis)) / sketch.sum()
        places = np.interp(np.linspace(0.1, 0.9, 16), shares, np.arange(len(shares)) + 0.5)
        spread[axis, axis] = max(places[8:].mean() - places[:8].mean(), 1)
        spread[axis, 2] = places.mean()
    return spread


def _warped(sketch: Sketch, source: NDArray, size: tuple[int, int] = (WIDTH, HEIGHT)) -> Sketch:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(sketch, source[:2], size, flags=flags), np.float32)


def outline(packed: bytes) -> bytes:
    """A short vector whose product with another's picks the few pages that are worth comparing."""
    if not packed:
        return b""
    sketch, side = unpacked(packed), 4 * OUTLINE_SIDE
    square = np.array([[2.2 / side, 0, -1.1], [0, 2.2 / side, -1.1], [0, 0, 1]])
    middle = _warped(_blurred(sketch, 1.5, 2), _spread(sketch) @ square, (side, side))
    cells = cv2.resize(middle, (OUTLINE_SIDE, OUTLINE_SIDE), interpolation=cv2.INTER_AREA)
    cells = cells - cells.mean(axis=0)
    return in_bytes(cells - 0.7 * cells.mean(axis=1, keepdims=True))


def best_shift(one: Sketch, other: Sketch) -> tuple[NDArray, float]:
    """The map from places in one to those in the other, and how well the two then agree."""
    spectrum = cv2.mulSpectrums(cv2.dft(other), cv2.dft(one), 0, conjB=True)
    _, peak, _, (x, y) = cv2.minMaxLoc(cv2.idft(spectrum, flags=cv2.DFT_SCALE))
    x, y = (x + WIDTH // 2) % WIDTH - WIDTH // 2, (y + HEIGHT // 2) % HEIGHT - HEIGHT // 2
    energy = max(float(np.linalg.norm(one) * np.linalg.norm(other)), 1e-6)
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float), peak / energy


def laid_over(one: Words, other: Words) -> tuple[Sketch, Sketch]:
    """The words of both, with the other's moved, stretched and turned to lie on the first's."""
    words, others = one.sketch, other.sketch
    stretch = other.spread @ np.linalg.inv(one.spread)
    shift, agreement = best_shift(words, others)
    further, when_stretched = best_shift(words, _warped(others, stretch))
    source = (shift if agreement >= when_stretched else stretch @ further)[:2].astype(np.float32)
    if max(agreement, when_stretched) < WORTH_ALIGNING:
        return words, _warped(others, source)
    # It gives up on pages that have nothing in common.
    with suppress(cv2.error):
        source = cv2.findTransformECC(
            words,
            others,
            source.copy(),
            cv2.MOTION_AFFINE,
            ALIGNING,
            np.ones(words.shape, np.uint8),
            3,
        )[1]
    return words, _warped(others, source)


def likeness_throughout(one: Words, other: Words) -> float:
    """That of the less alike parts, since two pages may share a frame, a heading or a grid."""
    words, others = laid_over(one, other)

    def by_tile(values: NDArray) -> NDArray:
        return values.reshape(TILES, HEIGHT // TILES, TILES, -1).sum(axis=(1, 3)).ravel()

    energies = by_tile(words**2 + others**2) / 2
    inked = energies > 0.25 * energies.mean()
    return float(np.quantile(by_tile(words * others)[inked] / energies[inked], 0.2))
