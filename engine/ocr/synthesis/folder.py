"""Writes a synthetic set as a folder, which is whole or absent."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from engine.errors import InputError
from engine.ocr.conditions import conditions_table
from engine.ocr.synthesis.planning import SetPlan
from engine.ocr.synthesis.plans import PagePlan
from engine.ocr.synthesis.printable import printable_pdf
from engine.ocr.synthesis.printing import print_page
from engine.ocr.synthesis.recipe import Recipe

PARTS = ("images", "truth", "page-xml", "conditions.csv", "print")


@contextmanager
def new_set(out: Path) -> Iterator[Path]:
    """A folder to fill, whose contents move to `out` at the end."""
    try:
        if found := next((part for part in PARTS if (out / part).exists()), None):
            raise InputError(
                f"{out} already holds “{found}”, and two sets would mix. Choose another folder."
            )
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".partial-") as partial:
            yield Path(partial)
            for part in list(Path(partial).iterdir()):
                part.rename(out / part.name)
    except OSError as error:
        raise InputError(f"The set cannot be written to {out}: {error.strerror}.") from None


def write_page(folder: Path, recipe: Recipe, font_files: Sequence[Path], plan: PagePlan) -> None:
    _write(folder, print_page(recipe, plan, font_files).files)


def write_conditions(folder: Path, plan: SetPlan) -> None:
    table = conditions_table({page.name: page.conditions for page in plan.pages})
    _write(folder, {"conditions.csv": table})


def write_printable(folder: Path, recipe: Recipe, font_files: Sequence[Path]) -> None:
    """The PDF, beside the truth and conditions of scans that are named by their numbers."""
    sheets = printable_pdf(recipe, font_files, folder / "print" / "sheets.pdf")
    table = conditions_table({sheet.name: sheet.conditions for sheet in sheets})
    truths = {f"{sheet.name}.txt": sheet.text.encode() for sheet in sheets}
    _write(folder / "print" / "truth", truths | {"conditions.csv": table})


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        try:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
