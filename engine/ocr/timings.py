"""The seconds that an engine took for each page, read from a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from engine.ocr.conditions import PAGE_ALIASES, rows_by_page
from engine.ocr.page_names import match_to_pages, page_name
from engine.ocr.pairing import PagePair
from engine.reading.tables import read_table

SECONDS_ALIASES = dict.fromkeys(("cpu_seconds", "time", "time_s", "time_(s)", "secs"), "seconds")


def read_timings(data: bytes) -> dict[str, float]:
    """The column "seconds" by the column "page". A page with an empty cell is not timed."""
    table = read_table(
        data, ["page", "seconds"], PAGE_ALIASES | SECONDS_ALIASES | {"output": "page"}
    )
    timings = {}
    for page, row in rows_by_page(table):
        seconds = table.number(row, "seconds")
        if seconds is None:
            continue
        if seconds < 0:
            raise row.error(f"“{row['seconds']}” is a negative time. Correct it.")
        timings[page] = seconds
    return timings


def seconds_by_page(
    timings: Mapping[str, float], pages: Sequence[PagePair]
) -> tuple[dict[str, float], list[str]]:
    """Each page's seconds, and the names that fit no page.

    The time of a multi-page output is shared equally among its pages.
    """
    seconds, spare = match_to_pages(timings, (page.name for page in pages if page.truth_path))
    names = defaultdict(list)
    for page in pages:
        if page.truth_path and page.output_path and page.name not in seconds:
            names[page_name(page.output_path)].append(page.name)
    by_output, spare = match_to_pages({name: timings[name] for name in spare}, names)
    for output, total in by_output.items():
        seconds |= dict.fromkeys(names[output], total / len(names[output]))
    return seconds, spare
