"""Pages' text as the viewer, the list of documents and the API describe it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min

from engine.text.documents import PageText
from engine.text.languages import language_label
from engine.text.layer import Layer, Source
from engine.text.places import boxes_of
from engine.text.tesseract import how_to_install
from webapp.collections.models import Collection, OcrPages
from webapp.documents.analyses import hints_on
from webapp.documents.matches import marked_pages
from webapp.documents.models import Page
from webapp.documents.outlines import Outline
from webapp.search.marking import Mark, pieces_of
from webapp.search.query import Query
from webapp.text import layers, reading, tasks
from webapp.text.hits import marked_boxes, numbers_found
from webapp.text.models import TextLayer, UnreadPage

LONGEST_QUERY = 200


@dataclass(frozen=True)
class Offered:
    row: TextLayer
    layer: Layer

    @property
    def label(self) -> str:
        layer = self.layer
        match layer.source:
            case Source.PDF:
                return "The PDF’s own text"
            case Source.PDF_OCR:
                return "OCR that came inside the PDF"
            case Source.FILE:
                return f"{layer.producer} from {self.row.file_name}"
        language = f", as {language_label(layer.language)}" if layer.language else ""
        verb = "Read again" if self.row.is_rereading else "Read"
        return f"{verb} by {layer.producer or 'Tesseract'}{language}"


def offered_for(page: Page) -> tuple[PageText, list[Offered]]:
    rows = list(page.layers.all())
    return layers.page_text(page, rows), [Offered(row, row.layer) for row in rows]


def view_of(page: Page, typed: str, *, with_doubts: bool) -> dict[str, Any]:
    text, offered = offered_for(page)
    typed = typed.replace("\0", "")[:LONGEST_QUERY]
    query, place = Query.of(typed), (page.document_id, page.number)
    marks = next((own for _, now, own in marked_pages([place], query) if now == page.text), [])
    boxes = marked_boxes(text.layer, page.text, marks)
    numbers = numbers_found(page.document, query)
    in_use = next((one for one in offered if one.row.is_in_use), None)
    # What was sought stands out better by itself.
    doubts = _doubts(page, in_use) if in_use and with_doubts and not marks else []
    return {
        "typed": typed,
        "pieces": pieces_of(page.text, marks or doubts),
        "is_doubt_shown": bool(doubts),
        "doubt_outlines": _outlines(text.layer, doubts),
        "marks": boxes,
        "found": numbers,
        "earlier": max((number for number in numbers if number < page.number), default=None),
        "later": min((number for number in numbers if number > page.number), default=None),
        "offered": offered,
        "in_use": in_use,
        "is_chosen": text.chosen is not None,
        "note": note_on(page, text),
    }


def _doubts(page: Page, in_use: Offered) -> list[Mark]:
    if in_use.layer.text != page.text:
        return []
    return hints_on(in_use.row.pk).doubted_stretches(in_use.layer)


def _outlines(layer: Layer, doubts: list[Mark]) -> list[Outline]:
    return [
        Outline(box, "doubt", f"Doubted: {layer.text[start:end]}")
        for (start, end), boxes in zip(doubts, boxes_of(layer, doubts), strict=True)
        for box in boxes
    ]


def note_on(page: Page, text: PageText) -> str:
    """Why it lacks its text, or that is in doubt."""
    if text.trouble:
        return f"{text.trouble}."
    if not (text.needs_ocr and page.document.text_digest):
        return ""
    collection = page.document.collection
    if obstacle := reading.obstacle_to_ocr(collection):
        return f"{text.gap}. {obstacle}."
    if collection.ocr_pages == OcrPages.OPENING and not page.document.awaits_opening:
        return f"{text.gap}. In this collection, OCR reads only the opening pages of scans."
    return f"{text.gap}. OCR has not read this page yet."


def state_of(collection: Collection) -> dict[str, Any]:
    """What of a collection cannot be found yet, and why."""
    unread = UnreadPage.objects.filter(collection=collection).values_list("missing_language")
    groups = unread.annotate(Count("pk"), Min("pk")).order_by("missing_language")
    counts = {code: count for code, count, _ in groups}
    firsts = {code: first for code, _, first in groups if code}
    pages = Page.objects.select_related("document").defer("text").in_bulk(firsts.values())
    obstacle = reading.obstacle_to_ocr(collection)
    return {
        "waiting": sum(counts.values()),
        "unread": counts.get("", 0),
        "missing": [
            {
                "language": code,
                "pages": counts[code],
                "remedy": f"{how_to_install(code)}.",
                "first_page": pages.get(first),
            }
            for code, first in firsts.items()
        ],
        "obstacle": obstacle and f"{obstacle}.",
        "run": tasks.background_runs(collection).first(),
        "can_start": not obstacle and collection.ocr_pages == OcrPages.ALL,
    }
