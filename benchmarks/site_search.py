"""Fills a new site with a million generated pages that differ, and times searches in it.

    PRESSMARK_DATA=/tmp/search .venv/bin/python -m benchmarks.site_search seed [--documents 100000]
    PRESSMARK_DATA=/tmp/search .venv/bin/python -m benchmarks.site_search time [--match TEXT]

Words follow Zipf's law, each document has favourites, and one word in seventy is misread. Each
request is made in this process, through all of Django. It exits with 1 if one is too slow.

Seeding takes up to an hour, and 17 GB of disk.
"""

import random
import string
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click
import numpy as np

from benchmarks import site_seed
from benchmarks.site_lists import TARGET_MS, client_of, time_request
from engine.geometry import Box
from engine.text.layer import Block, Layer, Line, Source, Word
from engine.text.packing import pack

if TYPE_CHECKING:
    from webapp.collections.models import Collection

SHAPES, MISREADINGS = 400_000, 1_000_000
WORDS_A_PAGE = 300
MISREAD_SHARE, FAVOURITE_SHARE, FAVOURITES = 0.014, 0.1, 40
COMMONEST = (
    "the of and to in a is that it was for as with be by on not he this are or his from at which "
    "but have an they were their had been one all we has will there its so no more if would other "
    "these may when them than some into any only such time upon who can those then two great made"
)
# Most words have no prefix.
PREFIXES = "con,pro,re,in,de,com,dis,pre,ex,un,inter,sub,trans,per" + "," * 22
ENDINGS = "s,ed,ing,er,ly,tion,ment,al,ous,ity,n,r,t,l,d,st,nd,"
ONSETS = "b,c,d,f,g,h,l,m,n,p,r,s,t,v,w,st,tr,ch,sh,th,pl,gr,br"
VOWELS = "a,e,i,o,u,a,e,i,o,ea,ou"
# By rank. The second of each two often follows the first.
NAMED = {150: "church", 400: "parish", 900: "register", 3000: "harbour", 100_000: "breakwater"}
COLLOCATIONS = [("of", "the", 0.25), ("in", "the", 0.25), ("parish", "register", 0.1)]
SEARCHES = {
    "rare word": "breakwater",
    "middling word": "harbour",
    "common word": "church",
    "commonest word": "the",
    "beginning": "con",
    "two words": "parish church",
    "phrase": '"parish register"',
    "commonest phrase": '"of the"',
    "mixed phrase": '"of the church"',
    "shelfmark": "MS 40/17",
    "title": "Annual report of the railway, part 124",
}


@click.group(help=__doc__)
def main() -> None:
    site_seed.open_large_site()


@main.command()
@click.option("--documents", default=100_000, help="They have ten pages on average.")
def seed(documents: int) -> None:
    from django.db import connection, transaction

    from webapp.accounts.people import add_person
    from webapp.runs.site_storage import mark_storage
    from webapp.search.indexing import index_names
    from webapp.ui.statistics import refresh_statistics

    mark_storage()
    collection = site_seed.start_collection(add_person(site_seed.READER, is_admin=False))
    last = collection.documents.get().pk
    before, after = _index_statements()
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in before:
            cursor.execute(statement)
        site_seed.add_documents(collection, last, documents)
        added = collection.documents.filter(pk__gt=last)
        index_names(list(added.values_list("pk", flat=True)))
        _add_pages(collection, list(added.values_list("pk", "page_count")))
    for statement in after:
        click.echo(f"{time.strftime('%X')} {statement[:70]}")
        connection.cursor().execute(statement)
    refresh_statistics()


def _index_statements() -> tuple[list[str], list[str]]:
    """For before and after the rows are written: an index is made far sooner in one go."""
    from django.db import connection

    migration = import_module("webapp.search.migrations.0001_initial")
    before, after = [], []
    for table in migration.ROW_NUMBERS:
        if connection.vendor == "sqlite":
            before += [f"DROP TRIGGER {table}_{one}" for one in ("added", "changed", "removed")]
            before += [f"DROP TABLE {table}_index"]
            create, *rest = migration.on_sqlite(table)
            buffer = f"INSERT INTO {table}_index ({table}_index, rank) VALUES ('hashsize', {{}})"
            after += [create, buffer.format(32 << 20), *rest, buffer.format(1 << 20)]
        else:
            before += [f"DROP INDEX {table}_index"]
            after += ["SET maintenance_work_mem = '1GB'", migration.on_postgresql(table)[-1]]
    return before, after if connection.vendor == "sqlite" else [*after, "VACUUM ANALYZE"]


def vocabulary() -> list[str]:
    """The commonest first, and the misreadings last."""
    chance = random.Random(0)
    words = dict.fromkeys(COMMONEST.split())
    prefixes, onsets, vowels, endings = (
        one.split(",") for one in (PREFIXES, ONSETS, VOWELS, ENDINGS)
    )
    while len(words) < SHAPES - len(NAMED):
        count = chance.choice((1, 1, 2) if len(words) < 2000 else (1, 2, 2, 3))
        stem = "".join(chance.choice(onsets) + chance.choice(vowels) for _ in range(count))
        words[chance.choice(prefixes) + stem + chance.choice(endings)] = None
    shapes = list(words)
    for rank, word in NAMED.items():
        shapes.insert(rank, word)
    for word in chance.choices(shapes[:50_000], k=MISREADINGS):
        at = chance.randrange(len(word))
        shapes.append(word[:at] + chance.choice(string.ascii_lowercase) + word[at + 1 :])
    return shapes


