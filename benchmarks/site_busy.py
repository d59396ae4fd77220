"""Times pages and a one-document upload, alone and then while every page is analysed again.

    PRESSMARK_DATA=/tmp/large .venv/bin/python -m benchmarks.site_busy [--workers 2]

It needs a site that site_seed.py has filled. The large run scores stored findings, so its workers
write as fast as they can; it is cancelled at the end. It exits with 1 if a target is missed.
"""

import io
import statistics
import sys
import time

import click

from benchmarks.site_lists import client_of
from benchmarks.site_seed import READER, one_page_pdf, open_large_site, reader_and_collection
from benchmarks.site_server import Server, serving, token_header, wait_until

PAGES = ["", "documents/", "genres/", "records/", "footnotes/", "review/pages/", "runs/"]
ROUNDS = 5
SLOWEST_PAGE_S, SLOWEST_JOB_S = 1, 10


@click.command(help=__doc__)
@click.option("--workers", default=2)
def main(workers: int) -> None:
    open_large_site()
    reader, collection = reader_and_collection()
    cookie = client_of(reader).cookies.output(attrs=[], header="", sep=";").strip()
    root = f"collections/{collection.pk}"
    with serving(workers, token_header(READER) | {"Cookie": cookie}) as server:
        # The first job and the first pages load models and templates.
        time_job(server)
        time_pages(server, root, rounds=1)
        report("Idle", time_pages(server, root), time_job(server))
        start_s = time.monotonic()
        run = server.api(f"{root}/documents/analyse/", {"analysis": "pages", "again": True})
        click.echo(f"Starting the large run took {time.monotonic() - start_s:.1f} s")
        large = f"{root}/runs/{run['id']}/"
        try:
            wait_until(lambda: server.api(large)["state"] != "queued")
            page_times_s, job_s = time_pages(server, root), time_job(server)
            if server.api(large)["state"] != "running":
                raise click.ClickException("The large run ended too soon. Seed more documents.")
        finally:
            server.api(f"{large}cancel/", {})
    report("During it", page_times_s, job_s)
    sys.exit(max(page_times_s) > SLOWEST_PAGE_S or job_s > SLOWEST_JOB_S)


def time_pages(server: Server, root: str, rounds: int = ROUNDS) -> list[float]:
    times_s = []
    for page in PAGES * rounds:
        start_s = time.monotonic()
        server.open(f"/{root}/{page}").read()
        times_s.append(time.monotonic() - start_s)
    return times_s


def time_job(server: Server) -> float:
    """From making a collection to the end of its one document's last analysis."""
    file = io.BytesIO(one_page_pdf("A Small Job"))
    file.name = "small.pdf"
    start_s = time.monotonic()
    server.wait_for(server.upload(file))
    return time.monotonic() - start_s


def report(when: str, page_times_s: list[float], job_s: float) -> None:
    click.echo(
        f"{when}: pages take {1000 * statistics.median(page_times_s):.0f} ms at the median and "
        f"{1000 * max(page_times_s):.0f} ms at most; one document takes {job_s:.1f} s"
    )


if __name__ == "__main__":
    main()
