"""Fills a site with a large generated collection, for the other site benchmarks.

    PRESSMARK_DATA=/tmp/large .venv/bin/python -m benchmarks.site_seed [--documents 100000]

One generated page is uploaded and analysed for real. The database then copies its rows, with
varied names and scores, so that they are as wide as real ones. Only that page has a file.

It takes about 3 minutes and 13 GB of disk. Set DATABASE_URL as well to fill an empty PostgreSQL.
"""

import io
import math
import os
import uuid
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click
import pymupdf

if TYPE_CHECKING:
    from django.db.models import Model

    from webapp.accounts.models import User
    from webapp.collections.models import Collection

READER = "benchmark"
SENTENCE = "The harbour board met again to hear what the engineer had found beneath the old pier."
# About the 1,900 characters that a real page has.
LINES = 22
LONG_BOOK_PAGES = 1010


@click.command(help=__doc__)
@click.option("--documents", default=100_000, help="They have ten pages on average.")
def main(documents: int) -> None:
    open_large_site()
    from webapp.accounts.people import add_person
    from webapp.runs.site_storage import mark_storage

    mark_storage()
    reader = add_person(READER, is_admin=False)
    collection = start_collection(reader)
    grow(collection, documents)
    click.echo(f"Collection {collection.pk} belongs to “{READER}”.")


def open_large_site() -> None:
    if "PRESSMARK_DATA" not in os.environ:
        raise click.UsageError("Set PRESSMARK_DATA to a folder for the benchmark's site.")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    from webapp.cli.site import open_site

    open_site()


def reader_and_collection() -> tuple["User", "Collection"]:
    from webapp.accounts.people import person_named
    from webapp.collections.access import collections_of

    reader = person_named(READER)
    return reader, collections_of(reader).earliest("pk")


def one_page_pdf(title: str) -> bytes:
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text((72, 90), title, fontsize=22)
        page.insert_text((72, 140), "\n".join([SENTENCE] * LINES), fontsize=11, lineheight=2.2)
        page.draw_line((72, 720), (200, 720))
        page.insert_text((72, 735), f"1) {SENTENCE}\n2) See the minutes for May.", fontsize=8)
        return pdf.tobytes()


def start_collection(owner: "User") -> "Collection":
    """A collection whose one document has been through every analysis, and been reviewed."""
    from engine.sandbox import Sandbox
    from webapp.collections.sharing import create_collection
    from webapp.intake import uploads
    from webapp.labels.changes import review
    from webapp.labels.labellings import labelling_for
    from webapp.runs.models import Worker
    from webapp.runs.worker import work_on

    collection = create_collection("Generated", owner)
    upload = uploads.open_upload(collection, owner)
    content = io.BytesIO(one_page_pdf("Report on the Old Pier"))
    uploads.receive(collection, owner, content, "report.pdf", upload=upload)
    uploads.close_upload(upload)
    worker = Worker.objects.create(cluster=uuid.uuid4(), host="seed", pid=os.getpid())
    with Sandbox() as sandbox:
        work_on(upload.run_id, worker, sandbox, for_s=math.inf)
    worker.delete()
    page = collection.documents.get().pages.get()
    review(collection, labelling_for("pages"), {page.pk: {"table": []}}, by=owner)
    return collection


def grow(collection: "Collection", count: int) -> None:
    """Add `count` documents, each with its pages, results, file, labels and items of a run."""
    from django.db import connection, transaction

    from webapp.documents.models import Document
    from webapp.pages.tallies import recount
    from webapp.ui.statistics import refresh_statistics

    last = Document.objects.latest("pk").pk
    added = _added_since(last)
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA cache_size = -1000000")
        add_documents(collection, last, count)
        _add_pages(collection, last, added)
        _add_history(collection, added)
        _add_findings(collection, added)
        _add_text(collection, last, added)
        recount(list(collection.documents.values_list("pk", flat=True)))
        _add_estimates(collection, last)
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        # As autovacuum would have by now.
        connection.cursor().execute("VACUUM ANALYZE")
    refresh_statistics()


def _added_since(last: int) -> str:
    return (
        f"SELECT id AS n, name, path, sha256, page_count FROM documents_document WHERE id > {last}"
    )