def generated(page_counts: Iterable[int]) -> Iterator[list[list[str]]]:
    """For each document, the words of each page."""
    chance, words = np.random.default_rng(0), vocabulary()
    shapes, weights = np.array(words, object), 1 / np.arange(1, SHAPES + 1) ** 1.05
    drawn = chance.choice(SHAPES, 20_000_000, p=weights / weights.sum())
    content = drawn[drawn > 100]
    pairs = [(words.index(one), words.index(other), share) for one, other, share in COLLOCATIONS]
    for count in page_counts:
        size = count * WORDS_A_PAGE
        ranks, luck = chance.choice(drawn, size), chance.random(size)
        own, misread = luck < FAVOURITE_SHARE, luck > 1 - MISREAD_SHARE
        ranks[own] = chance.choice(chance.choice(content, FAVOURITES), own.sum())
        ranks[misread] = SHAPES + chance.integers(MISREADINGS, size=misread.sum())
        for one, other, share in pairs:
            ranks[1:][(ranks[:-1] == one) & (luck[1:] < share)] = other
        yield shapes[ranks].reshape(count, -1).tolist()


def _add_pages(collection: "Collection", documents: Sequence[tuple[int, int]]) -> None:
    from webapp.search.indexing import parts_of
    from webapp.search.models import PAGE_KEYS
    from webapp.search.words import beginnings_of, short_pairs

    original = collection.documents.earliest("pk").pages.get().original_id
    columns = 'document_id, number, text, original_id, "index", file_name, width, height'
    tables: dict[str, list[tuple[Any, ...]]] = {
        f"documents_page ({columns})": [],
        "search_pagewords (key, document_id, words)": [],
        "search_words (document_id, part, words)": [],
    }
    pages, indexed, parts = tables.values()
    for (pk, _), own in zip(documents, generated(n for _, n in documents), strict=True):
        every: set[str] = set()
        for number, words in enumerate(own, 1):
            # What `page_words` gives for words that are folded already, in a fraction of its time.
            text, entries = (
                " ".join(words),
                dict.fromkeys(beginnings_of(words) + short_pairs(words)),
            )
            pages.append((pk, number, text, original, 0, "", 595, 842))
            indexed.append((pk * PAGE_KEYS + number, pk, f" {text} {' '.join(entries)} "))
            every.update(words, entries)
        parts += ((pk, part, line) for part, line in enumerate(parts_of(every), 1))
        if len(pages) > 5000 or pk == documents[-1][0]:
            for table, rows in tables.items():
                _insert(table, rows)
                rows.clear()


def _insert(table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    from django.db import connection

    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.executemany(
                f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows
            )
            return
        with cursor.cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


@main.command("time")
@click.option("--match", default="", help="Only the searches whose name contains this.")
@click.option("--runs", default=5)
@click.option("--explain", is_flag=True, help="Show the slow queries.")
def time_searches(match: str, runs: int, explain: bool) -> None:
    reader, collection = site_seed.reader_and_collection()
    client, root = client_of(reader), f"/collections/{collection.pk}"
    book = collection.documents.latest("page_count")
    slowest_ms = 0.0
    heads = "".join(f"{one:>13}" for one in ("List", "API list", "Hits", "Viewer"))
    click.echo(f"The best of {runs}, in ms: wall (this process's CPU)")
    click.echo(f"{'':17}Documents    Pages{heads}")
    for name, typed in SEARCHES.items():
        if match not in name:
            continue
        routes = [f"{root}/documents/", f"/api/v1{root}/documents/", f"/api/v1{root}/hits/"]
        asked = [f"{one}?{urlencode({'q': typed})}" for one in (*routes, book.get_absolute_url())]
        documents, hits = (client.get(address).json() for address in asked[1:3])
        _add_layers([(book.pk, 1), *((hit["document"], hit["page"]) for hit in hits["results"])])
        tries = [[time_request(client, one, explain) for _ in range(runs)] for one in asked]
        best = [min(own, key=lambda one: one.wall_ms) for own in tries]
        row = "".join(f"{one.wall_ms:6.0f} ({one.cpu_ms:4.0f})" for one in best)
        click.echo(f"{name:17}{documents['count']:9,}{hits['count']:9,}{row}")
        slowest_ms = max(slowest_ms, *(one.wall_ms for one in best))
    sys.exit(slowest_ms >= TARGET_MS)


def _add_layers(places: Iterable[tuple[int, int]]) -> None:
    """Only to the pages that will be shown, since a million would take an hour to pack."""
    from webapp.documents.models import Page

    box = Box(0.1, 0.1, 0.9, 0.9)
    for pk, number in places:
        for page in Page.objects.filter(document=pk, number=number, layers=None):
            lines = tuple(
                Line(" ".join(words), box, tuple(Word(word, box, 0.9) for word in words))
                for words in (line.split() for line in textwrap.wrap(page.text))
            )
            layer = Layer((Block(lines, box),), Source.OCR)
            page.layers.create(content=pack(layer), source=layer.source.value, is_in_use=True)
            Page.objects.filter(pk=page.pk).update(text=layer.text)


if __name__ == "__main__":
    main()
