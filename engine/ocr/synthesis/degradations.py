"""What paper, light, lenses, sensors and fax machines do to a page.

Pixels stay 8-bit, grey or RGB, because a page at 900 dpi has 78 million. Patterns are drawn on
fixed grids and then enlarged, so that a sheet has the same stains at every resolution.
"""

import cv2
import numpy as np
from numpy.random import Generator

MM_PER_INCH = 25.4
GRID = (283, 200)
FIBRE_GRID = (1188, 840)
NOISE_ROWS = 256
PAPER_TINTS = {
    "yellowed": (232, 212, 160),
    "newsprint": (205, 200, 186),
    "stained": (238, 228, 205),
    "thin": (246, 244, 238),
}
STAIN_TINT = np.array([0.70, 0.56, 0.38])
SHOW_THROUGH = 0.3
# Dots per inch across and down, in Group 3 fax.
FAX_RESOLUTIONS = {"standard": (204, 98), "fine": (204, 196)}
FAX_LOST_LINES = 0.004
FAX_SPECKS = 0.0002


def on_paper(ink: np.ndarray, paper: str, dpi: float, colour: bool, rng: Generator) -> np.ndarray:
    if paper == "newsprint":
        # Ink spreads into the fibres, and takes unevenly.
        ink = cv2.convertScaleAbs(blurred(ink, 0.07, dpi), alpha=1.25, beta=0)
        ink = cv2.bitwise_not(shaded(cv2.bitwise_not(ink), 0.8 + 0.1 * _fibres(rng)))
    elif paper == "thin":
        back = np.roll(cv2.flip(ink, 1), round(dpi / 12), axis=0)
        faint = cv2.convertScaleAbs(back, alpha=SHOW_THROUGH, beta=255 * (1 - SHOW_THROUGH))
        ink = cv2.multiply(ink, blurred(faint, 0.12, dpi), scale=1 / 255)
    page = cv2.cvtColor(ink, cv2.COLOR_GRAY2RGB) if colour else ink
    if paper == "white":
        return page
    tint = np.array(PAPER_TINTS[paper]) / 255 * (1 + 0.02 * _clouds(rng, 6))[..., None]
    if paper == "stained":
        damp = _clouds(rng, 7) + 0.25 * _clouds(rng, 30)
        # Water leaves its darkest mark where it dried, and foxing small spots.
        stains = 0.5 * (damp > 0.7) + 0.5 * np.exp(-(((damp - 0.7) / 0.07) ** 2))
        stains = np.maximum(stains, np.clip(_clouds(rng, 90) - 2.2, 0, 0.5) * 2)
        tint *= 1 - cv2.GaussianBlur(stains, (0, 0), 0.7)[..., None] * (1 - STAIN_TINT)
    page = shaded(page, tint if colour else tint @ (0.299, 0.587, 0.114))
    return shaded(page, 0.98 + (0.04 if paper == "newsprint" else 0.012) * _fibres(rng))


def lit(image: np.ndarray, lighting: str, rng: Generator) -> np.ndarray:
    if lighting == "even":
        return image
    if lighting == "dim":
        return cv2.convertScaleAbs(image, alpha=0.3, beta=20)
    y, x = np.meshgrid(*(np.linspace(-0.5, 0.5, side) for side in GRID), indexing="ij")
    direction = rng.uniform(0, 2 * np.pi)
    along = x * np.cos(direction) + y * np.sin(direction)
    if lighting == "uneven":
        return shaded(image, np.interp(along, (along.min(), along.max()), (0.3, 1)))
    if lighting == "shadow":
        return shaded(image, 0.7 + 0.3 * np.tanh((along + 0.1 + 0.02 * _clouds(rng, 4)) * 40))
    spot_x, spot_y = rng.uniform(-0.2, 0.2), rng.uniform(-0.35, -0.1)
    glare = 0.9 * np.exp(-((x - spot_x) ** 2 + 2 * (y - spot_y) ** 2) / 0.06)
    return cv2.bitwise_not(
        shaded(cv2.bitwise_not(cv2.convertScaleAbs(image, alpha=0.85)), 1 - glare)
    )


def blurred(image: np.ndarray, sigma_mm: float, dpi: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma_mm / MM_PER_INCH * dpi) if sigma_mm else image


def noisy(image: np.ndarray, sigma_percent: float, rng: Generator) -> np.ndarray:
    if not sigma_percent:
        return image
    result = np.empty_like(image)
    for start in range(0, len(image), NOISE_ROWS):
        rows = slice(start, start + NOISE_ROWS)
        noise = rng.standard_normal(image[rows].shape, np.float32) * (2.55 * sigma_percent)
        result[rows] = np.clip(np.rint(image[rows] + noise), 0, 255)
    return result


def faxed(image: np.ndarray, fax: str, dpi: float, rng: Generator) -> np.ndarray:
    """Sent in black and white at a fax's resolution, and brought back to the image's size."""
    if fax == "none":
        return image
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image
    height, width = grey.shape
    across, down = FAX_RESOLUTIONS[fax]
    size = round(width * across / dpi), round(height * down / dpi)
    sent = black_and_white(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))
    sent[rng.random(size[1]) < FAX_LOST_LINES] = 255
    sent.flat[rng.integers(sent.size, size=round(sent.size * FAX_SPECKS))] = 0
    received = cv2.resize(sent, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    return cv2.cvtColor(received, cv2.COLOR_GRAY2RGB) if image.ndim == 3 else received


def black_and_white(grey: np.ndarray) -> np.ndarray:
    """One threshold for the whole page, as a scanner's automatic setting has."""
    return cv2.threshold(grey, 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]


def shaded(image: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Darkened by a small map of factors up to 1, which is stretched over the image."""
    levels = np.clip(np.rint(factors * 255), 0, 255).astype(np.uint8)
    if levels.ndim < image.ndim:
        levels = np.dstack([levels] * 3)
    return cv2.multiply(image, cv2.resize(levels, image.shape[1::-1]), scale=1 / 255)


def _clouds(rng: Generator, across: int) -> np.ndarray:
    """A smooth random pattern with about this many patches across the page."""
    coarse = rng.standard_normal((across * GRID[0] // GRID[1], across))
    return cv2.resize(coarse, GRID[::-1], interpolation=cv2.INTER_CUBIC)


def _fibres(rng: Generator) -> np.ndarray:
    return rng.standard_normal(FIBRE_GRID, np.float32)
