"""What the site calls in its sandboxes. Importing this loads no parser of fonts or PDFs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.recipe import NamedFile, Recipe

if TYPE_CHECKING:
    from engine.ocr.synthesis.printing import PrintedPage


@dataclass(frozen=True)
class Proposal:
    recipe: Recipe
    pages: list[PagePlan]
    notes: list[str]


def fonts_by_script() -> dict[str, list[str]]:
    from engine.ocr.synthesis import proposal

    return proposal.fonts_by_script()


def propose(recipe: Recipe, text: NamedFile | None, fonts: Sequence[NamedFile]) -> Proposal:
    from engine.ocr.synthesis import planning, proposal

    recipe, notes = proposal.completed(recipe, text, fonts)
    planned = planning.plan_set(recipe, [font.path for font in fonts])
    return Proposal(recipe, planned.pages, notes + planned.notes)


def preview_page(recipe: Recipe, plan: PagePlan, font_files: Sequence[Path]) -> bytes:
    from engine.ocr.synthesis import printing

    return printing.preview_page(recipe, plan, font_files)


def print_page(recipe: Recipe, plan: PagePlan, font_files: Sequence[Path]) -> "PrintedPage":
    from engine.ocr.synthesis import printing

    return printing.print_page(recipe, plan, font_files)


def printable_pdf(recipe: Recipe, font_files: Sequence[Path], out: Path) -> None:
    from engine.ocr.synthesis import printable

    printable.printable_pdf(recipe, font_files, out)
