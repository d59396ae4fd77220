"""Gives a task a document's text, having read by OCR whatever of it the task needs.

What is read is stored at once, in a transaction of its own, so it is kept whatever becomes of the
task. Two workers may read one page, and only the first stores it.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from engine.text import documents
from engine.text.documents import DocumentText, key_pages
from engine.text.layer import Source
from engine.text.packing import Packed
from engine.text.scans import ScanReader
from engine.text.tesseract import NOT_INSTALLED
from webapp.collections.models import Collection, OcrPages
from webapp.collections.options import installed_tesseract
from webapp.documents.models import Document, Page, original_path
from webapp.runs.tasks import Workbench
from webapp.text import layers
from webapp.text.layers import NewLayer
from webapp.text.models import TextLayer, UnreadPage

SWITCHED_OFF = "OCR is switched off in this collection's settings"


def obstacle_to_ocr(collection: Collection) -> str:
    tesseract = installed_tesseract()
    if not (tesseract and tesseract.languages):
        return NOT_INSTALLED
    return SWITCHED_OFF if collection.ocr_pages == OcrPages.NONE else ""


def readable_pages(collection: Collection) -> QuerySet[UnreadPage]:
    """Those of its unread pages for which nothing is missing."""
    tesseract = installed_tesseract()
    if tesseract is None or obstacle_to_ocr(collection):
        return UnreadPage.objects.none()
    is_ready = Q(missing_language="") | Q(missing_language__in=tesseract.languages)
    return UnreadPage.objects.filter(is_ready, collection=collection)


def text_of(document: Document, workbench: Workbench) -> DocumentText:
    """The pages that an analysis of the whole document reads."""
    prepare(document, workbench)
    return _with_obstacle(document, key_pages(document.page_count), with_words=False)


def whole_text(document: Document, indexes: Sequence[int], workbench: Workbench) -> DocumentText:
    """These pages, none of them left for the background."""
    prepare(document, workbench)
    wanted = readable_pages(document.collection).filter(page__number__in=[i + 1 for i in indexes])
    for page in document.pages.filter(unread__in=wanted).defer("text"):
        store_ocr(document, {page.pk: read_page(page, workbench)})
    return _with_obstacle(document, indexes, with_words=True)


def _with_obstacle(document: Document, indexes: Sequence[int], *, with_words: bool) -> DocumentText:
    text = layers.stored_text(document, indexes, with_words=with_words)
    text.obstacle = obstacle_to_ocr(document.collection)
    return text


def prepare(document: Document, workbench: Workbench) -> None:
    ensure_layers(document, workbench)
    if document.awaits_opening and not obstacle_to_ocr(document.collection):
        _read_opening(document, workbench)


def ensure_layers(document: Document, workbench: Workbench) -> None:
    """A document that release 0.1.0 took in has none at first."""
    if document.text_digest:
        return
    is_pdf, path = document.format == "PDF", original_path(document.sha256)
    own = workbench.call(documents.pack_own_layers, path) if is_pdf else []
    with transaction.atomic():
        if not (now := layers.lock(document)).text_digest:
            pages = list(now.pages.all())
            changed = [
                (page, packed)
                for page, packed in zip(pages, own, strict=is_pdf)
                if page.text != packed.text
            ]
            for page, packed in changed:
                Page.objects.filter(pk=page.pk).update(text=packed.text)
            if changed:
                layers.reindex(now, [page.number for page, _ in changed])
            layers.begin_pages(now, pages, own or [None] * len(pages), is_urgent=False)
    document.refresh_from_db()


def _read_opening(document: Document, workbench: Workbench) -> None:
    indexes = key_pages(document.page_count)
    text = layers.stored_text(document, indexes)
    pages = document.pages.filter(number__in=[index + 1 for index in indexes])
    due = dict(
        pages.filter(unread__in=readable_pages(document.collection)).values_list("number", "pk")
    )
    for number in due:
        text.pages[number - 1] = text[number - 1].as_unread()
    read = workbench.call(documents.pack_opening, document.file_paths(), text, _reader(document))
    with transaction.atomic():
        now = layers.lock(document)
        # A volume may have gained pages meanwhile, and its new opening is then still due.
        if now.sha256 == document.sha256:
            store_ocr(now, {due[index + 1]: one for index, one in read.items() if index + 1 in due})
            layers.note_changes(layers.lock(now), may_await=False, is_urgent=False)
    document.refresh_from_db()


def read_page(page: Page, workbench: Workbench) -> Packed:
    assert page.original_id, "a page without a picture is never due"
    path = original_path(page.original_id)
    return workbench.call(documents.pack_page, path, page.index, _reader(page.document))


@transaction.atomic
def store_ocr(document: Document, read: Mapping[int, Packed]) -> None:
    document = layers.lock(document)
    due = readable_pages(document.collection).filter(pk__in=read).values_list("pk", flat=True)
    if new := [NewLayer(pk, read[pk]) for pk in sorted(due)]:
        layers.add_layers(document, new)


def _reader(document: Document) -> ScanReader:
    tesseract = installed_tesseract()
    assert tesseract, "no page is readable without it"
    if language := document.collection.ocr_language:
        return ScanReader(tesseract, language, is_set=True)
    # A page that is due again was read wrongly, or for want of its language.
    read = TextLayer.objects.filter(page__document=document, page__unread=None, is_in_use=True)
    waiting = UnreadPage.objects.filter(page__document=document)
    languages = Counter(waiting.values_list("missing_language", flat=True))
    languages.update(read.filter(source=Source.OCR).values_list("language", flat=True))
    del languages[""]
    commonest = languages.most_common(1)
    return ScanReader(tesseract, commonest[0][0] if commonest else "")
