"""Stores pages' layers, and keeps all that follows from them: the text in use, and the index."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from django.db import transaction
from django.db.models import QuerySet

from engine.errors import InputError
from engine.reading.names import suffix
from engine.text.choice import choose
from engine.text.documents import FRONT_PAGES, DocumentText, PageText, is_scanned, key_pages
from engine.text.layer import Layer, Source
from engine.text.packing import Packed
from webapp.batching import batches
from webapp.documents.freshness import recheck
from webapp.documents.models import Document, Page, note_revision
from webapp.parts import analyses
from webapp.search.indexing import index_pages, page_words
from webapp.text.models import TextLayer, UnreadPage


@dataclass(frozen=True)
class NewLayer:
    page_id: int
    packed: Packed
    # Of the file that it was read from.
    sha256: str | None = None
    file_name: str = ""
    # For a rereading: the id of the layer that it was compared with, and the outcome.
    compared_with: int | None = None
    is_better: bool = False

    def row(self, **flags: bool) -> TextLayer:
        packed = self.packed
        return TextLayer(
            page_id=self.page_id,
            content=packed.content,
            source=packed.source.value,
            language=packed.language,
            original_id=self.sha256,
            file_name=self.file_name,
            is_rereading=self.compared_with is not None,
            compared_with_id=self.compared_with,
            is_better=self.is_better,
            **flags,
        )


def lock(document: Document) -> Document:
    """As it is now. Raises Document.DoesNotExist if it has been deleted."""
    documents = Document.objects.select_for_update(no_key=True)
    return documents.get(pk=document.pk, collection=document.collection_id)


def rows_by_page(pages: Iterable[Page]) -> dict[int, list[TextLayer]]:
    rows = defaultdict(list)
    for row in TextLayer.objects.filter(page__in=[page.pk for page in pages]):
        rows[row.page_id].append(row)
    return rows


def page_text(page: Page, rows: Sequence[TextLayer]) -> PageText:
    layers = tuple(row.layer for row in rows if not row.is_rereading)
    chosen = next((row.layer for row in rows if row.is_chosen), None)
    return PageText(page.size, layers, chosen, page.has_image, _better(rows, layers))


def _better(rows: Sequence[TextLayer], layers: Sequence[Layer]) -> Layer | None:
    """The latest rereading that beat the layer which would otherwise be in use."""
    if not (winners := {row.compared_with_id: row.layer for row in rows if row.is_better}):
        return None
    usual = choose(layers)
    return next((winners.get(row.pk) for row in rows if row.layer is usual), None)


def stored_text(
    document: Document, indexes: Iterable[int], *, with_words: bool = True
) -> DocumentText:
    """Only a PDF's own type can do without words: those of OCR tell how legible a line is."""
    pages = list(document.pages.filter(number__in=[i + 1 for i in indexes]).defer("text"))
    rows = rows_by_page(pages)
    for row in chain.from_iterable(rows.values()):
        row.layer = row.unpacked(with_words=with_words or row.source != Source.PDF)
    texts = {page.number - 1: page_text(page, rows[page.pk]) for page in pages}
    return DocumentText(document.page_count, texts)


def layers_in_use(pages: Iterable[Page]) -> dict[int, Layer]:
    rows = TextLayer.objects.filter(page__in=[page.pk for page in pages], is_in_use=True)
    return {row.page_id: row.unpacked() for row in rows}


def begin_pages(
    document: Document,
    pages: Sequence[Page],
    own: Sequence[Packed | None],
    *,
    is_urgent: bool = True,
) -> None:
    """For pages that have no layers yet, given each one's own. Their `text` is the caller's."""
    pairs = list(zip(pages, own, strict=True))
    layers = [NewLayer(page.pk, packed).row(is_in_use=True) for page, packed in pairs if packed]
    TextLayer.objects.bulk_create(layers, batch_size=200)
    unread = [page for page, packed in pairs if page.has_image and (packed is None or packed.gap)]
    UnreadPage.objects.bulk_create(
        [UnreadPage(page=page, collection_id=document.collection_id) for page in unread],
        batch_size=500,
    )
    note_changes(
        document,
        may_await=document.awaits_opening or any(page.number <= FRONT_PAGES for page in unread),
        is_urgent=is_urgent,
    )


def add_layers(document: Document, new: Sequence[NewLayer], *, are_chosen: bool = False) -> None:
    """The caller has locked the document."""
    store_layers(new, are_chosen=are_chosen)
    is_ocr = all(one.packed.source == Source.OCR for one in new)
    settle(document, [one.page_id for one in new], is_urgent=not is_ocr)


def store_layers(new: Sequence[NewLayer], *, are_chosen: bool) -> None:
    """The caller has locked the document, and will `settle` the pages in the same transaction."""
    if are_chosen:
        for batch in batches([one.page_id for one in new]):
            TextLayer.objects.filter(page__in=batch).update(is_chosen=False)
    rows = [one.row(is_chosen=are_chosen) for one in new]
    TextLayer.objects.bulk_create(rows, batch_size=200)