def add_documents(collection: "Collection", last: int, count: int) -> None:
    """With their genres and records, which are fresh, since the text's digest is copied too."""
    document, added = collection.documents.earliest("pk"), _added_since(last)
    subject = _one_of(["harbour", "mine", "parish", "école", "railway", "नदी", "school"], "n")
    name = f"{subject} || '-' || (n * 7919 % 1000003) || '.pdf'"
    columns = {
        "name": name,
        "path": f"'deposit/shelf-' || (n / 500) || '/' || {name}",
        "title": f"'Annual report of the ' || {subject} || ', part ' || (n * 31 % 9973)",
        "authors": "'A. Writer ' || (n % 5000)",
        "sha256": f"substr(n || '-{document.sha256}', 1, 64)",
        "page_count": f"CASE WHEN n % 1000 = 0 THEN {LONG_BOOK_PAGES} ELSE 1 + n % 17 END",
        "catalogue_id": "'MS ' || (n / 100) || '/' || (n % 100)",
        "uuid": _uuid("n"),
        "year": "1700 + n * 13 % 300",
    }
    _copy(document, _numbers(last + 1, last + count), columns)
    outcome = _one_of(["added"] * 19 + ["duplicate"], "n")
    columns = {"document_id": "n", "path": "s.path", "sha256": "s.sha256", "outcome": outcome}
    _copy(document.files.get(), added, columns)
    _add_results(collection, added)


def _uuid(number: str) -> str:
    from django.db import connection

    is_sqlite = connection.vendor == "sqlite"
    return f"printf('%032x', {number})" if is_sqlite else "gen_random_uuid()"


def _add_pages(collection: "Collection", last: int, added: str) -> None:
    from webapp.pages.models import PageResult

    page = collection.documents.earliest("pk").pages.get()
    # Two ranges, since most documents are short.
    for condition, longest in (("<= 17", 17), ("> 17", LONG_BOOK_PAGES)):
        pages = (
            f"SELECT d.n, p.n AS number FROM ({added}) d CROSS JOIN ({_numbers(1, longest)}) p "
            f"WHERE d.page_count {condition} AND p.n <= d.page_count"
        )
        _copy(page, pages, {"document_id": "n", "number": "s.number"})
    # A quarter of the pages have footnotes, and an eighth a table.
    footnote, table = (
        f"round({_chance(p, 'id')} * {_chance(q, 'id')}, 4)" for p, q in ((7919, 7919), (613, 4001))
    )
    scored = (
        f"SELECT id AS n, document_id, number, {footnote} AS f, {table} AS t "
        f"FROM documents_page WHERE document_id > {last}"
    )
    columns = {
        "page_id": "n",
        "document_id": "s.document_id",
        "number": "s.number",
        "footnote": "f >= 0.5",
        "table": "t >= 0.5",
        "footnote_confidence": "f",
        "table_confidence": "t",
        "certainty": "0.5 + abs(CASE WHEN abs(f - 0.5) < abs(t - 0.5) THEN f ELSE t END - 0.5)",
        "origin": _one_of(["reviewed", "imported"], "n", among=50, otherwise="predicted"),
        "table_given": "CASE WHEN n % 50 < 2 THEN t >= 0.5 END",
    }
    _copy(PageResult.objects.get(page=page), scored, columns)


def _add_text(collection: "Collection", last: int, added: str) -> None:
    """Every page has the same. site_search.py makes pages that differ."""
    from webapp.search.indexing import index_names
    from webapp.search.models import PAGE_KEYS, PageWords, Words

    document = collection.documents.earliest("pk")
    index_names(list(collection.documents.filter(pk__gt=last).values_list("pk", flat=True)))
    _copy(Words.objects.get(document=document, part=1), added, {"document_id": "n"})
    pages = f"SELECT id AS n, document_id, number FROM documents_page WHERE document_id > {last}"
    _copy(document.pages.get().layers.get(), pages, {"page_id": "n"})
    columns = {"key": f"s.document_id * {PAGE_KEYS} + s.number", "document_id": "s.document_id"}
    _copy(PageWords.objects.get(document=document), f"{pages} ORDER BY 2, 3", columns)


def _add_estimates(collection: "Collection", last: int) -> None:
    """As if every page were OCR. A fifth of them are poor, and one in fifty is not judged."""
    from webapp.audit.keeping_up import recipe_of
    from webapp.audit.models import PageQuality, VolumeQuality
    from webapp.audit.tallies import recount

    page, recipe = collection.documents.earliest("pk").pages.get(), recipe_of(collection)
    own = {"collection": collection, "document": page.document, "number": 1, "recipe": recipe}
    own |= {"layer": page.layers.get(), "characters": 1900, "is_divided": True}
    lines = [[86, 1.25, [0, 2]]] * len(page.layers.get().unpacked().lines)
    quality, _ = PageQuality.objects.get_or_create(page=page, defaults=own | {"lines": lines})
    chance = _chance(7919, "p.id")
    rated = (
        "SELECT p.id AS n, p.document_id, p.number, l.id AS layer, "
        f"CASE WHEN p.id % 50 > 0 THEN 0.1 * {chance} * {chance} * {chance} END AS cer "
        "FROM documents_page p JOIN text_textlayer l ON l.page_id = p.id "
        f"WHERE p.document_id > {last}"
    )
    columns = {
        **{"page_id": "n", "document_id": "s.document_id", "number": "s.number"},
        **{"layer_id": "s.layer", "cer": "s.cer", "low": "s.cer / 2", "high": "s.cer * 2"},
        "reason": "CASE WHEN s.cer IS NULL THEN 'Too little text' ELSE '' END",
        "language": _one_of(["eng", "deu", "hin"], "s.document_id"),
        "engine": _one_of(["Tesseract 5", "FineReader 11"], "s.document_id"),
    }
    _copy(quality, rated, columns)
    recount(list(collection.documents.values_list("pk", flat=True)))
    VolumeQuality.objects.filter(collection=collection).update(planned=recipe)


