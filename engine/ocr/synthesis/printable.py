"""The numbered PDF of a set's clean sheets, for those who print and scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.files import write_atomically
from engine.ocr.synthesis.drawing import Press
from engine.ocr.synthesis.planning import plan_set
from engine.ocr.synthesis.recipe import Recipe
from engine.ocr.synthesis.shaping import Typecase
from engine.ocr.synthesis.typesetting import MARGIN_PT, set_sheet, text_of

# The number is no part of the truth. People can read this pale blue, and thresholding drops it.
NUMBER_COLOUR = (0.7, 0.85, 1.0)
NUMBER_SIZE_PT = 14
NUMBER_ABOVE_EDGE_PT = 28


@dataclass(frozen=True)
class PrintedSheet:
    number: int
    # The number as it is printed.
    name: str
    text: str
    conditions: dict[str, str]


def printable_pdf(recipe: Recipe, font_files: Sequence[Path], out: Path) -> list[PrintedSheet]:
    """Writes the PDF, and returns the truth of each of its pages."""
    typecase, press, printed = Typecase(font_files), Press(recipe.page_size), []
    with press.document as document:
        for sheet in plan_set(recipe, font_files).sheets:
            lines = set_sheet(sheet, typecase)
            page = press.add_page(lines)
            place = (MARGIN_PT, page.rect.height - NUMBER_ABOVE_EDGE_PT)
            page.insert_text(place, sheet.name, fontsize=NUMBER_SIZE_PT, color=NUMBER_COLOUR)
            printed.append(PrintedSheet(sheet.number, sheet.name, text_of(lines), sheet.conditions))
        # Fitting the page to the printer's margins would change the size of the type.
        document.xref_set_key(document.pdf_catalog(), "ViewerPreferences", "<</PrintScaling/None>>")
        with write_atomically(out) as file:
            file.write(document.tobytes(deflate=True, no_new_id=True))
    return printed
