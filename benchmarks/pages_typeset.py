"""Typesets and ages pages, half of them with footnotes, and stores their measures for training.

    .venv/bin/python -m benchmarks.pages_typeset

Run it after any change to the footnote detector's measures.
"""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import click
import cv2
import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFont

from benchmarks.pages_turns import words_of
from engine.geometry import Box
from engine.pages import footnotes
from engine.pages.findings import Example
from engine.pages.footnotes.training import labelled_rows
from engine.pages.footnotes.typeset import SHIPPED_ROWS, save_typeset_rows
from engine.pages.view import view_page
from engine.reading.paged import Pixels
from engine.reading.preparation import PAGE_PX

Choice = TypeVar("Choice")

PAGES = 2000
# The share of words in prose that are figures or abbreviations.
FIGURES = 0.02
# PyMuPDF's own fonts, so that every machine sets the same pages. Its default is Noto Serif.
FACES = ("Times-Roman", "Times-Roman", "", "", "Times-Italic", "Times-Bold", "Helvetica")
# Words are drawn once at this size, in a strip of this height, and then scaled.
DRAWN_PX, STRIP_PX, BASELINE_PX = 48, 68, 50
# How a note is keyed, and whether the key is raised.
KEYS = (
    *[("*", False), ("*)", False), ("{n}", True), ("{n})", True)] * 2,
    *[("†", False), ("{n})", False), ("{n}.", False), ("({a})", False), ("[{A}]", False)],
    *[("{a})", False), ("{a}", True), ("({n})", False)],
)


@cache
def _font(face: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(pymupdf.Font(face or None).buffer), DRAWN_PX)


@cache
def _drawn(word: str, face: str, is_raised: bool = False) -> Pixels:
    """Ink is bright."""
    font = _font(face).font_variant(size=0.62 * DRAWN_PX) if is_raised else _font(face)
    image = Image.new("L", (round(font.getlength(word)) + 2, STRIP_PX))
    baseline = BASELINE_PX - is_raised * 0.33 * DRAWN_PX
    ImageDraw.Draw(image).text((1, baseline), word, 255, font, "ls")
    return np.asarray(image)


