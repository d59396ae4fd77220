"""What manifests, annotations and searches share: addresses, texts and places on a canvas."""

import re
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any
from uuid import UUID

from engine.catalogue.description import Description
from engine.geometry import Box
from webapp.documents.models import Page
from webapp.documents.tiles import full_size
from webapp.links.access import Holder

Json = dict[str, Any]

PRESENTATION = "http://iiif.io/api/presentation/3/context.json"
# What a browser would take for a tag or an entity.
MARKUP = re.compile(r"<[A-Za-z/!?]|&#?\w{2}")


def in_english(text: str) -> Json:
    return {"en": [text]}


def as_label(text: str) -> Json:
    """Users' text. A label cannot be HTML, and a space after it says so (Presentation 3, 4.5)."""
    return {"none": [f"{text} " if _passes_for_html(text) else text]}


def as_value(*texts: str) -> Json:
    """Users' text where HTML is allowed. Mirador takes it all for HTML, whatever it begins with."""
    return {"none": [_as_html(text) or text for text in texts]}


def as_body(text: str) -> Json:
    html = _as_html(text)
    media_type = "text/html" if html else "text/plain"
    return {"type": "TextualBody", "format": media_type, "value": html or text}


def without_markup(text: str) -> str:
    """For where nothing can say whether it is HTML."""
    return escape(text, quote=False) if MARKUP.search(text) else text


def _passes_for_html(text: str) -> bool:
    return text.startswith("<") and text.endswith(">")


def _as_html(text: str) -> str | None:
    """None if no viewer would misread the text as it is."""
    if MARKUP.search(text) or _passes_for_html(text):
        return f"<span>{escape(text, quote=False)}</span>"
    return None


def manifest_reference(holder: Holder, described: Description) -> Json:
    return {
        "id": holder.url("iiif-manifest", described.uuid),
        "type": "Manifest",
        "label": as_label(described.display_title),
    }


@dataclass(frozen=True)
class Canvas:
    """A page, which measures as many pixels as its picture at full size."""

    manifest_id: str
    page: Page

    @classmethod
    def of(cls, holder: Holder, uuid: UUID, page: Page) -> "Canvas":
        return cls(holder.url("iiif-manifest", uuid), page)

    @property
    def id(self) -> str:
        """The routes of its annotation pages lie below this."""
        return f"{self.manifest_id}/pages/{self.page.number}"

    @cached_property
    def size(self) -> tuple[int, int]:
        return full_size(self.page)

    def target(self, box: Box | None) -> str:
        """The whole canvas, if the place is not known."""
        if box is None:
            return self.id
        x, width = _pixels(box.x0, box.x1, self.size[0])
        y, height = _pixels(box.y0, box.y1, self.size[1])
        return f"{self.id}#xywh={x},{y},{width},{height}"


def _pixels(start: float, end: float, side_px: int) -> tuple[int, int]:
    """The first and how many: at least one, and all on the canvas, which OCR's boxes may not be."""
    first = min(max(round(start * side_px), 0), side_px - 1)
    return first, max(min(round(end * side_px), side_px) - first, 1)
