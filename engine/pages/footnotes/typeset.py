"""The measures of typeset pages, which teach layouts that a few labelled books do not have."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from engine.learning.model_file import ModelFile

ANALYSIS = "typeset-footnotes"
SHIPPED_ROWS = Path(__file__).with_name("typeset.npz")
# Kept as whole hundredths, a measure at a time, which packs well.
STEP = 0.01


def typeset_rows(names: Sequence[str]) -> np.ndarray:
    """These measures of each block, and then its label."""
    file = _shipped()
    columns = [file.arrays[name] for name in (*names, "label")]
    return (np.column_stack(columns) * STEP).astype(np.float32)


def save_typeset_rows(names: Sequence[str], rows: np.ndarray, pages: int, path: Path) -> None:
    steps = (rows / STEP).round().astype(np.int16)
    columns = dict(zip((*names, "label"), steps.T, strict=True))
    ModelFile(ANALYSIS, "rows", 1, columns, {}, {"pages": pages}, {}).save(path)


@cache
def _shipped() -> ModelFile:
    return ModelFile.load(SHIPPED_ROWS, ANALYSIS)
