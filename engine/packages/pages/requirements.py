"""What a collection asks of its images."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.packages.findings import Kind
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.paged import Scan

FORMATS = (*sorted(IMAGE_FORMATS), "PDF")
OF_REQUIREMENTS = frozenset({Kind.RESOLUTION, Kind.COLOUR, Kind.FORMAT})
# Nothing is scanned more coarsely, so a lower figure is a slip in the tag.
LEAST_TRUE_DPI = 50


@dataclass(frozen=True)
class Requirements:
    """What is empty allows anything."""

    least_dpi: int | None = None
    # Of COLOUR_MODES and of FORMATS.
    colour_modes: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()


def _too_coarse(dpi: int | None, least_dpi: int) -> str:
    wanted = f"at least {least_dpi} dpi is required"
    if not dpi:
        return f"This image states no resolution, and {wanted}. Send it with its resolution set."
    if dpi < LEAST_TRUE_DPI:
        return f"This image states {dpi} dpi, which cannot be true, and {wanted}. Correct its tag."
    return f"This image has {dpi} dpi, and {wanted}. Scan the page again."


def breaches(format: str, scan: Scan | None, asked: Requirements) -> Iterator[tuple[Kind, str]]:
    """A PDF's page that is no scan has a format, but no resolution or colour mode."""
    if scan and asked.least_dpi and (scan.dpi or 0) < asked.least_dpi:
        yield Kind.RESOLUTION, _too_coarse(scan.dpi, asked.least_dpi)
    if scan and asked.colour_modes and scan.colour_mode not in asked.colour_modes:
        wanted = " or ".join(asked.colour_modes)
        yield Kind.COLOUR, f"This is a {scan.colour_mode} image. Send a {wanted} scan of the page."
    if asked.formats and format.casefold() not in map(str.casefold, asked.formats):
        wanted = " or ".join(asked.formats)
        yield Kind.FORMAT, f"This is a {format} file. Send the page as {wanted}."
