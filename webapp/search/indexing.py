"""Writes the `Words` and `PageWords` that the database's full-text index follows by itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise, takewhile
from operator import eq, itemgetter
from typing import Any

from django.apps import apps as current_apps
from django.apps.registry import Apps
from django.db import connection
from django.db.models import Model

from webapp.batching import BATCH, batches
from webapp.search import shelfmarks
from webapp.search.models import PAGE_KEYS, PageWords, Words
from webapp.search.words import (
    APART,
    broken_over_foot,
    endings_of,
    indexed,
    vocabulary_of,
    words_in_order,
)

# The fields of a document that a search looks in, besides the text.
NAMING_FIELDS = (
    *("name", "title", "authors", "year", "catalogue_id", "group", "path"),
    *("imprint", "identifiers", "other_ids"),
)
# Only a path or a list of authors far beyond reason is longer.
FIELD_CHARACTERS = 10_000
# PostgreSQL's tsvector holds less than a megabyte.
PART_BYTES = 500_000
# Pages of SQLite's index, of 4 kB each, that are rewritten while other writers wait.
MERGED_A_STEP = 500


def index_names(document_ids: Sequence[int], apps: Apps = current_apps) -> None:
    documents = apps.get_model("documents", "Document")._base_manager
    # An early migration's documents lack the later fields.
    fields = [name for name in NAMING_FIELDS if hasattr(documents.model, name)]
    for batch in batches(document_ids):
        now = documents.filter(pk__in=batch).values("pk", *fields)
        store_names(Words.NAMES, {row.pop("pk"): row for row in now}, apps)


def store_names(
    part: int, names: Mapping[int, Mapping[str, str | int | None]], apps: Apps = current_apps
) -> None:
    """For a batch of documents, by id: their fields, with a name, a title and a catalogue id."""
    stored = apps.get_model("search", "Words")._base_manager
    unchanged = set(stored.filter(document__in=names, part=part).values_list("document", "words"))
    stored.bulk_create(
        [
            stored.model(document_id=pk, part=part, words=words)
            for pk, words in zip(names, map(_naming_words, names.values()), strict=True)
            if (pk, words) not in unchanged
        ],
        update_conflicts=True,
        unique_fields=["document", "part"],
        update_fields=["words"],
    )


def text_of_field(value: str | int | None) -> str:
    return "" if value is None else str(value)[:FIELD_CHARACTERS]


def _naming_words(fields: Mapping[str, str | int | None]) -> str:
    texts = {name: text_of_field(value) for name, value in fields.items()}
    endings = endings_of(words_in_order(texts["name"]))
    worded = [indexed(text, endings if name == "name" else ()) for name, text in texts.items()]
    entries = shelfmarks.entries_of(texts["catalogue_id"]) + shelfmarks.titles_of(texts)
    return APART.join([*filter(None, worded), f" {' '.join(entries)} "])


def page_words(text: str, next_page: str) -> str:
    return indexed(text, (word for _, _, word in broken_over_foot(text, next_page)))


def words_of_pages(texts: Iterable[str]) -> dict[int, str]:
    """By number, given all in order. A long book takes seconds, so keep it out of transactions."""
    return {number: page_words(*two) for number, two in enumerate(pairwise([*texts, ""]), 1)}


def index_document(document_id: int, pages: Mapping[int, str], apps: Apps = current_apps) -> None:
    """Of one that has no pages in the index yet."""
    rows, parts = (apps.get_model("search", name) for name in ("PageWords", "Words"))
    _add_pages(rows, document_id, pages)
    lines = enumerate(parts_of(vocabulary_of("".join(pages.values()))), 1)
    parts._base_manager.bulk_create(
        parts(document_id=document_id, part=n, words=one) for n, one in lines
    )


def index_pages(document_id: int, pages: Mapping[int, str]) -> None:
    """Give these pages other words. The caller has locked the document."""
    own, lost = PageWords.objects.filter(document=document_id), set()
    for batch in batches([document_id * PAGE_KEYS + number for number in pages]):
        before = PageWords.objects.filter(pk__in=batch)
        lost |= vocabulary_of("".join(before.values_list("words", flat=True)))
        before.delete()
    _add_pages(PageWords, document_id, pages)
    gained = vocabulary_of("".join(pages.values()))
    stored = Words.objects.filter(document=document_id).order_by("part")
    stored = stored.filter(part__gt=Words.NAMES, part__lt=Words.SHOWN)
    lines = list(stored.values_list("words", flat=True))
    if lost <= gained:
        # As when a scan is read: only the last part need change.
        gained -= vocabulary_of("".join(lines))
        wanted = [*lines[:-1], *parts_of(gained | vocabulary_of("".join(lines[-1:])))]
    else:
        each = map(vocabulary_of, own.values_list("words", flat=True).iterator(BATCH))
        wanted = list(parts_of({word for words in each for word in words}))
    kept = len(list(takewhile(bool, map(eq, lines, wanted))))
    stored.filter(part__gt=kept).delete()
    changed = list(enumerate(wanted, 1))[kept : Words.SHOWN - 1]
    Words.objects.bulk_create(
        Words(document_id=document_id, part=n, words=one) for n, one in changed
    )


def _add_pages(model: Any, document_id: int, pages: Mapping[int, str]) -> None:
    rows = [
        model(key=document_id * PAGE_KEYS + number, document_id=document_id, words=words)
        for number, words in pages.items()
        if words
    ]
    model._base_manager.bulk_create(rows, batch_size=100)


def parts_of(vocabulary: set[str]) -> Iterator[str]:
    line: list[str] = []
    size = count = 0
    for word in sorted(vocabulary):
        if size >= PART_BYTES:
            yield f" {' '.join(line)} "
            line, size, count = [], 0, count + 1
            if count == Words.SHOWN - 1:
                return
        line.append(word)
        size += len(word.encode()) + 1
    if line:
        yield f" {' '.join(line)} "


def fill(apps: Apps = current_apps) -> None:
    """Index every document anew, but for `Words.SHOWN`. A migration gives its own `apps`."""
    documents, pages = (
        apps.get_model("documents", one)._base_manager for one in ("Document", "Page")
    )
    apps.get_model("search", "Words")._base_manager.exclude(part=Words.SHOWN).delete()
    apps.get_model("search", "PageWords")._base_manager.all().delete()
    for batch in batches(list(documents.order_by("pk").values_list("pk", flat=True))):
        index_names(batch, apps)
        texts = pages.filter(document__in=batch).order_by("document_id", "number")
        for pk, own in groupby(
            texts.values_list("document", "text").iterator(BATCH), itemgetter(0)
        ):
            index_document(pk, words_of_pages(map(itemgetter(1), own)), apps)


def drop_deleted_words(*models: type[Model]) -> None:
    """SQLite's index only notes a deletion, until its segments are merged. This merges them all."""
    if connection.vendor == "sqlite":
        for model in models or (Words, PageWords):
            _merge(f"{model._meta.db_table}_index")


def _merge(index: str) -> None:
    # A negative number begins such a merge, and a positive one goes on with it.
    pages = -MERGED_A_STEP
    with connection.cursor() as cursor:
        while True:
            before = connection.connection.total_changes
            cursor.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', %s)", [pages])
            # The command counts as one change, even when it finds nothing to do.
            if connection.connection.total_changes - before < 2:
                return
            pages = MERGED_A_STEP