@transaction.atomic
def choose_layer(page: Page, layer_id: int | None, *, for_all_pages: bool) -> int:
    """Or, for None, leave the choice to Pressmark again. Returns the number of pages."""
    document = lock(page.document)
    pages = document.pages.all() if for_all_pages else document.pages.filter(pk=page.pk)
    layers, chosen = TextLayer.objects.filter(page__in=pages), {}
    if layer_id is not None:
        if not (layer := page.layers.defer("content").filter(pk=layer_id).first()):
            raise InputError("This page has no such layer of text.")
        chosen = _alike(layers, layer) | {page.pk: layer.pk}
    before = layers.filter(is_chosen=True).values_list("page", flat=True)
    if not (page_ids := list(chosen or set(before))):
        return 0
    for batch in batches(page_ids):
        TextLayer.objects.filter(page__in=batch).update(is_chosen=False)
        ids = [chosen[pk] for pk in batch if pk in chosen]
        TextLayer.objects.filter(pk__in=ids).update(is_chosen=True)
    settle(document, page_ids)
    return len(page_ids)


def _alike(layers: QuerySet[TextLayer], layer: TextLayer) -> dict[int, int]:
    """By page, its latest with text from the same source, and for files, the same ending."""
    rows = layers.filter(source=layer.source, file_name__iendswith=suffix(layer.file_name))
    alike = ((row, row.unpacked()) for row in rows.iterator(chunk_size=200))
    return {row.page_id: row.pk for row, one in alike if not (one.is_empty or one.missing_language)}


def settle(document: Document, page_ids: Sequence[int], *, is_urgent: bool = True) -> None:
    changed: list[int] = []
    switched: list[Page] = []
    for batch in batches(page_ids):
        pages = list(Page.objects.filter(pk__in=batch))
        rows = rows_by_page(pages)
        texts = {page: _judged(page, rows[page.pk]) for page in pages}
        _note_unread(document, texts)
        flags: dict[bool, list[int]] = defaultdict(list)
        for page, text in texts.items():
            wrong = [row for row in rows[page.pk] if row.is_in_use != (row.layer is text.layer)]
            for row in wrong:
                flags[not row.is_in_use].append(row.pk)
            if is_changed := page.text != text.layer.text:
                Page.objects.filter(pk=page.pk).update(text=text.layer.text)
                changed.append(page.number)
            # A page whose only layer was withdrawn has none in use, before as after.
            if is_changed or wrong:
                switched.append(page)
        for is_in_use, ids in flags.items():
            TextLayer.objects.filter(pk__in=ids).update(is_in_use=is_in_use)
    if changed:
        reindex(document, changed)
        has_text = document.pages.exclude(text="").exists()
        Document.objects.filter(pk=document.pk).update(has_text=has_text)
    note_changes(document, may_await=document.awaits_opening, is_urgent=is_urgent)
    if switched:
        note_revision([document.pk])
    for analysis in analyses():
        if switched and analysis.text_changed:
            analysis.text_changed(document, switched)


def _judged(page: Page, rows: Sequence[TextLayer]) -> PageText:
    """Words matter only in choosing between layers."""
    for row in rows:
        row.layer = row.unpacked(with_words=len(rows) > 1)
    return page_text(page, rows)


def _note_unread(document: Document, texts: Mapping[Page, PageText]) -> None:
    due = {page.pk: text for page, text in texts.items() if text.needs_ocr or text.missing_language}
    UnreadPage.objects.filter(page__in=[page.pk for page in texts if page.pk not in due]).delete()
    UnreadPage.objects.bulk_create(
        [
            UnreadPage(
                pk=pk, collection_id=document.collection_id, missing_language=one.missing_language
            )
            for pk, one in due.items()
        ],
        update_conflicts=True,
        unique_fields=["page"],
        update_fields=["collection", "missing_language", "given_to"],
    )


def reindex(document: Document, numbers: Sequence[int]) -> None:
    """With the pages before them, whose last words may end on these."""
    wanted = sorted({*numbers, *(number - 1 for number in numbers)} - {0})
    words: dict[int, str] = {}
    for batch in batches(wanted):
        pages = document.pages.filter(number__in={*batch, *(number + 1 for number in batch)})
        texts: Mapping[int, str] = dict(pages.values_list("number", "text"))
        words |= {n: page_words(texts.get(n, ""), texts.get(n + 1, "")) for n in batch}
    index_pages(document.pk, words)


def note_changes(document: Document, *, may_await: bool, is_urgent: bool = True) -> None:
    """Bring the digest of what analyses read up to date, and have their results looked at."""
    numbers = [index + 1 for index in key_pages(document.page_count)]
    layers = TextLayer.objects.filter(page__document=document, page__number__in=numbers)
    state = document.sha256, list(layers.values_list("pk", "is_in_use", "is_chosen"))
    digest = hashlib.blake2b(repr(state).encode(), digest_size=8).hexdigest()
    awaits = may_await and _is_unread_scan(document)
    if (digest, awaits) == (document.text_digest, document.awaits_opening):
        return
    document.text_digest, document.awaits_opening = digest, awaits
    Document.objects.filter(pk=document.pk).update(text_digest=digest, awaits_opening=awaits)
    recheck([document.pk], is_urgent=is_urgent)


def _is_unread_scan(document: Document) -> bool:
    unread = UnreadPage.objects.filter(page__document=document, page__number__lte=FRONT_PAGES)
    return unread.exists() and is_scanned(stored_text(document, range(FRONT_PAGES)))
