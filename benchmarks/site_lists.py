"""Times every list, filter and review page of a site that site_seed.py has filled.

    PRESSMARK_DATA=/tmp/large .venv/bin/python -m benchmarks.site_lists [--match TEXT]

Each is requested in this process, through all of Django. It exits with 1 if one is too slow.
"""

import re
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from benchmarks.site_seed import open_large_site, reader_and_collection

if TYPE_CHECKING:
    from django.test import Client

    from webapp.accounts.models import User
    from webapp.collections.models import Collection

TARGET_MS = 300
# Past the end, which a page takes for its last; the API has a word for it.
LAST_PAGE = "page=999999"
# A word that one name has; one that a seventh of names and every text have; one with an accent.
SEARCHES = ["q=15838", "q=harbour", "q=ÉCOLE"]

# By page and API route, the queries to try.
LISTS = {
    ("documents/", "documents/"): [
        *("sort=-added", "sort=name", "sort=-pages", "sort=pages", *SEARCHES),
        *("genre=thesis", "footnotes=yes", "tables=no", "q=railway+engineer+pier"),
        *("q=harbour&sort=name", "q=pier&sort=-pages", "q=annual+report+of+the+mine"),
        "q=engineer&genre=thesis&footnotes=yes&tables=yes",
        *("quality=poor", "sort=-estimated_cer"),
    ],
    ("files/", "files/"): ["outcome=duplicate", *SEARCHES],
    ("genres/", "genres/"): [
        *("genre=thesis", "state=doubtful", "state=confirmed", "confidence=70-90", *SEARCHES),
        *("sort=confidence", "sort=-confidence", "sort=name", "state=sure&sort=name"),
    ],
    ("records/", "records/"): [
        *("state=doubtful", "state=confirmed", *SEARCHES),
        *("sort=title", "sort=confidence", "sort=-confidence", "state=suggested&sort=title"),
    ],
    ("footnotes/", "page-results/"): [
        *("show=all", "show=table", "show=neither", "confidence=0.9", "state=confirmed"),
        *("sort=certainty", "sort=-footnote", "sort=-table", "document={book}", *SEARCHES),
        *("show=all&state=doubtful&sort=certainty", "q=harbour&sort=-table"),
    ],
    ("footnotes/volumes/", None): ["sort=-footnotes", "sort=year", "sort=name", *SEARCHES],
    ("audit/pages/", "quality/pages/"): [
        *("quality=poor", "quality=unjudged", "language=deu", "document={book}", "q=15838"),
    ],
    ("audit/volumes/", "quality/volumes/"): ["quality=poor", "sort=-poor", "sort=name", "q=15838"],
    ("findings/", "findings/"): ["state=open", "state=open&kind=checksum", "q=15838"],
    ("uploads/{upload}/", "uploads/"): [],
    ("runs/", "runs/"): [],
    ("review/pages/history/", "label-changes/"): [],
}
OTHER_PAGES = [
    *("", "documents/{book}/", "records/{book}/", "runs/{run}/", "footnotes/thresholds/"),
    *("models/genre/", "models/pages/", "audit/", "review/"),
    *(
        f"review/{key}/{query}"
        for key in ("genre", "pages", "records")
        for query in ("", "?all=1", "?skip=40")
    ),
]


@dataclass(frozen=True)
class Timing:
    wall_ms: float
    cpu_ms: float
    query_count: int


@click.command(help=__doc__)
@click.option("--match", default="", help="Only the addresses that contain this.")
@click.option("--runs", default=3)
@click.option("--explain", is_flag=True, help="Show the slow queries.")
def main(match: str, runs: int, explain: bool) -> None:
    open_large_site()
    reader, collection = reader_and_collection()
    client = client_of(reader)
    timings = []
    click.echo("Wall ms  CPU ms  Queries")
    for address in with_middle_pages(client, addresses(collection)):
        if match in address:
            tries = [time_request(client, address, explain) for _ in range(runs)]
            timing = sorted(tries, key=lambda one: one.wall_ms)[runs // 2]
            click.echo(
                f"{timing.wall_ms:7.0f}{timing.cpu_ms:8.0f}{timing.query_count:9}  {address}"
            )
            timings.append(timing)
    for name, times in (
        ("Wall", [one.wall_ms for one in timings]),
        ("CPU", [one.cpu_ms for one in timings]),
    ):
        click.echo(
            f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms; "
            f"{sum(ms >= TARGET_MS for ms in times)} of {len(times)} miss {TARGET_MS} ms"
        )
    sys.exit(max(one.wall_ms for one in timings) >= TARGET_MS)


def client_of(person: "User") -> "Client":
    from django.test import Client

    client = Client(headers={"Host": "localhost"})
    client.force_login(person, "django.contrib.auth.backends.ModelBackend")
    return client


def addresses(collection: "Collection") -> Iterator[str]:
    upload = collection.uploads.earliest("pk")
    book = collection.documents.latest("page_count")
    for address in _patterns(f"/collections/{collection.pk}/"):
        yield address.format(upload=upload.pk, run=upload.run_id, book=book.pk)


def with_middle_pages(client: "Client", addresses: Iterator[str]) -> Iterator[str]:
    """A list is read from its nearer end, so its middle is the farthest page."""
    for address in addresses:
        yield address
        if address.endswith(LAST_PAGE):
            before = re.findall(r"page=(\d+)", client.get(address).text)
            if middle := max((int(n) for n in before if f"page={n}" != LAST_PAGE), default=0) // 2:
                yield address.replace(LAST_PAGE, f"page={middle}")


def _patterns(root: str) -> Iterator[str]:
    yield from (root + page for page in OTHER_PAGES)
    for (page, route), queries in LISTS.items():
        for query in ["", *queries]:
            yield f"{root}{page}?{query}"
            yield f"{root}{page}?{query}&{LAST_PAGE}"
            if route:
                yield f"/api/v1{root}{route}?{query}&page=last"


def time_request(client: "Client", address: str, explain: bool = False) -> Timing:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        response = client.get(address)
        wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    if response.status_code != 200:
        raise click.ClickException(f"{address} answered {response.status_code}.")
    timing = Timing(1000 * wall_s, 1000 * cpu_s, len(queries))
    for query in queries.captured_queries if explain else ():
        if float(query["time"]) > TARGET_MS / 10_000:
            with connection.cursor() as cursor:
                cursor.execute(f"{connection.ops.explain_query_prefix()} {query['sql']}")
                plan = "".join(f"\n\t\t{row[-1]}" for row in cursor.fetchall())
            click.echo(f"\t{query['time']} s: {query['sql'][-300:]}{plan}")
    return timing


if __name__ == "__main__":
    main()