def _add_results(collection: "Collection", added: str) -> None:
    from webapp.genre.vocabulary import genres_of

    document = collection.documents.earliest("pk")
    confidence = _chance(7919, "n")
    shared = {"document_id": "n", "confidence": confidence, "needs_review": f"{confidence} < 0.3"}
    genre = _one_of(list(genres_of(collection)), "n")
    origin = _one_of(["reviewed", "imported"], "n", among=50, otherwise="predicted")
    columns = {"genre": genre, "predicted": genre, "origin": origin}
    _copy(document.genre_result, added, shared | columns)
    _copy(document.genre_features, added, {"document_id": "n"})
    other_inputs = document.record.inputs.removesuffix(document.genre_result.genre)
    _copy(
        document.record,
        added,
        shared
        | {
            "is_confirmed": "n % 50 = 0",
            "doubtful_values": f"CASE WHEN {confidence} < 0.3 THEN 1 ELSE 0 END",
            # A record is stale unless it was made for the genre that its document has.
            "inputs": f"'{other_inputs}' || {genre}",
        },
    )


def _add_findings(collection: "Collection", added: str) -> None:
    """One for every fifth document. A tenth of them have been accepted."""
    document, upload = collection.documents.earliest("pk"), collection.uploads.earliest("pk")
    own = {"upload": upload, "kind": "missing", "path": document.path, "message": "Send it."}
    finding, _ = collection.findings.get_or_create(document=document, defaults=own)
    columns = {
        **{"document_id": "n", "path": "s.path", "key": "s.sha256"},
        "kind": _one_of(["missing", "checksum", "unlisted"], "n"),
        "state": _one_of(["accepted"], "n", among=50, otherwise="open"),
    }
    _copy(finding, f"{added} AND id % 5 = 0", columns)


def _add_history(collection: "Collection", added: str) -> None:
    from webapp.runs.models import Item

    for item in Item.objects.filter(stage__run__collection=collection, label__startswith="report"):
        _copy(item, added, {"label": "s.name"})
    change = collection.label_changes.earliest("pk")
    analysis = _one_of(["pages", "genre", "records"], "n")
    _copy(change, f"{added} AND id % 2 = 0", {"analysis": analysis, "summary": "s.name"})
    first_pages = f"SELECT p.id AS n FROM ({added}) d JOIN documents_page p ON p.document_id = d.n"
    _copy(change.labels.earliest("pk"), f"{first_pages} AND p.number = 1", {"page_id": "n"})


def _copy(row: "Model", source: str, changed: Mapping[str, str]) -> None:
    """Insert a copy of `row` for each row `s` of the query, with these columns as SQL says."""
    from django.db import connection

    meta: Any = row._meta
    kept = [field.column for field in meta.concrete_fields if not field.primary_key]
    values = {column: f'original."{column}"' for column in kept} | dict(changed)
    names = ", ".join(f'"{column}"' for column in values)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {meta.db_table} ({names}) SELECT {', '.join(values.values())} "
            f"FROM (SELECT * FROM {meta.db_table} WHERE {meta.pk.column} = {row.pk} LIMIT 1) "
            f"original CROSS JOIN ({source}) s"
        )


def _numbers(first: int, last: int) -> str:
    return (
        f"WITH RECURSIVE counted(n) AS (SELECT CAST({first} AS bigint) UNION ALL "
        f"SELECT n + 1 FROM counted WHERE n < {last}) SELECT n FROM counted"
    )


def _chance(prime: int, number: str) -> str:
    """From 0 to 1, and unrelated to the order of rows."""
    return f"({number} * {prime} % 10007 / 10007.0)"


def _one_of(texts: list[str], number: str, among: int = 0, otherwise: str = "") -> str:
    cases = " ".join(f"WHEN {index} THEN '{text}'" for index, text in enumerate(texts))
    return f"CASE {number} % {among or len(texts)} {cases} ELSE '{otherwise}' END"


if __name__ == "__main__":
    main()
