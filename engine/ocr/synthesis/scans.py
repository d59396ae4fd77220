"""Tells which sheet of the printable PDF each scan shows."""

import re
from collections.abc import Sequence

from engine.errors import InputError
from engine.ocr.page_names import page_name
from engine.reading.names import natural_key

NUMBER = re.compile(r"\d+")


def sheet_numbers(scan_names: Sequence[str], sheet_count: int) -> dict[str, int]:
    """By the one number that tells the names apart, or else, given every sheet, by their order."""
    names = sorted(scan_names, key=natural_key)
    numbers = [list(map(int, NUMBER.findall(page_name(n).rpartition("/")[2]))) for n in names]
    readings = {
        column
        for column in zip(*numbers, strict=False)
        if len(set(column)) == len(names) and all(1 <= each <= sheet_count for each in column)
    }
    if len(readings) == 1:
        return dict(zip(names, readings.pop(), strict=True))
    # A sheet scanned twice would make up for a missing one, and shift all between them.
    numbered = [tuple(each) for each in numbers if each]
    if len(names) == sheet_count and len(set(numbered)) == len(numbered):
        return {name: number for number, name in enumerate(names, 1)}
    raise InputError(
        f"The names of these scans do not say which of the {sheet_count:,} sheets each shows. "
        "Name each by the number at its foot, such as 0001.tif, or give all the sheets in order."
    )
