"""The seconds that an engine took for each page, read from a table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from engine.errors import InputError
from engine.ocr.conditions import PAGE_ALIASES, PageTable, listed, rows_by_page
from engine.ocr.page_names import match_to_pages
from engine.ocr.pairing import PagePair
from engine.reading.names import page_name
from engine.reading.tables import read_table

SECONDS_ALIASES = dict.fromkeys(("cpu_seconds", "time", "time_s", "time_(s)", "secs"), "seconds")


def read_timings(data: bytes, encoding: str = "") -> PageTable[float]:
    """The column "seconds" by the column "page". A page whose cell is no time is not timed."""
    aliases = PAGE_ALIASES | SECONDS_ALIASES | {"output": "page"}
    table = read_table(data, ["page", "seconds"], aliases, encoding)
    timings, untimed = {}, []
    for page, row in rows_by_page(table):
        try:
            seconds = table.number(row, "seconds")
        except InputError:
            seconds = None
        if seconds is None or seconds < 0:
            cell = f"“{row['seconds'][:40]}”" if row["seconds"] else "empty"
            untimed.append(f"{page} (line {row.line}, {cell})")
        else:
            timings[page] = seconds
    return PageTable(
        timings,
        listed("Not timed, for lack of a plain number of seconds such as 1.5", untimed)
        + listed("Columns not used", table.unused_columns("page", "seconds")),
    )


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
