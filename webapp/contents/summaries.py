"""What a page says, and what is still missing, as pages and the API show it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q

from engine.geometry import Box
from engine.pages.contents import Contents, Note
from engine.pages.findings import Kind
from webapp.collections.models import Collection
from webapp.contents.models import Lack, PageContents, Passage
from webapp.contents.places import address_of
from webapp.documents.models import Document, Page
from webapp.pages.models import FOUND, PageResult
from webapp.text.models import UnreadPage

# So many of a document's notes are listed before a page's own, and so many after.
NEIGHBOURS = 25
NOT_READ = "This page's footnotes, tables and captions are still to be read."
AWAITS_OCR = "This page awaits OCR, and its footnotes, tables and captions will then be read."
READ_BEFORE_OCR = "This page awaits OCR, and what is shown here will then be read again."


@dataclass(frozen=True)
class ListedNote:
    passage: Passage
    # As much of it as stands on the page that is shown, and its position there.
    here: Note | None = None
    position: int = 0

    @property
    def url(self) -> str:
        return address_of(self.passage)

    @property
    def places(self) -> str:
        assert self.here
        return _to_light(self.here.boxes, self.here.anchor and self.here.anchor.box)


def _to_light(boxes: Sequence[Box], anchor: Box | None) -> str:
    return json.dumps({"place": boxes, "anchor": [anchor] if anchor else []})


def notice_on(page: Page, row: PageContents | None) -> str:
    """Why its regions say nothing, or not all."""
    if not PageResult.objects.filter(FOUND, pk=page.pk).exists():
        return ""
    if UnreadPage.objects.filter(pk=page.pk).exists():
        return READ_BEFORE_OCR if row and not row.lack else AWAITS_OCR
    if row is None:
        return NOT_READ
    return row.lack and f"{Lack(row.lack).label}, so its footnotes, tables and captions are unread."


def panel(document: Document, page: Page) -> dict[str, Any]:
    row = PageContents.objects.filter(pk=page.pk).first()
    contents = row.current if row else Contents()
    notes = Passage.objects.filter(document=document, kind=Kind.FOOTNOTE)
    here = [
        ListedNote(one, contents.notes[position - 1], position)
        for one in notes.filter(number__lte=page.number, last_number__gte=page.number)
        if (position := one.position_on(page.number)) <= len(contents.notes)
    ]
    before = notes.filter(last_number__lt=page.number).reverse()[:NEIGHBOURS]
    after = notes.filter(number__gt=page.number)[:NEIGHBOURS]
    notice = notice_on(page, row)
    context = {
        "notice": notice,
        "is_awaited": notice == NOT_READ,
        "notes": [*map(ListedNote, list(before)[::-1]), *here, *map(ListedNote, after)],
        "note_count": notes.count(),
        "tables": [pair for pair in enumerate(contents.tables, 1) if pair[1].grid],
        "captions": [
            (position, one.caption, _to_light([one.box], one.caption_box))
            for position, one in enumerate(contents.illustrations, 1)
            if one.caption
        ],
        "set_aside": row.set_aside if row else 0,
    }
    # What is lit on the page must be in sight together with it.
    is_first = notice == NOT_READ or (contents != Contents() and not (row and row.lack))
    return context | {"is_first": is_first} if any(context.values()) else {}


def state_of(collection: Collection) -> dict[str, Any]:
    """How many of the pages with regions are missing from the lists, and why."""
    rows = PageContents.objects.filter(collection=collection)
    waits = Q(page__unread__isnull=False)
    lacking = rows.filter(lack__in=Lack.values).aggregate(
        awaiting_ocr=Count("pk", filter=waits), without_text=Count("pk", filter=~waits)
    )
    set_aside = rows.filter(set_aside__gt=0)
    # By difference, since indexes alone give these counts.
    read = rows.count() - set_aside.filter(regions={}).count()
    return lacking | {
        "unread": max(PageResult.objects.filter(FOUND, collection=collection).count() - read, 0),
        "with_corrections_set_aside": set_aside.select_related("document"),
    }
