"""Makes one planned page: its image, its ground truth and its conditions."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from engine.ocr.synthesis import degradations
from engine.ocr.synthesis.drawing import rasterise
from engine.ocr.synthesis.page_xml import write_page_xml
from engine.ocr.synthesis.plans import Capture, PagePlan
from engine.ocr.synthesis.recipe import FORMATS, PAGE_SIZES_PT, Recipe
from engine.ocr.synthesis.shaping import Typecase
from engine.ocr.synthesis.typesetting import Line, set_sheet, text_of
from engine.ocr.synthesis.viewpoint import POINTS_PER_INCH, Viewpoint

# A page is turned at this resolution or more. Turning coarse pixels would blur it as well.
WARPING_DPI = 450
SCANNER_LID = 255
DESK = 170
JPEG_QUALITY = 85
PREVIEW_PX = 1400


@dataclass(frozen=True)
class PrintedPage:
    name: str
    image: bytes
    suffix: str
    text: str
    page_xml: bytes
    conditions: dict[str, str]

    @property
    def files(self) -> dict[str, bytes]:
        """By their paths in a set's folder or ZIP."""
        return {
            f"images/{self.name}{self.suffix}": self.image,
            f"truth/{self.name}.txt": self.text.encode(),
            f"page-xml/{self.name}.xml": self.page_xml,
        }


def print_page(recipe: Recipe, plan: PagePlan, font_files: Sequence[Path] = ()) -> PrintedPage:
    lines, viewpoint, pixels = _made(recipe, plan, font_files)
    suffix = FORMATS[plan.capture.format]
    return PrintedPage(
        name=plan.name,
        image=_encoded(pixels, plan.capture),
        suffix=suffix,
        text=text_of(lines),
        page_xml=write_page_xml(plan.name + suffix, lines, viewpoint),
        conditions=plan.conditions,
    )


def preview_page(recipe: Recipe, plan: PagePlan, font_files: Sequence[Path] = ()) -> bytes:
    """The page's image as a PNG that suits a screen."""
    image = Image.fromarray(_made(recipe, plan, font_files)[2])
    image.thumbnail((PREVIEW_PX, PREVIEW_PX), Image.Resampling.LANCZOS)
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _made(
    recipe: Recipe, plan: PagePlan, font_files: Sequence[Path]
) -> tuple[list[Line], Viewpoint, np.ndarray]:
    lines = set_sheet(plan.sheet, Typecase(font_files))
    capture, size_pt = plan.capture, PAGE_SIZES_PT[plan.sheet.page_size]
    viewpoint = Viewpoint.of(capture, *size_pt)
    # Each effect has its own chance, so that switching one on leaves the others as they were.
    paper, light, sensor, fax = np.random.default_rng([recipe.seed, plan.sheet.number]).spawn(4)

    is_warped = (capture.skew, capture.angle, capture.distance) != (0, 0, 1)
    oversampling = math.ceil(WARPING_DPI / capture.resolution) if is_warped else 1
    dpi = capture.resolution * oversampling / capture.distance
    width_px, height_px = (round(side * dpi / POINTS_PER_INCH) for side in size_pt)
    pixels = rasterise(lines, plan.sheet.page_size, width_px, height_px)
    pixels = degradations.on_paper(
        pixels, capture.paper, dpi, capture.colour_mode == "colour", paper
    )
    if is_warped:
        ground = DESK if capture.is_photograph else SCANNER_LID
        pixels = viewpoint.view(pixels, size_pt, oversampling, ground)
    pixels = degradations.lit(pixels, capture.lighting, light)
    pixels = degradations.blurred(pixels, capture.blur, capture.resolution)
    pixels = degradations.noisy(pixels, capture.noise, sensor)
    pixels = degradations.faxed(pixels, capture.fax, capture.resolution, fax)
    if capture.colour_mode == "black-and-white":
        pixels = degradations.black_and_white(pixels)
    return lines, viewpoint, pixels


def _encoded(pixels: np.ndarray, capture: Capture) -> bytes:
    # JPEG has no one-bit form.
    is_one_bit = capture.colour_mode == "black-and-white" and capture.format != "jpeg"
    options: dict[str, dict[str, Any]] = {
        "jpeg": {"quality": JPEG_QUALITY},
        "tiff": {"compression": "group4" if is_one_bit else "tiff_lzw"},
        "png": {"compress_level": 3},
    }
    Image.fromarray(pixels > 0 if is_one_bit else pixels).save(
        buffer := io.BytesIO(),
        capture.format,
        dpi=(capture.resolution,) * 2,
        **options.get(capture.format, {}),
    )
    return buffer.getvalue()
