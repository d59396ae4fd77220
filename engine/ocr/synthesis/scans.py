"""Tells which sheet of the printable PDF each scan shows."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from engine.errors import InputError
from engine.ocr.pairing import PagePair
from engine.ocr.scoring import Fault, Problem
from engine.ocr.text import normalise, on_one_line
from engine.reading.names import natural_key, page_name

NUMBER = re.compile(r"\d+")
# A scan shows another sheet if its reading is at least this like that sheet's text, and by this
# much more than it is like its own. Unrelated texts of one language are about 0.25 alike.
LEAST_SIMILARITY = 0.6
LEAST_LEAD = 0.15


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


def misnamed_scans(pages: Sequence[PagePair], sheets: Mapping[int, str]) -> dict[str, Fault]:
    """By name, the pages whose output is a reading of another sheet. `sheets` has their texts."""
    texts = {number: on_one_line(normalise(text)) for number, text in sheets.items()}
    faults = {}
    for page in pages:
        if not (page.truth and (read := on_one_line(page.output.text))):
            continue
        # Its truth may have been corrected, and a sheet's number is its page's name.
        own = (on_one_line(page.truth.text), texts.get(int(page.name), ""))
        least = LEAST_LEAD + max(Levenshtein.normalized_similarity(read, text) for text in own)
        likest = least <= 1 and process.extractOne(
            read,
            texts,
            scorer=Levenshtein.normalized_similarity,
            score_cutoff=max(least, LEAST_SIMILARITY),
        )
        if likest:
            reason = (
                f"The scan that was filed as sheet {int(page.name)} reads like sheet {likest[2]}. "
                "Check the number at its foot, and file the scans again."
            )
            faults[page.name] = Fault(Problem.MISNAMED_SCAN, page.truth_path, reason)
    return faults
