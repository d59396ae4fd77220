"""Sets nonsense in type, from the top of a page down, and ages the print."""

import io
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import cv2
import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFont

from engine.geometry import Box
from engine.reading.paged import Pixels
from engine.reading.preparation import PAGE_PX
from engine.text.layer import Span
from engine.text.printed import PrintedLine

# PyMuPDF's own Times, its bold and its italic, and Helvetica, so no system font is needed.
FACES = ("tiro", "tiro", "tiro", "tibo", "tiit", "helv")
LETTERS = "eeeeettttaaaooooiiinnnssshhrrrddllcumwfgypbv"
WIDTH_PX = 960
# Where a text stands from its anchor, in its own widths.
FLUSH_LEFT, CENTRED, FLUSH_RIGHT = 0.0, 0.5, 1.0


@cache
def _font(face: str, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(io.BytesIO(pymupdf.Font(face).buffer), size_px)


@lru_cache(maxsize=8192)
def _sort(letter: str, face: str, size_px: int) -> Pixels:
    font = _font(face, size_px)
    image = Image.new("L", (round(font.getlength(letter)) + 1, round(1.25 * size_px)))
    ImageDraw.Draw(image).text((0, 0.9 * size_px), letter, 255, font, anchor="ls")
    return np.asarray(image)


class Page:
    def __init__(self, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.ink = np.zeros((PAGE_PX, WIDTH_PX), np.uint8)
        self.face, self.em = chance.choice(FACES), chance.randint(15, 34)
        self.leading = chance.uniform(1.1, 1.55)
        self.left, self.right = chance.randint(40, 150), WIDTH_PX - chance.randint(40, 150)
        self.y, self.foot = chance.randint(50, 130), PAGE_PX - chance.randint(70, 190)
        self.tables: list[Box] = []
        self.lines: list[PrintedLine] = []
        if self.often(0.7):
            self.put(self.phrase(self.width / 3).upper(), self.middle, CENTRED)
            self.put(str(chance.randint(1, 400)), self.right, FLUSH_RIGHT)
            self.feed(1.8)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def lines_left(self) -> int:
        return int((self.foot - self.y) / (self.leading * self.em))

    def often(self, share: float) -> bool:
        return self.chance.random() < share

    def feed(self, lines: float = 1) -> None:
        self.y += round(lines * self.leading * self.em)

    def phrase(self, width_px: float) -> str:
        """Words that fill no more than this, or else one letter."""
        count = max(1, int(width_px / (0.3 * self.em)))
        letters = self.chance.choices(LETTERS, k=count)
        at = self.chance.randint(3, 9)
        while at < count:
            letters[at] = " "
            at += self.chance.randint(3, 9)
        text = "".join(letters).capitalize()
        ends = np.cumsum([_sort(letter, self.face, self.em).shape[1] for letter in text])
        return text[: max(1, int(ends.searchsorted(width_px)))].strip()

    def put(self, text: str, x: float, flush: float = FLUSH_LEFT) -> tuple[int, int]:
        """Prints on the present line, and returns where the text starts and ends."""
        line = np.hstack([_sort(letter, self.face, self.em) for letter in text])
        start = max(0, round(x - flush * line.shape[1]))
        place = self.ink[self.y : self.y + len(line), start : start + line.shape[1]]
        place |= line[: place.shape[0], : place.shape[1]]
        end = start + line.shape[1]
        box = self._box(start, self.y, end, self.y + len(line))
        self.lines.append(PrintedLine(text, box, (Span(text, self.face, self.em),)))
        return start, end

    def rule(self, x0: float, y0: float, x1: float, y1: float) -> None:
        cv2.line(self.ink, (int(x0), int(y0)), (int(x1), int(y1)), 255, 1 + self.em // 26)

    def frame(self, x0: float, y0: float, x1: float, y1: float, *, filled: bool = False) -> None:
        cv2.rectangle(self.ink, (int(x0), int(y0)), (int(x1), int(y1)), 255, -1 if filled else 2)

    def shade(self, top: int) -> None:
        """From there down to the present line, so that its type is light on dark."""
        panel = self.ink[top : self.y, self.left : self.right]
        panel[:] = (255 - panel) * self.chance.uniform(0.6, 1)

    def caption(self, word: str) -> None:
        if self.lines_left > 1:
            flush, room = self.chance.choice((FLUSH_LEFT, CENTRED)), self.width - 4 * self.em
            title = self.phrase(room * self.chance.uniform(0.3, 1))
            self.put(
                f"{word} {self.chance.randint(1, 9)}. {title}",
                self.left + flush * self.width,
                flush,
            )
            self.feed(self.chance.uniform(1, 1.6))

    def leader_step(self) -> float:
        """For a whole list, in ems; 0 if it has no leaders."""
        return self.chance.choice((0, 0.35, 0.5, 1, 1.5, 2.5))

    def leader(self, start: float, end: float, step: float) -> None:
        if step:
            step_px, y = round(step * self.em), self.y + round(0.8 * self.em)
            for x in range(int(start // step_px + 1) * step_px, int(end - self.em / 2), step_px):
                self.ink[y : y + 1 + self.em // 12, x : x + 1 + self.em // 12] = 255

    def heading(self, *, sunk: bool) -> None:
        self.feed(self.chance.uniform(2, 6) * sunk)
        if sunk or self.often(0.3):
            self.put(self.phrase(6 * self.em).upper(), self.middle, CENTRED)
            self.feed(2.5)

    def prose(self, lines: int) -> None:
        opens = self.often(0.5)
        for to_come in reversed(range(min(lines, self.lines_left))):
            closes = not to_come or self.often(0.12)
            start = self.left + opens * 1.5 * self.em
            share = self.chance.uniform(0.15, 1) if closes else 1
            self.put(self.phrase(share * (self.right - start)), start)
            self.feed()
            opens = closes

    @contextmanager
    def displayed(self) -> Iterator[None]:
        """Set off from the text by space, and perhaps by margins and smaller type."""
        before = self.left, self.right, self.em, self.leading
        inset = round(self.width * self.chance.choice((0, 0.03, 0.08, 0.14, 0.22)))
        inset *= self.width > WIDTH_PX / 2
        self.left, self.right = self.left + inset, self.right - inset
        self.em = max(13, round(self.em * self.chance.uniform(0.72, 1.02)))
        self.leading = self.chance.uniform(1.05, self.leading)
        self.feed(space := self.chance.uniform(0, 1.2))
        yield
        self.feed(space)
        self.left, self.right, self.em, self.leading = before

    def columns(self, count: int) -> Iterator[int]:
        """Narrows the page to each of its columns in turn, and goes on under the longest."""
        left, right, top, foot = self.left, self.right, self.y, self.y
        pitch = (self.width + 2 * self.em) // count
        for column in range(count):
            self.y, self.left = top, left + column * pitch
            self.right = self.left + pitch - 2 * self.em
            yield column
            foot = max(foot, self.y)
        self.left, self.right, self.y = left, right, foot

    def mark_table(self, top: int) -> None:
        bottom = min(self.y + 2, PAGE_PX)
        if bottom > top + 2 * self.em:
            self.tables.append(self._box(self.left, top, self.right, bottom))

    def _box(self, left: int, top: int, right: int, bottom: int) -> Box:
        return Box(left / WIDTH_PX, top / PAGE_PX, right / WIDTH_PX, bottom / PAGE_PX)

    def aged(self) -> Pixels:
        """The ink spreads or wears unevenly, so that letters touch and rules break."""
        noise = np.random.default_rng(self.chance.getrandbits(32))
        grain = noise.integers(0, self.chance.randint(10, 110), (350, 240), np.uint8)
        spread = cv2.GaussianBlur(self.ink, (3, 3), self.chance.uniform(0.3, 0.9))
        worn = cv2.subtract(spread, cv2.resize(grain, self.ink.shape[::-1]))
        grey = 255 - cv2.convertScaleAbs(worn, alpha=self.chance.uniform(1.2, 3))
        for x, y, size in noise.integers(
            0, (WIDTH_PX, PAGE_PX, 7), (self.chance.randint(0, 40), 3)
        ):
            grey[y : y + size, x : x + size] = 0
        return np.asarray(grey, np.uint8)
