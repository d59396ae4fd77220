"""Shares a document's pages out among processes."""

import math

SPAN_PAGES = 16
# Opening a TIFF walks through all its pages, so a very long one gets longer spans, not more.
MOST_SPANS = 100


def spans_of(page_count: int) -> list[range]:
    """A document's page indexes, in stretches that are each worth handing to a process."""
    length = max(SPAN_PAGES, math.ceil(page_count / MOST_SPANS))
    return [range(page_count)[start : start + length] for start in range(0, page_count, length)]
