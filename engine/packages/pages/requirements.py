"""What a collection asks of its images."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.packages.findings import Kind
from engine.reading.formats import IMAGE_FORMATS
from engine.reading.paged import Scan

FORMATS = (*sorted(IMAGE_FORMATS), "PDF")
OF_REQUIREMENTS = frozenset({Kind.RESOLUTION, Kind.COLOUR, Kind.FORMAT})


@dataclass(frozen=True)
class Requirements:
    """What is empty allows anything."""

    least_dpi: int | None = None
    # Of COLOUR_MODES and of FORMATS.
    colour_modes: tuple[str, ...] = ()
    formats: tuple[str, ...] = ()


def breaches(format: str, scan: Scan | None, asked: Requirements) -> Iterator[tuple[Kind, str]]:
    """A PDF's page that is no scan has a format, but no resolution or colour mode."""
    if scan and asked.least_dpi and (scan.dpi or 0) < asked.least_dpi:
        wanted = f"at least {asked.least_dpi} dpi is required"
        yield (
            Kind.RESOLUTION,
            f"This image has {scan.dpi} dpi, and {wanted}. Scan the page again."
            if scan.dpi
            else f"This image states no resolution, and {wanted}. Send it with its resolution set.",
        )
    if scan and asked.colour_modes and scan.colour_mode not in asked.colour_modes:
        wanted = " or ".join(asked.colour_modes)
        yield Kind.COLOUR, f"This is a {scan.colour_mode} image. Send a {wanted} scan of the page."
    if asked.formats and format.casefold() not in map(str.casefold, asked.formats):
        wanted = " or ".join(asked.formats)
        yield Kind.FORMAT, f"This is a {format} file. Send the page as {wanted}."