@cache
def _vocabulary() -> list[str]:
    words = [word for language in ("en_AU", "fr", "de") for word in words_of(language)]
    plain = [word for word in words if len(word) < 12 and word.rstrip(".,").isalpha()]
    return plain[:: len(plain) // 250]


class Sheet:
    """One page, set from the top down. Lengths are in pixels."""

    def __init__(self, seed: int) -> None:
        self.chance = np.random.default_rng(seed)
        self.ink = np.zeros((PAGE_PX, int(self.between(780, 1020))), np.uint8)
        self.left = int(self.between(40, 150))
        self.right = self.ink.shape[1] - int(self.between(40, 150))
        self.face, self.key = self.one_of(FACES), self.one_of(KEYS)
        self.size = 19 * 2.4 ** (self.between(0, 1) ** 1.4)
        self.leading = self.between(1.0, 1.25) if self.happens(0.6) else self.between(1.2, 1.7)
        self.number = int(self.one_of([1, 1, self.between(2, 60)]))
        self.y, self.foot = self.between(50, 170), PAGE_PX - self.between(70, 230)
        # The share of words that call a note; a paragraph's indent in ems, negative if it hangs.
        self.calls, self.indent = 0.0, 0.0

    def between(self, low: float, high: float) -> float:
        return self.chance.uniform(low, high)

    def happens(self, share: float) -> bool:
        return self.chance.random() < share

    def one_of(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self.chance.integers(len(choices)))]

    def marker(self) -> Pixels:
        pattern, is_raised = self.key
        letter = "abcdefgh"[self.number % 8]
        self.number += 1
        text = pattern.format(n=self.number - 1, a=letter, A=letter.upper())
        return _drawn(text, self.face, is_raised)

    def word(self, figures: float = FIGURES) -> Pixels:
        if self.happens(figures):
            return _drawn(self.one_of(("p.", "Vol.", "II.", "1748,", "35.", "S.", "7")), self.face)
        word = _drawn(self.one_of(_vocabulary()), self.face)
        return np.hstack([word, self.marker()]) if self.happens(self.calls) else word

    def put(self, word: Pixels, x: float, size: float) -> None:
        """With its baseline at `y`."""
        scale = size / DRAWN_PX
        small = cv2.resize(word, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        top, left = max(round(self.y - BASELINE_PX * scale), 0), max(round(x), 0)
        place = self.ink[top : top + len(small), left : left + small.shape[1]]
        np.maximum(place, small[: len(place), : place.shape[1]], out=place)

    def line(
        self,
        left: float,
        right: float,
        size: float,
        opening: Sequence[Pixels] = (),
        figures: float = FIGURES,
    ) -> None:
        """Justified, at the present baseline."""
        room = (right - left) * DRAWN_PX / size
        words = [*opening, self.word(figures)]
        used = sum(word.shape[1] + 12 for word in words)
        for word in (self.word(figures) for _ in range(60)):
            if used + word.shape[1] < room:
                words.append(word)
                used += word.shape[1] + 12
            if room - used < 90:
                break
        space = np.zeros(
            (STRIP_PX, int(np.clip(12 + (room - used) / len(words), 10, 30))), np.uint8
        )
        strip = np.hstack([part for word in words for part in (space, word)][1:])
        stretch = np.clip(room / strip.shape[1], 0.9, 1.12)
        self.put(np.asarray(cv2.resize(strip, None, fx=stretch, fy=1), np.uint8), left, size)

    def centred(
        self, share: float, size: float, opening: Sequence[Pixels] = (), figures: float = FIGURES
    ) -> None:
        margin = (1 - share) / 2 * (self.right - self.left)
        self.line(self.left + margin, self.right - margin, size, opening, figures)

    def rule(self, start: float, end: float) -> None:
        """Between these shares of the width. It may be worn."""
        left, right = (round(self.left + one * (self.right - self.left)) for one in (start, end))
        place = self.ink[round(self.y) : round(self.y) + 2, left:right]
        is_whole = self.chance.random(place.shape[1] // 6 + 1) > self.one_of([0, 0, 0, 0.4])
        place[:] = 255 * is_whole.repeat(6)[: place.shape[1]]

    def paragraph(
        self,
        count: int,
        end: float,
        size: float,
        pitch: float,
        opening: Sequence[Pixels] = (),
        inset: float = 0,
        figures: float = FIGURES,
    ) -> None:
        """So many lines, or as many as stand above `end`."""
        left, right = self.left + inset, self.right
        for row in range(count):
            if self.y + pitch > end:
                return
            self.y += pitch
            start = left + size * max(-self.indent if row else self.indent, 0)
            stop = right if row < count - 1 else start + self.between(0.15, 1) * (right - start)
            self.line(start, stop, size, () if row else opening, figures)

    def prose(self, end: float) -> None:
        self.indent = self.between(0.8, 2)
        self.paragraph(int(self.between(2, 22)), end, self.size, self.size * self.leading)

    def verse(self, end: float, size: float, count: int) -> None:
        left = self.left + self.between(0, 0.2) * (self.right - self.left)
        for _ in range(min(count, int((end - self.y) / (size * self.leading)))):
            self.y += size * self.leading
            self.line(left, left + self.between(0.55, 0.9) * (self.right - left), size)

    def table(self, end: float, size: float) -> None:
        is_ruled, places = self.happens(0.6), np.linspace(0.5, 0.92, int(self.between(2, 6)))
        for row in range(min(int(self.between(3, 16)), int((end - self.y) / (1.3 * size)))):
            if is_ruled and row < 2:
                self.y += 0.4 * size
                self.rule(0, 1)
            self.y += 1.2 * size
            self.line(
                self.left, self.left + self.between(0.15, 0.4) * (self.right - self.left), size
            )
            for place in places:
                self.put(self.word(figures=1), self.left + place * (self.right - self.left), size)
        if is_ruled:
            self.y += 0.4 * size
            self.rule(0, 1)

    def insertion(self, end: float) -> None:
        """What breaks the prose, often in smaller type, and is no footnote."""
        size, pitch = self.size * self.between(0.75, 1), self.size * self.leading
        self.y += self.between(0, 0.8) * pitch
        kind = self.one_of(
            ("verse", "table", "table", "heading", "heading", "figure", "list", "quote")
        )
        if kind == "verse":
            self.verse(end, size, int(self.between(2, 9)))
        elif kind == "table":
            self.table(end, size)
        elif kind == "heading" and end - self.y > 4 * pitch:
            if self.happens(0.3):
                self.rule(0.4, 0.6)
            self.y += 1.5 * pitch
            self.centred(self.between(0.2, 0.8), self.size * self.between(0.8, 1.5))
        elif kind == "figure" and end - self.y > 300:
            top, self.y = self.y, min(end - pitch, self.y + self.between(200, 500))
            corners = self.chance.uniform((self.left, top), (self.right, self.y), (12, 2))
            cv2.polylines(self.ink, [corners.astype(np.int32)], True, 255, 2)
            self.y += pitch
            self.centred(self.between(0.2, 0.9), 0.85 * size, [_drawn("Fig. 3.", self.face)])
        elif kind == "list":
            self.indent = self.one_of([-1.5, 1.2])
            for item in range(1, int(self.between(3, 7))):
                label = _drawn(f"{item}.", self.face)
                self.paragraph(int(self.between(1, 5)), end, self.size, pitch, [label])
        elif kind == "quote":
            self.indent, inset = 1, self.size * self.between(1, 3)
            opening = [_drawn("“", self.face)]
            self.paragraph(int(self.between(2, 9)), end, size, size * self.leading, opening, inset)
        self.y += self.between(0, 0.8) * pitch

    def body(self, end: float) -> None:
        broken = self.one_of([0, 0.2, 0.6])
        if self.happens(0.12):
            self.verse(end, self.size, 99)
        while end - self.y > self.size * self.leading:
            self.prose(end)
            if end - self.y > 2 * self.size * self.leading and self.happens(broken):
                self.insertion(end)

    def catchword(self, size: float) -> None:
        self.y += size * self.between(1, 1.4)
        word = self.word()
        self.put(word, self.right - word.shape[1] * size / DRAWN_PX, size)

    def body_and_notes(self) -> Box:
        size = max(self.size * self.between(0.66, 0.92), 14)
        pitch = size * min(self.leading, self.between(1.0, 1.45))
        most = int((self.foot - self.y - 4 * self.size * self.leading) / pitch)
        few, shares = self.between(2, 6), (self.between(0.1, 0.6), self.between(0.5, 1))
        count = max(1, int(self.one_of([1, 1, 2, few, *(most * share for share in shares)])))
        space = self.size * self.one_of([self.between(0.15, 0.7), self.between(0.4, 1.8)])
        self.calls, first = self.one_of([0.002, 0.008]), self.number
        self.body(self.foot - count * pitch - space)
        self.calls, self.number = 0, first
        if self.happens(0.1):
            self.catchword(self.size)
        self.y += 0.2 * self.size + space / 2
        if self.happens(0.4):
            self.rule(*self.one_of([(0, 1), (0, self.between(0.1, 0.4))]))
        self.y += space / 2
        top, end = self.y + pitch - 0.75 * size, self.y + (count + 0.1) * pitch
        self.indent, figures = self.one_of([-1.2, 0, 1, 1.5, 2]), self.between(0, 0.35)
        if count < 3 and self.happens(0.5):
            for _ in range(count):
                self.y += pitch
                self.centred(self.between(0.15, 0.7), size, [self.marker()], figures)
        is_carried = count > 2 and self.happens(0.25)
        while self.y + pitch < end:
            opening = [] if is_carried else [self.marker()]
            lines = int(self.between(1, 1.5 * count + 1))
            self.paragraph(lines, end, size, pitch, opening, figures=figures / lines**0.5)
            is_carried = False
        width = self.ink.shape[1]
        return Box(self.left / width, top / PAGE_PX, self.right / width, self.y / PAGE_PX + 0.003)

    def head(self) -> None:
        self.centred(self.between(0.2, 0.7), self.size * self.between(0.7, 1.15))
        self.y += self.between(0.2, 1) * self.size

    def title(self) -> None:
        for _ in range(int(self.between(1, 5))):
            size = self.size * self.between(1, 1.9)
            self.y += 1.6 * size
            self.centred(self.between(0.3, 0.95), size)
        self.y += self.between(0.3, 2) * self.size

    def tail(self) -> None:
        """A catchword, a signature with the book's title, a number, or a digitiser's credit."""
        if self.happens(0.3):
            self.catchword(self.size * self.between(0.8, 1))
        else:
            self.y += self.size * self.between(1.1, 2)
        middle = (self.left + self.right) / 2
        if self.happens(0.3):
            self.put(self.word(figures=1), middle, 0.85 * self.size)
        if self.happens(0.12):
            self.line(self.left + self.size, middle - 90, 0.7 * self.size, figures=0.5)
            self.put(self.word(figures=1), self.right - 4 * self.size, 0.8 * self.size)
        if self.happens(0.12) and self.y < PAGE_PX - 90:
            self.y = PAGE_PX - self.between(8, 30)
            self.centred(self.between(0.3, 0.9), self.between(14, 22))

    def dirt(self) -> None:
        """Specks, and rows of them, as show-through and the edge of a leaf leave."""
        height, width = self.ink.shape
        places = self.chance.uniform(0, (width, height), (self.one_of([0, 10, 150]), 2))
        for _ in range(self.one_of([0, 0, 0, 1, 3])):
            middle = self.between(0, width), self.one_of([self.between(0, height), height - 25])
            places = np.vstack([places, self.chance.normal(middle, (110, 4), (25, 2))])
        for x, y in places.astype(int).tolist():
            radii = int(self.between(1, 4)), int(self.between(1, 6))
            cv2.ellipse(self.ink, (x, y), radii, self.between(0, 180), 0, 360, 255, -1)

    def aged(self) -> Pixels:
        """With its ink spread until letters join, or starved until they break."""
        blurred = cv2.GaussianBlur(self.ink, (5, 5), self.between(0.5, 0.6 + self.size / 30))
        level = self.between(55, 135)
        patches = self.chance.normal(level, self.between(2, 20), (140, 90)).clip(25, 220)
        levels = cv2.resize(patches.astype(np.uint8), blurred.shape[::-1])
        return np.asarray(cv2.compare(blurred, levels, cv2.CMP_LE), np.uint8)


def typeset_page(seed: int) -> tuple[Pixels, Box | None]:
    """With the box of its notes."""
    sheet = Sheet(seed)
    if sheet.happens(0.15):
        sheet.title()
    elif sheet.happens(0.8):
        sheet.head()
    notes = None
    if seed % 2:
        notes = sheet.body_and_notes()
    else:
        sheet.body(sheet.foot if sheet.happens(0.85) else sheet.between(500, sheet.foot))
    sheet.tail()
    sheet.dirt()
    return sheet.aged(), notes


@click.command(help=__doc__)
@click.option("--out", default=SHIPPED_ROWS, type=click.Path(path_type=Path))
def main(out: Path) -> None:
    examples = []
    for grey, notes in map(typeset_page, range(PAGES)):
        if features := footnotes.measure(view_page(grey)):
            examples.append(Example(features, (notes,) if notes else (), bool(notes), "typeset"))
    rows = np.vstack([labelled_rows(example) for example in examples], dtype=np.float32)
    save_typeset_rows(examples[0].features.names, rows, len(examples), out)


if __name__ == "__main__":
    main()
