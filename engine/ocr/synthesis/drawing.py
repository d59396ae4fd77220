"""Draws set lines on PDF pages as outlines, so that paper and images show the same shapes."""

from collections.abc import Sequence

import numpy as np
import pymupdf

from engine.ocr.synthesis.recipe import PAGE_SIZES_PT
from engine.ocr.synthesis.shaping import Shaper
from engine.ocr.synthesis.typesetting import Line

Point = tuple[float, float]


class OutlinePen:
    """Collects a glyph as PDF path operators. HarfBuzz calls these methods by name."""

    def __init__(self) -> None:
        self.operators: list[str] = []
        self._at: Point = (0, 0)

    def moveTo(self, point: Point) -> None:
        self._add("m", point)

    def lineTo(self, point: Point) -> None:
        self._add("l", point)

    def curveTo(self, *points: Point) -> None:
        self._add("c", *points)

    def qCurveTo(self, control: Point, end: Point) -> None:
        # PDF has only cubic curves.
        first, second = (
            ((x + 2 * control[0]) / 3, (y + 2 * control[1]) / 3) for x, y in (self._at, end)
        )
        self._add("c", first, second, end)

    def closePath(self) -> None:
        self.operators.append("h")

    def _add(self, operator: str, *points: Point) -> None:
        self.operators += [*(f"{x:.1f} {y:.1f}" for x, y in points), operator]
        self._at = points[-1]


class Press:
    """A PDF in the making, which stores each glyph once."""

    def __init__(self, page_size: str) -> None:
        self.document = pymupdf.open()
        self._width, self._height = PAGE_SIZES_PT[page_size]
        self._forms: dict[tuple[str, int], int] = {}

    def add_page(self, lines: Sequence[Line]) -> pymupdf.Page:
        operators, used = [], set()
        for line in lines:
            size = line.size_pt
            scale = f"{size / line.shaper.units_per_em:.7f}"
            for word in line.words:
                for glyph in word.shaped.glyphs:
                    used.add(form := self._form(line.shaper, glyph.id))
                    x, y = word.x + glyph.x * size, self._height - line.baseline + glyph.y * size
                    operators.append(f"q {scale} 0 0 {scale} {x:.3f} {y:.3f} cm /G{form} Do Q")
        page = self.document.new_page(width=self._width, height=self._height)
        forms = "".join(f"/G{form} {form} 0 R" for form in sorted(used))
        self.document.xref_set_key(page.xref, "Resources", f"<</XObject<<{forms}>>>>")
        page.set_contents(self._stream("<<>>", operators))
        return page

    def _form(self, shaper: Shaper, glyph: int) -> int:
        if (shaper.name, glyph) not in self._forms:
            pen, reach = OutlinePen(), 8 * shaper.units_per_em
            shaper.font.draw_glyph_with_pen(glyph, pen)
            self._forms[shaper.name, glyph] = self._stream(
                f"<</Type/XObject/Subtype/Form/BBox[{-reach} {-reach} {reach} {reach}]>>",
                [*pen.operators, "f"] if pen.operators else ["n"],
            )
        return self._forms[shaper.name, glyph]

    def _stream(self, dictionary: str, operators: Sequence[str]) -> int:
        xref = self.document.get_new_xref()
        self.document.update_object(xref, dictionary)
        self.document.update_stream(xref, "\n".join(operators).encode())
        return xref


def rasterise(lines: Sequence[Line], page_size: str, width_px: int, height_px: int) -> np.ndarray:
    """In grey: each pixel is as dark as the share of it that ink covers."""
    press = Press(page_size)
    with press.document:
        page = press.add_page(lines)
        matrix = pymupdf.Matrix(width_px / page.rect.width, height_px / page.rect.height)
        pixmap = page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    return pixels[:height_px, :width_px]
