"""Sets one of the demo's texts as a PDF.

A text is HTML. Each `section` begins a page, its `header` spans the columns, and an `aside` is a
footnote. The `body` may have `data-paper`, `data-columns` and `data-head`, a running head.
"""

import io
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

import pymupdf
from lxml import html

TEXTS = Path(__file__).with_name("texts")
GUTTER_PT = 20
NOTE_GAP_PT = 12
NOTE_RULE_PT = 70
NOTICE = "A sample from the Pressmark demo. Its people, places and figures are invented."


class Paper(NamedTuple):
    width_pt: float
    height_pt: float
    margin_pt: float


PAPERS = {"a4": Paper(595, 842, 64), "octavo": Paper(396, 612, 50), "slide": Paper(720, 450, 48)}


def typeset(text: Path) -> pymupdf.Document:
    body = html.document_fromstring(text.read_text(encoding="utf-8")).body
    return Compositor(body).set_pages()


class Compositor:
    def __init__(self, body: html.HtmlElement) -> None:
        self._body = body
        self._css = (TEXTS / "style.css").read_text(encoding="utf-8")
        width, height, margin = PAPERS[body.get("data-paper", "a4")]
        self._sheet = pymupdf.Rect(0, 0, width, height)
        self._area = pymupdf.Rect(margin, margin, width - margin, height - margin)
        self._notes = _take_notes(body)

    def set_pages(self) -> pymupdf.Document:
        writer = pymupdf.DocumentWriter(buffer := io.BytesIO())
        number = 0
        for section in self._body.iter("section"):
            if (header := section.find("header")) is not None:
                section.remove(header)
            story, has_more = self._story(_markup(section)), True
            while has_more:
                number += 1
                device, area = writer.begin_page(self._sheet), pymupdf.Rect(self._area)
                if header is not None:
                    area.y0, header = self._draw(device, _markup(header), area), None
                for column in self._columns(area):
                    has_more = has_more and self._fill(device, story, column)
                self._draw_margins(device, number)
                writer.end_page()
        writer.close()
        return pymupdf.open("pdf", buffer.getvalue())

    def _columns(self, area: pymupdf.Rect) -> Iterator[pymupdf.Rect]:
        count = int(self._body.get("data-columns", 1))
        step = (area.width + GUTTER_PT) / count
        for index in range(count):
            left = area.x0 + index * step
            yield pymupdf.Rect(left, area.y0, left + step - GUTTER_PT, area.y1)

    def _fill(self, device: object, story: pymupdf.Story, column: pymupdf.Rect) -> bool:
        """Set as much as fits above its own notes, and say whether any is left."""
        text_area = pymupdf.Rect(column)
        while True:
            has_more, _ = story.place(text_area)
            notes = self._notes_placed(story)
            notes_top = column.y1 - self._height(notes, column)
            if not notes or text_area.y1 <= notes_top - NOTE_GAP_PT:
                break
            text_area.y1 -= NOTE_GAP_PT
        story.draw(device)
        if notes:
            self._draw(device, notes, pymupdf.Rect(column.x0, notes_top, column.x1, self._sheet.y1))
        return bool(has_more)

    def _notes_placed(self, story: pymupdf.Story) -> str:
        ids = set()
        story.element_positions(lambda position: ids.add(position.id))
        notes = "".join(note for key, note in self._notes.items() if key in ids)
        indent_pt = self._area.width - NOTE_RULE_PT
        rule = f'<div style="border-top: 0.5pt solid; margin: 0 {indent_pt}pt 4pt 0"></div>'
        return notes and rule + notes

    def _draw_margins(self, device: object, number: int) -> None:
        area, sheet = self._area, self._sheet
        foot = NOTICE if number == 1 else str(number)
        below = pymupdf.Rect(area.x0, area.y1 + 14, area.x1, sheet.y1)
        self._draw(device, f'<p class="margin">{foot}</p>', below)
        if number > 1 and (head := self._body.get("data-head")):
            above = pymupdf.Rect(area.x0, area.y0 - 22, area.x1, sheet.y1)
            self._draw(device, f'<p class="margin">{escape(head)}</p>', above)

    def _story(self, markup: str) -> pymupdf.Story:
        return pymupdf.Story(f'<body class="{self._body.get("class")}">{markup}</body>', self._css)

    def _height(self, markup: str, area: pymupdf.Rect) -> float:
        return self._story(markup).place(area)[1][3] - area.y0

    def _draw(self, device: object, markup: str, area: pymupdf.Rect) -> float:
        """Returns how far down the page it reaches."""
        story = self._story(markup)
        _, filled = story.place(area)
        story.draw(device)
        return filled[3]


def _take_notes(body: html.HtmlElement) -> dict[str, str]:
    """Leave a numbered mark in place of each note, and return the notes by their marks' ids."""
    notes = {}
    for number, aside in enumerate(list(body.iter("aside")), 1):
        key = f"note-{number}"
        notes[key] = f'<p class="note"><sup>{number}</sup> {escape(aside.text)}</p>'
        aside.tag, aside.text = "sup", str(number)
        aside.set("id", key)
    return notes


def _markup(element: html.HtmlElement) -> str:
    return html.tostring(element, encoding="unicode", with_tail=False)
