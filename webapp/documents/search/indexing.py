"""Writes each document's `Words`, which the database's full-text index follows by itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.db import connection

from webapp.batching import BATCH, batches
from webapp.documents.models import NAMING_FIELDS, Document, Words
from webapp.documents.search import shelfmarks
from webapp.documents.search.words import unbroken, words_of, words_of_file_name

# PostgreSQL's tsvector holds less than a megabyte.
PART_BYTES = 500_000
# Pages of SQLite's index, of 4 kB each, that are rewritten while other writers wait.
MERGED_A_STEP = 500


def index_names(document_ids: Sequence[int], apps: Apps = current_apps) -> None:
    documents, stored = (_rows(apps, name) for name in ("Document", "Words"))
    # An early migration's model may lack a field that is searched today.
    fields = [one.name for one in documents.model._meta.fields if one.name in NAMING_FIELDS]
    for batch in batches(document_ids):
        before = stored.filter(document__in=batch, part=Words.NAMES)
        unchanged = set(before.values_list("document", "words"))
        now = documents.filter(pk__in=batch).values("pk", *fields)
        stored.bulk_create(
            [
                stored.model(document_id=pk, part=Words.NAMES, words=words)
                for pk, words in ((row.pop("pk"), _line(_naming_words(row))) for row in now)
                if (pk, words) not in unchanged
            ],
            update_conflicts=True,
            unique_fields=["document", "part"],
            update_fields=["words"],
        )


def words_of_text(texts: Iterable[str]) -> list[Words]:
    """Of each page in order. Call this outside a transaction: a long book takes seconds."""
    return list(_text_rows(Words, None, texts))


def index_text(document: Document, words: Sequence[Words]) -> None:
    for part in words:
        part.document = document
    Words.objects.bulk_create(words, batch_size=10)


def fill(apps: Apps = current_apps) -> None:
    """Index every document anew. A migration gives its own `apps`."""
    documents, pages, stored = (_rows(apps, name) for name in ("Document", "Page", "Words"))
    stored.all().delete()
    ids = list(documents.order_by("pk").values_list("pk", flat=True))
    for batch in batches(ids):
        index_names(batch, apps)
        texts = pages.filter(document__in=batch).order_by("document_id", "number")
        by_document = groupby(texts.values_list("document", "text").iterator(BATCH), itemgetter(0))
        rows = (
            row
            for pk, own in by_document
            for row in _text_rows(stored.model, pk, map(itemgetter(1), own))
        )
        while some := list(islice(rows, 100)):
            stored.bulk_create(some)


def drop_deleted_words() -> None:
    """SQLite's index only notes a deletion, until its segments are merged. This merges them all."""
    if connection.vendor != "sqlite":
        return
    # A negative number begins such a merge, and a positive one goes on with it.
    pages = -MERGED_A_STEP
    with connection.cursor() as cursor:
        while True:
            before = connection.connection.total_changes
            cursor.execute(
                "INSERT INTO documents_search (documents_search, rank) VALUES ('merge', %s)",
                [pages],
            )
            # The command counts as one change, even when it finds nothing to do.
            if connection.connection.total_changes - before < 2:
                return
            pages = MERGED_A_STEP


def text_of_field(value: str | int | None) -> str:
    return "" if value is None else str(value)


def words_of_field(name: str, text: str) -> list[str]:
    return words_of_file_name(text) if name == "name" else words_of(text)


def _rows(apps: Apps, model_name: str) -> Any:
    return apps.get_model("documents", model_name)._base_manager


def _naming_words(fields: Mapping[str, str | int | None]) -> Iterable[str]:
    texts = {name: text_of_field(value) for name, value in fields.items()}
    words = (word for name, text in texts.items() for word in words_of_field(name, text))
    entries = shelfmarks.entries_of(texts["catalogue_id"])
    # Only a path or a list of authors far beyond reason would not fit in one part.
    return islice(dict.fromkeys(chain(entries, words)), PART_BYTES // 200)


def _text_rows(model: Any, document_id: int | None, texts: Iterable[str]) -> Iterator[Any]:
    for part, (first_page, lines) in zip(range(1, Words.PARTS), _parts(texts), strict=False):
        if any(lines):
            words = "\n".join(map(_line, lines))
            yield model(document_id=document_id, part=part, first_page=first_page, words=words)


def _parts(texts: Iterable[str]) -> Iterator[tuple[int, list[list[str]]]]:
    """Each part's first page, and the new words of that page and those after it."""
    first_page, size = 1, 0
    lines: list[list[str]] = []
    for number, words in enumerate(_new_words(texts), 1):
        lines.append([])
        for word in words:
            if size >= PART_BYTES:
                yield first_page, lines
                first_page, size, lines = number, 0, [[]]
            lines[-1].append(word)
            size += len(word.encode()) + 1
    yield first_page, lines


def _new_words(texts: Iterable[str]) -> Iterator[list[str]]:
    """For each page, the words that no earlier one has."""
    known_pieces: set[str] = set()
    known_words: set[str] = set()
    for text in texts:
        # Splitting is much quicker than folding, and most of a page has been seen before.
        pieces = set(unbroken(text).split()) - known_pieces
        words = set(words_of(" ".join(pieces))) - known_words if pieces else set()
        known_pieces |= pieces
        known_words |= words
        yield sorted(words)


def _line(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
