"""Follows the web process's memory while large exports are downloaded from it.

    PRESSMARK_DATA=/tmp/large .venv/bin/python -m benchmarks.site_exports [--match TEXT]

It needs a site that site_seed.py has filled, and exits with 1 if memory grows with the rows.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import click

from benchmarks.pages_speed import MOST_GROWTH
from benchmarks.site_seed import READER, open_large_site, reader_and_collection
from benchmarks.site_server import POLL_S, Server, serving, token_header
from engine.limits import MIB

EXPORTS = [
    "documents/export/csv/",
    "genres/export/json/",
    "records/export/xlsx/",
    "documents/catalogue/marcxml/",
    "page-results/export/csv/?show=all",
]


@click.command(help=__doc__)
@click.option("--match", default="", help="Only the exports whose address contains this.")
def main(match: str) -> None:
    open_large_site()
    _, collection = reader_and_collection()
    growths = []
    with serving(0, token_header(READER)) as server:
        for export in EXPORTS:
            if match in export:
                growths.append(measure(server, f"/api/v1/collections/{collection.pk}/{export}"))
    sys.exit(max(growths) > MOST_GROWTH)


def measure(server: Server, address: str) -> float:
    """The peak of the whole download, over that of its first tenth."""
    held, cpu_before_s = [], server.cpu_s()
    with ThreadPoolExecutor() as pool:
        downloading = pool.submit(download, server, address)
        while not downloading.done():
            held.append(server.process.memory_info().rss)
            time.sleep(POLL_S)
    early, peak = max(held[: 1 + len(held) // 10]), max(held)
    click.echo(
        f"{address}: {downloading.result() // MIB} MB in {server.cpu_s() - cpu_before_s:.0f} "
        f"CPU-seconds; memory {early // MIB} MB in the first tenth, {peak // MIB} MB at most"
    )
    return peak / early


def download(server: Server, address: str) -> int:
    response = server.open(address)
    return sum(map(len, iter(lambda: response.read(MIB), b"")))


if __name__ == "__main__":
    main()
