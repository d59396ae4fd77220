"""Reads numbers as people write them, with a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable

from engine.errors import InputError


def _written_with(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}\s'’]\d{{3}})+"
    return re.compile(
        rf"[-+−]?(?=[{decimal}]?\d)(?:{grouped}|\d*)(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?"
    )


# The form of a number under each decimal mark.
FORMS = {".": _written_with(".", ","), ",": _written_with(",", ".")}


def parse_number(text: str, decimal_mark: str | None = None) -> float:
    """`decimal_mark` settles what the text alone does not, such as 1,234."""
    readings = _readings(text)
    if not readings:
        raise InputError(f"“{text}” is not a number. Write it like 12 or 0.5, with no unit.")
    if len(set(readings.values())) == 1:
        return next(iter(readings.values()))
    if decimal_mark is None:
        small, large = sorted(readings.values(), key=abs)
        raise InputError(
            f"“{text}” could be a decimal or thousands. Write {small:.4f} or {large:.0f}."
        )
    return readings[decimal_mark]


def decimal_mark_of(texts: Iterable[str]) -> str | None:
    """The mark that a column's unmistakable numbers use, if they agree."""
    marks = {next(iter(readings)) for readings in map(_readings, texts) if len(readings) == 1}
    return marks.pop() if len(marks) == 1 else None


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes it a number."""
    values = {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text.replace("−", "-")).replace(mark, "."))
        for mark, form in FORMS.items()
        if form.fullmatch(text)
    }
    return {mark: value for mark, value in values.items() if math.isfinite(value)}
